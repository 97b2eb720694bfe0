using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    /// <summary>One stay in a room. It lasts through a resume. Joining the same room again gives a new object.</summary>
    public sealed partial class Room : EventSource
    {
        private readonly long? _userId;
        private RoomInfo _info = null!;
        private Member[] _users = Array.Empty<Member>();

        internal Room(Client client, Value info)
            : base(client.Options.Log)
        {
            (Client, _userId, View, _updated) = (client, client.User?.Id, new View(client.Options.Log), new(client.Options.Log));
            Apply("roomJoined", info);
        }

        public Client Client { get; }

        public long Id { get; private set; }

        public string Name { get; private set; } = "";

        /// <summary>Only an unlisted room has one.</summary>
        public string? Code => _info.Code;

        public string Group => _info.Group;

        public bool IsGame => _info.IsGame;

        public bool IsLimbo => _info.IsLimbo;

        public bool HasPassword => _info.HasPassword;

        public bool IsLocked => _info.IsLocked;

        public long? OwnerId => _info.OwnerId;

        /// <summary>Without the spectators.</summary>
        public int UserCount => IsLimbo || _users.Length == 0 ? _info.UserCount : _users.Length - SpectatorCount;

        public int MaxUsers => _info.MaxUsers;

        public int SpectatorCount => IsLimbo || _users.Length == 0 ? _info.SpectatorCount : _users.Count(user => user.IsSpectator);

        public int MaxSpectators => _info.MaxSpectators;

        /// <summary>The members, spectators included. Each change makes a new list.</summary>
        public IReadOnlyList<Member> Users => _users;

        /// <summary>This client's own entry in <see cref="Users"/>.</summary>
        public Member? Me => _userId is { } id ? FindUser(id) : null;

        public Value Variables { get; private set; }

        /// <summary>Null unless the room's extension declares a match.</summary>
        public Match? Match { get; private set; }

        /// <summary>False once the user has left.</summary>
        public bool Joined { get; internal set; } = true;

        internal double AbandonAfter { get; private set; }

        /// <summary>Of its packed messages.</summary>
        internal Value Layouts { get; private set; }

        public Member? FindUser(long id)
        {
            foreach (var user in _users)
            {
                if (user.Id == id) return user;
            }
            return null;
        }

        /// <summary>Runs a command of the room's extension, and gives what it returns.</summary>
        public Task<Value> CallAsync(string command, Value data = default, string? ext = null, CancellationToken cancellation = default) =>
            Client.CallAsync(command, data, this, ext, cancellation);

        /// <summary>Runs a command without asking for an answer. A refusal goes to the client's <c>Error</c>.</summary>
        public void Send(string command, Value data = default, string? ext = null) => Client.Send(command, data, this, ext);

        public Task LeaveAsync(CancellationToken cancellation = default) => Client.LeaveRoomAsync(this, cancellation);

        /// <summary>Calls the listener with <see cref="Match"/>: at once if there is one, and after each change.</summary>
        public IDisposable OnMatch(Action<Match> listener)
        {
            void Show((Value, Room?) heard)
            {
                if (Match != null) listener(Match);
            }
            var subscriptions = new[] { Events["matchChanged"].Add(Show), Events["reset"].Add(Show) };
            Events["matchChanged"].Notify(Show, default);
            return new Disposer(() => Array.ForEach(subscriptions, each => each.Dispose()));
        }

        internal void Apply(string name, Value data)
        {
            if (name is "roomJoined" or "roomChanged") (_info, Id, Name) = (new RoomInfo(data), (long)data["id"], data["name"].Text);
            switch (name)
            {
                case "roomJoined":
                    (Variables, Layouts) = (data.Has("variables") ? data["variables"] : Value.Map(), Value.Null);
                    (AbandonAfter, _users) = ((double?)data["abandonAfter"] ?? 0, data["users"].ToArray(user => new Member(user)));
                    Match = MatchOf(data["match"]);
                    break;
                case "matchChanged":
                    Match = MatchOf(data);
                    break;
                case "packed":
                    Layouts = data;
                    break;
                case "roomVariables":
                    Variables = Variables.Merge(data["changes"], areVariables: true);
                    break;
                case "userVariables" when FindUser((long)data["user"]) is { } user:
                    Put(user.Json.With("variables", user.Variables.Merge(data["changes"], areVariables: true)));
                    break;
                case "userLeft":
                    _users = _users.Where(user => user.Id != (long)data["id"]).ToArray();
                    break;
                case "userEntered" or "userSwitched" or "userAway" or "userBack" or "displayNameChanged" or "roleChanged":
                    Put(data);
                    break;
            }
        }

        private void Put(Value changes)
        {
            var old = FindUser((long)changes["id"]);
            // Only an arrival has `variables`.
            var member = new Member(old?.Json.Merge(changes, areVariables: false) ?? changes);
            _users = (old == null ? _users.Append(member) : _users.Select(user => user == old ? member : user)).ToArray();
        }

        // Every member is sent the same, so what is their own is found here.
        private Match? MatchOf(Value shared)
        {
            if (shared.IsNull) return null;
            var (key, result) = ((Value)Me?.Key, shared["result"]);
            if (!result.IsNull) result = result.With("me", result["standings"].Items.FirstOrDefault(each => each["key"] == key));
            var seat = shared["seats"].Items.FirstOrDefault(each => each["key"] == key && each["hasLeft"] != true);
            return new Match(shared.With("result", result).With("me", seat).With("isHost", !key.IsNull && shared["hostKey"] == key));
        }

        private sealed class Disposer : IDisposable
        {
            private readonly Action _dispose;

            public Disposer(Action dispose) => _dispose = dispose;

            public void Dispose() => _dispose();
        }
    }
}
