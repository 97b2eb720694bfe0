using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class Member : User
    {
        public Member(Value json) : base(json) { }

        /// <summary>The name to show in this room.</summary>
        public string DisplayName => Json["displayName"].Text;

        /// <summary>From 1 for the players of a game room.</summary>
        public int? PlayerId => (int?)Json["playerId"];

        public bool IsSpectator => (bool)Json["isSpectator"];

        /// <summary>The connection has dropped, and the seat is being kept.</summary>
        public bool IsAway => (bool)Json["isAway"];

        public bool IsBot => (bool)Json["isBot"];

        /// <summary>Only in <c>UserLeft</c>.</summary>
        public bool? IsKicked => (bool?)Json["isKicked"];

        public Value Variables => Json["variables"];
    }

    public class RoomInfo : Shape
    {
        public RoomInfo(Value json) : base(json) { }

        public long Id => (long)Json["id"];

        public string Name => Json["name"].Text;

        public string Group => Json["group"].Text;

        public bool IsGame => (bool)Json["isGame"];

        public bool IsLimbo => (bool)Json["isLimbo"];

        public bool HasPassword => (bool)Json["hasPassword"];

        public bool IsLocked => (bool)Json["isLocked"];

        public long? OwnerId => (long?)Json["ownerId"];

        /// <summary>Without the spectators.</summary>
        public int UserCount => (int)Json["userCount"];

        public int MaxUsers => (int)Json["maxUsers"];

        public int SpectatorCount => (int)Json["spectatorCount"];

        public int MaxSpectators => (int)Json["maxSpectators"];

        public string? MatchPhase => (string?)Json["matchPhase"];

        public string? CodeVersion => (string?)Json["codeVersion"];

        /// <summary>Only an unlisted room has one.</summary>
        public string? Code => (string?)Json["code"];

        /// <summary>Null but for a room that has been joined or found, or that holds a seat for the user.</summary>
        public Value Variables => Json["variables"];
    }

    public sealed class RoomList : Shape
    {
        public RoomList(Value json) : base(json) { }

        public IReadOnlyList<RoomInfo> Rooms => Json["rooms"].ToArray(each => new RoomInfo(each));

        /// <summary>The <c>after</c> of the next page.</summary>
        public long? Next => (long?)Json["next"];
    }

    public sealed class RoomListChange : Shape
    {
        public RoomListChange(Value json) : base(json) { }

        public IReadOnlyList<RoomInfo> Added => Json["added"].ToArray(each => new RoomInfo(each));

        public IReadOnlyList<RoomInfo> Changed => Json["changed"].ToArray(each => new RoomInfo(each));

        public IReadOnlyList<long> Removed => Json["removed"].ToArray(each => (long)each);
    }

    public sealed partial class Client
    {
        public event Action<RoomInfo> RoomJoined { add => Listen("roomJoined", value, data => new RoomInfo(data)); remove => Unlisten("roomJoined", value); }

        public event Action<RoomList> RoomList { add => Listen("roomList", value, data => new RoomList(data)); remove => Unlisten("roomList", value); }

        public event Action<RoomListChange> RoomListChanged { add => Listen("roomListChanged", value, data => new RoomListChange(data)); remove => Unlisten("roomListChanged", value); }

        /// <summary>With <c>watch</c>, <see cref="RoomListChanged"/> follows the list.</summary>
        public async Task<RoomList> GetRoomListAsync(
            string? group = null, int? limit = null, long? after = null, bool? watch = null, CancellationToken cancellation = default) =>
            new RoomList(await RequestAsync("getRoomList", Value.Given(("group", group), ("limit", limit), ("after", after), ("watch", watch)), cancellation));

        /// <summary>The rooms that hold a seat for the user.</summary>
        public async Task<RoomList> GetMyRoomsAsync(int? limit = null, long? after = null, CancellationToken cancellation = default) =>
            new RoomList(await RequestAsync("getMyRooms", Value.Given(("limit", limit), ("after", after)), cancellation));

        /// <summary>Creates a room without joining it. An unlisted one may have the name "".</summary>
        public async Task<RoomInfo> CreateRoomAsync(
            string name, int? maxUsers = null, int? maxSpectators = null, bool? isGame = null, string? password = null, string? group = null, string? extension = null, bool? isListed = null, CancellationToken cancellation = default) =>
            new RoomInfo(await RequestAsync("createRoom", Value.Given(("name", name), ("maxUsers", maxUsers), ("maxSpectators", maxSpectators), ("isGame", isGame), ("password", password), ("group", group), ("extension", extension), ("isListed", isListed)), cancellation));

        public Task LeaveRoomAsync(RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("leaveRoom", Value.Given(("room", room.IdOrName)), cancellation);

        /// <summary>Null goes back to the user's own name.</summary>
        public Task SetDisplayNameAsync(string? displayName, RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("setDisplayName", Value.Given(("room", room.IdOrName)).With("displayName", displayName), cancellation);

        public async Task<Member> SwitchToSpectatorAsync(RoomRef room = default, CancellationToken cancellation = default) =>
            new Member((await RequestAsync("switchToSpectator", Value.Given(("room", room.IdOrName)), cancellation)).With("variables", Variables));

        public async Task<Member> SwitchToPlayerAsync(RoomRef room = default, CancellationToken cancellation = default) =>
            new Member((await RequestAsync("switchToPlayer", Value.Given(("room", room.IdOrName)), cancellation)).With("variables", Variables));
    }

    public sealed partial class Room
    {
        /// <summary>Null goes back to the user's own name.</summary>
        public Task SetDisplayNameAsync(string? displayName, CancellationToken cancellation = default) =>
            Client.SetDisplayNameAsync(displayName, this, cancellation);
    }

    public abstract partial class EventSource
    {
        /// <summary>With the reason, such as "left", "kicked" or "reset".</summary>
        public event Action<string> RoomLeft { add => Listen("roomLeft", value, data => data["reason"].Text); remove => Unlisten("roomLeft", value); }

        public event Action<RoomInfo> RoomChanged { add => Listen("roomChanged", value, data => new RoomInfo(data)); remove => Unlisten("roomChanged", value); }

        public event Action<Member> UserEntered { add => Listen("userEntered", value, data => new Member(data)); remove => Unlisten("userEntered", value); }

        public event Action<Member> UserLeft { add => Listen("userLeft", value, data => new Member(data)); remove => Unlisten("userLeft", value); }

        public event Action<Member> UserSwitched { add => Listen("userSwitched", value, data => new Member(data)); remove => Unlisten("userSwitched", value); }

        public event Action<Member> UserAway { add => Listen("userAway", value, data => new Member(data)); remove => Unlisten("userAway", value); }

        public event Action<Member> UserBack { add => Listen("userBack", value, data => new Member(data)); remove => Unlisten("userBack", value); }

        public event Action<Member> DisplayNameChanged { add => Listen("displayNameChanged", value, data => new Member(data)); remove => Unlisten("displayNameChanged", value); }
    }
}
