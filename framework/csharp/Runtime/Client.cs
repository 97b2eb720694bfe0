using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    /// <summary>Only <see cref="Closed"/> is final.</summary>
    public enum ClientStatus
    {
        Connecting,
        Connected,
        Reconnecting,
        Closed,
    }

    /// <summary>
    /// One session with a server, across dropped connections. Use it on the thread that connected it, where its
    /// callbacks run too. A task that the server refuses fails with a <see cref="RefusalException"/>.
    /// </summary>
    public sealed partial class Client : EventSource, IDisposable
    {
        private readonly GameThread _thread = new();
        private readonly ServerClock _clock;
        private readonly Listeners<ClientStatus> _statusListeners;
        private readonly Listeners<RefusalException> _errorListeners;
        private readonly TaskCompletionSource<bool> _opening = new();

        // The groups of the room list that are watched. Null stands for all.
        private readonly HashSet<string?> _watches = new();
        private Room[] _rooms = Array.Empty<Room>();
        private Task _closing = Task.CompletedTask;

        private Client(string url, ConnectOptions options)
            : base(options.Log)
        {
            (Options, _statusListeners, _errorListeners) = (options, new(options.Log), new(options.Log));
            Session = new Session(url, options, _thread, this);
            _clock = new ServerClock(options.Clock, () => RequestAsync("getTime"));
        }

        public event Action<ClientStatus> StatusChanged { add => _statusListeners.Add(value); remove => _statusListeners.Remove(value); }

        /// <summary>A send or an input has been refused.</summary>
        public event Action<RefusalException> Error { add => _errorListeners.Add(value); remove => _errorListeners.Remove(value); }

        public ClientStatus Status { get; private set; }

        /// <summary>Why the client closed. Null while it lasts, and after <see cref="CloseAsync"/>.</summary>
        public RefusalException? CloseReason { get; private set; }

        public User? User { get; private set; }

        /// <summary>The account's token for a later login. It outlasts the client's closing, but not a logout or its revocation.</summary>
        public string? Token { get; private set; }

        /// <summary>With which a later login or registration is the same guest. It outlasts a logout and the client's closing.</summary>
        public string? GuestToken { get; private set; }

        /// <summary>The user's own variables.</summary>
        public Value Variables { get; private set; } = Value.Map();

        /// <summary>The rooms that the user is in, in the order joined.</summary>
        public IReadOnlyList<Room> Rooms => _rooms;

        /// <summary>The room last joined, of those that the user is still in.</summary>
        public Room? Room => _rooms.Length > 0 ? _rooms[^1] : null;

        /// <summary>The server's clock now, in seconds since 1970. Null until a timed view or <see cref="SyncClockAsync"/> has had it measured.</summary>
        public double? ServerTime => _clock.Time;

        /// <summary>In seconds. It is measured with <see cref="ServerTime"/>.</summary>
        public double? RoundTripTime => _clock.RoundTripTime;

        internal ConnectOptions Options { get; }

        internal Session Session { get; }

        /// <summary>
        /// Fails with <c>connectionFailed</c>. The URL is the server's root, such as <c>http://localhost:8080</c>.
        /// A path that does not end in a slash is that of its WebSocket.
        /// </summary>
        public static async Task<Client> ConnectAsync(string url, ConnectOptions? options = null, CancellationToken cancellation = default)
        {
            cancellation.ThrowIfCancellationRequested();
            var client = new Client(SocketUrlOf(url), options?.Copy() ?? new ConnectOptions());
            client.Session.Start();
            try
            {
                await client._opening.Task.UnlessCancelled(cancellation);
                // The game may have cancelled between the opening and this frame.
                cancellation.ThrowIfCancellationRequested();
            }
            catch (OperationCanceledException)
            {
                client.Dispose();
                throw;
            }
            return client.CloseReason == null ? client : throw client.CloseReason;
        }

        /// <summary>Runs an extension's command, and gives what it returns.</summary>
        public Task<Value> CallAsync(string command, Value data = default, RoomRef room = default, string? ext = null, CancellationToken cancellation = default) =>
            Session.AskAsync(CallOf(command, data, room, ext), null, cancellation);

        /// <summary>Runs a command without asking for an answer. A refusal goes to <see cref="Error"/>.</summary>
        public void Send(string command, Value data = default, RoomRef room = default, string? ext = null)
        {
            var call = CallOf(command, data, room, ext);
            // The packed form has no place for these, and behind an unanswered request the default room may change.
            var mayPack = ext == null && !call.Has("seenAt") && (call.Has("room") || !Session.HasUnanswered);
            Session.Tell(call, mayPack && Find(room) is { } target ? PackedMessages.Pack(target, _rooms, command, data) : null);
        }

        /// <summary>Makes any request of the protocol.</summary>
        public Task<Value> RequestAsync(string op, Value data = default, CancellationToken cancellation = default)
        {
            // At once too, or a reset could renew a watch whose ending is still on its way.
            if (op == "getRoomList" && data["watch"] == false) NoteWatch(data);
            return Session.AskAsync(Value.Given(("op", op), ("data", data)), ok => NoteAnswer(op, data, ok), cancellation);
        }

        /// <summary>Asks the game for a seat. Gives null if it has not seated the user yet.</summary>
        public async Task<Room?> JoinMeAsync(CancellationToken cancellation = default)
        {
            await RequestAsync("joinMe", default, cancellation);
            return Room;
        }

        /// <summary>Leaves the room last joined, unless <paramref name="leave"/> is false, or the id of another room to leave.</summary>
        public async Task<Room> JoinRoomAsync(
            RoomRef room, string? displayName = null, string? password = null, bool? asSpectator = null, Value leave = default, CancellationToken cancellation = default)
        {
            var target = room.Code == null ? ("room", room.IdOrName) : ("code", (Value)room.Code);
            var data = Value.Given(target, ("displayName", displayName), ("password", password), ("asSpectator", asSpectator), ("leave", leave));
            return RoomFor(await RequestAsync("joinRoom", data, cancellation));
        }

        /// <summary>Measures <see cref="ServerTime"/> and <see cref="RoundTripTime"/>. A client in a room with timed views does that by itself.</summary>
        public Task SyncClockAsync(CancellationToken cancellation = default) => _clock.MeasureAsync().UnlessCancelled(cancellation);

        /// <summary>Leaves the server for good. Pending requests fail with <c>connectionClosed</c>.</summary>
        public Task CloseAsync()
        {
            _thread.Check();
            if (Status != ClientStatus.Closed) _closing = Session.CloseAsync();
            return _closing;
        }

        /// <summary>Closes, and returns at once. A program that ends just after it stays up to two seconds, for the server to hear.</summary>
        public void Dispose() => CloseAsync();

        private static string SocketUrlOf(string url)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out var uri) || uri.Scheme is not ("http" or "https" or "ws" or "wss"))
            {
                throw new ArgumentException($"The URL must start with http://, https://, ws:// or wss://, and is \"{url}\".", nameof(url));
            }
            return $"{uri.Scheme.Replace("http", "ws")}://{uri.Authority}{uri.AbsolutePath}{(uri.AbsolutePath.EndsWith('/') ? "ws" : "")}{uri.Query}";
        }

        private Value CallOf(string command, Value data, RoomRef room, string? ext) =>
            Value.Given(("op", "call"), ("cmd", command), ("room", room.IdOrName), ("ext", ext), ("data", data), ("seenAt", Find(room)?.Stamp()));

        private Room? Find(RoomRef wanted)
        {
            if (wanted.IdOrName.IsNull) return Room;
            foreach (var room in _rooms)
            {
                if (wanted.IdOrName == room.Id || wanted.IdOrName == room.Name) return room;
            }
            return null;
        }

        /// <summary>An extension may have moved the user on already.</summary>
        private Room RoomFor(Value info) => Find((long)info["id"]) ?? new Room(this, info) { Joined = false };

        private void NoteAnswer(string op, Value data, Value ok)
        {
            if (op is "login" or "register") (User, Token, GuestToken) = (new User(ok["user"]), (string?)ok["token"], (string?)ok["guestToken"]);
            if (op == "registerGuest") (Token, GuestToken) = ((string?)ok["token"], null);
            if (op == "changePassword") Token = (string?)ok["token"];
            if (op == "revokeToken" && ((string?)data["token"] ?? Token) == Token) Token = null;
            if (op == "getRoomList" && !data["watch"].IsNull) NoteWatch(data);
        }

        private void NoteWatch(Value data)
        {
            var group = (string?)data["group"];
            if (data["watch"] == true) _watches.Add(group);
            else if (group == null) _watches.Clear();
            else _watches.Remove(group);
        }
    }
}
