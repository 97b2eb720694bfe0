using System;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class ObjectMessage : Shape
    {
        public ObjectMessage(Value json) : base(json) { }

        public User User => new User(Json["user"]);

        public Value Content => Json["object"];
    }

    public sealed class UserVariablesChange : Shape
    {
        public UserVariablesChange(Value json) : base(json) { }

        /// <summary>An id.</summary>
        public long User => (long)Json["user"];

        public Value Changes => Json["changes"];
    }

    public sealed partial class Client
    {
        /// <summary>Null deletes a variable.</summary>
        public Task SetUserVariablesAsync(Value variables, CancellationToken cancellation = default) =>
            RequestAsync("setUserVariables", Value.Given(("variables", variables)), cancellation);

        public Task SetRoomVariablesAsync(
            Value variables, bool? keepOwner = null, bool? isPrivate = null, bool? isPersistent = null, RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("setRoomVariables", Value.Given(("variables", variables), ("keepOwner", keepOwner), ("isPrivate", isPrivate), ("isPersistent", isPersistent), ("room", room.IdOrName)), cancellation);

        /// <summary><c>to</c> lists members' names or ids. The default is all the others.</summary>
        public Task ObjectMessageAsync(Value @object, Value to = default, RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("objectMessage", Value.Given(("to", to), ("room", room.IdOrName)).With("object", @object), cancellation);

        /// <summary>Those whose variables have these values.</summary>
        public async Task<RoomList> FindRoomsAsync(
            Value where, string? group = null, bool? hasSpace = null, int? limit = null, long? after = null, CancellationToken cancellation = default) =>
            new RoomList(await RequestAsync("findRooms", Value.Given(("where", where), ("group", group), ("hasSpace", hasSpace), ("limit", limit), ("after", after)), cancellation));
    }

    public sealed partial class Room
    {
        public Task SetRoomVariablesAsync(
            Value variables, bool? keepOwner = null, bool? isPrivate = null, bool? isPersistent = null, CancellationToken cancellation = default) =>
            Client.SetRoomVariablesAsync(variables, keepOwner, isPrivate, isPersistent, this, cancellation);

        /// <summary><c>to</c> lists members' names or ids. The default is all the others.</summary>
        public Task ObjectMessageAsync(Value @object, Value to = default, CancellationToken cancellation = default) =>
            Client.ObjectMessageAsync(@object, to, this, cancellation);
    }

    public abstract partial class EventSource
    {
        public event Action<ObjectMessage> ObjectMessage { add => Listen("objectMessage", value, data => new ObjectMessage(data)); remove => Unlisten("objectMessage", value); }

        /// <summary>With the changes.</summary>
        public event Action<Value> RoomVariables { add => Listen("roomVariables", value, data => data["changes"]); remove => Unlisten("roomVariables", value); }

        public event Action<UserVariablesChange> UserVariables { add => Listen("userVariables", value, data => new UserVariablesChange(data)); remove => Unlisten("userVariables", value); }
    }
}
