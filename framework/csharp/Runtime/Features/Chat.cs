using System;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class ChatMessage : Shape
    {
        public ChatMessage(Value json) : base(json) { }

        /// <summary>The sender.</summary>
        public User User => new User(Json["user"]);

        public string Text => Json["text"].Text;

        public Value Params => Json["params"];
    }

    public sealed partial class Client
    {
        public event Action<ChatMessage> PrivateMessage { add => Listen("privateMessage", value, data => new ChatMessage(data)); remove => Unlisten("privateMessage", value); }

        public Task PublicMessageAsync(string text, RoomRef room = default, Value @params = default, CancellationToken cancellation = default) =>
            RequestAsync("publicMessage", Value.Given(("text", text), ("room", room.IdOrName), ("params", @params)), cancellation);

        /// <summary>To a user's name or id.</summary>
        public Task PrivateMessageAsync(Value to, string text, Value @params = default, CancellationToken cancellation = default) =>
            RequestAsync("privateMessage", Value.Given(("to", to), ("text", text), ("params", @params)), cancellation);
    }

    public sealed partial class Room
    {
        public Task PublicMessageAsync(string text, Value @params = default, CancellationToken cancellation = default) =>
            Client.PublicMessageAsync(text, this, @params, cancellation);
    }

    public abstract partial class EventSource
    {
        public event Action<ChatMessage> PublicMessage { add => Listen("publicMessage", value, data => new ChatMessage(data)); remove => Unlisten("publicMessage", value); }
    }
}
