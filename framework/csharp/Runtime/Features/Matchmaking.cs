using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class Invitation : Shape
    {
        public Invitation(Value json) : base(json) { }

        public long Id => (long)Json["id"];

        /// <summary>The sender.</summary>
        public User User => new User(Json["user"]);

        public RoomInfo Room => new RoomInfo(Json["room"]);

        /// <summary>Until it expires.</summary>
        public double Seconds => (double)Json["seconds"];
    }

    public sealed class InvitationEnd : Shape
    {
        public InvitationEnd(Value json) : base(json) { }

        public long Id => (long)Json["id"];

        /// <summary>"accepted", "declined", "expired" or "cancelled".</summary>
        public string Outcome => Json["outcome"].Text;
    }

    public sealed class ListedPlayer : Shape
    {
        public ListedPlayer(Value json) : base(json) { }

        public string Name => Json["name"].Text;

        public bool IsBot => (bool)Json["isBot"];
    }

    public sealed class ListedGame : RoomInfo
    {
        public ListedGame(Value json) : base(json) { }

        /// <summary>Whether a stranger can join as a player.</summary>
        public bool IsOpen => (bool)Json["isOpen"];

        public IReadOnlyList<ListedPlayer> Players => Json["players"].ToArray(each => new ListedPlayer(each));

        public Value Where => Json["where"];
    }

    public sealed class GameList : Shape
    {
        public GameList(Value json) : base(json) { }

        public string Game => Json["game"].Text;

        public IReadOnlyList<ListedGame> Games => Json["games"].ToArray(each => new ListedGame(each));
    }

    public sealed class QueuePlace : Shape
    {
        public QueuePlace(Value json) : base(json) { }

        public string Game => Json["game"].Text;

        /// <summary>Waited so far.</summary>
        public double Seconds => (double)Json["seconds"];
    }

    public sealed class QueueEnd : Shape
    {
        public QueueEnd(Value json) : base(json) { }

        public string Game => Json["game"].Text;

        /// <summary>Such as "matched" or "left".</summary>
        public string Reason => Json["reason"].Text;
    }

    public sealed partial class Client
    {
        public event Action<GameList> GamesChanged { add => Listen("gamesChanged", value, data => new GameList(data)); remove => Unlisten("gamesChanged", value); }

        public event Action<QueuePlace> QueueEntered { add => Listen("queueEntered", value, data => new QueuePlace(data)); remove => Unlisten("queueEntered", value); }

        public event Action<QueueEnd> QueueLeft { add => Listen("queueLeft", value, data => new QueueEnd(data)); remove => Unlisten("queueLeft", value); }

        public event Action<Invitation> Invitation { add => Listen("invitation", value, data => new Invitation(data)); remove => Unlisten("invitation", value); }

        public event Action<InvitationEnd> InvitationEnded { add => Listen("invitationEnded", value, data => new InvitationEnd(data)); remove => Unlisten("invitationEnded", value); }

        /// <summary>Joins the game's oldest open room, or a new one.</summary>
        public async Task<Room> QuickJoinAsync(string game, Value where = default, string? displayName = null, CancellationToken cancellation = default) =>
            RoomFor(await RequestAsync("quickJoin", Value.Given(("game", game), ("where", where), ("displayName", displayName)), cancellation));

        /// <summary>Makes a room of that game, and joins it as its owner.</summary>
        public async Task<Room> CreateGameAsync(
            string game, bool? isListed = null, Value where = default, int? maxPlayers = null, bool? asSpectator = null, string? displayName = null, CancellationToken cancellation = default) =>
            RoomFor(await RequestAsync("createGame", Value.Given(("game", game), ("isListed", isListed), ("where", where), ("maxPlayers", maxPlayers), ("asSpectator", asSpectator), ("displayName", displayName)), cancellation));

        /// <summary>With <c>watch</c>, <see cref="GamesChanged"/> brings each new list.</summary>
        public async Task<IReadOnlyList<ListedGame>> GetGamesAsync(string game, bool? watch = null, CancellationToken cancellation = default) =>
            (await RequestAsync("getGames", Value.Given(("game", game), ("watch", watch)), cancellation))["games"].ToArray(each => new ListedGame(each));

        /// <summary><see cref="QueueLeft"/> tells how the wait has ended.</summary>
        public Task EnterQueueAsync(string game, CancellationToken cancellation = default) =>
            RequestAsync("enterQueue", Value.Given(("game", game)), cancellation);

        /// <summary>Null unless the user is waiting.</summary>
        public async Task<QueuePlace?> GetQueueAsync(CancellationToken cancellation = default) =>
            await RequestAsync("getQueue", default, cancellation) is { IsNull: false } found ? new QueuePlace(found) : null;

        public Task LeaveQueueAsync(CancellationToken cancellation = default) =>
            RequestAsync("leaveQueue", default, cancellation);

        public async Task<Invitation> InviteAsync(string name, RoomRef room = default, CancellationToken cancellation = default) =>
            new Invitation(await RequestAsync("invite", Value.Given(("name", name), ("room", room.IdOrName)), cancellation));

        /// <summary>Gives the room that has been joined, or null after declining.</summary>
        public async Task<Room?> AnswerInvitationAsync(long id, bool accept, bool? asSpectator = null, CancellationToken cancellation = default) =>
            await RequestAsync("answerInvitation", Value.Given(("id", id), ("accept", accept), ("asSpectator", asSpectator)), cancellation) is { IsNull: false } room ? RoomFor(room) : null;

        public async Task<RoomInfo> ChangeRoomAsync(
            bool? isLocked = null, int? maxUsers = null, int? maxSpectators = null, RoomRef room = default, CancellationToken cancellation = default) =>
            new RoomInfo(await RequestAsync("changeRoom", Value.Given(("isLocked", isLocked), ("maxUsers", maxUsers), ("maxSpectators", maxSpectators), ("room", room.IdOrName)), cancellation));

        public Task KickFromRoomAsync(string name, RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("kickFromRoom", Value.Given(("name", name), ("room", room.IdOrName)), cancellation);
    }

    public sealed partial class Room
    {
        public Task<Invitation> InviteAsync(string name, CancellationToken cancellation = default) =>
            Client.InviteAsync(name, this, cancellation);

        public Task<RoomInfo> ChangeRoomAsync(
            bool? isLocked = null, int? maxUsers = null, int? maxSpectators = null, CancellationToken cancellation = default) =>
            Client.ChangeRoomAsync(isLocked, maxUsers, maxSpectators, this, cancellation);

        public Task KickFromRoomAsync(string name, CancellationToken cancellation = default) =>
            Client.KickFromRoomAsync(name, this, cancellation);
    }
}
