using System;
using System.Collections.Generic;
using System.Linq;

namespace Reynard
{
    // Keeps the client and its rooms up to date with what the session hears.
    public sealed partial class Client : ISessionOwner
    {
        // During a reset, the ids of the rooms that the server has yet to describe.
        private HashSet<long>? _awaitedRooms;

        double ISessionOwner.LongestWait => _rooms.Select(room => room.AbandonAfter).DefaultIfEmpty().Max();

        void ISessionOwner.OnLive(Value resumed)
        {
            _clock.Restart();
            if (resumed["reset"] == true)
            {
                User = new User(resumed["user"]);
                var kept = _awaitedRooms = new HashSet<long>(resumed["rooms"].ToArray(id => (long)id));
                foreach (var group in _watches) GetRoomListAsync(group, limit: 1, watch: true).IgnoreRefusal();
                foreach (var room in _rooms.Where(room => !kept.Contains(room.Id))) HandleEvent("roomLeft", Value.Map(("reason", "reset")), room);
            }
            AnnounceReturn();
        }

        void ISessionOwner.OnAway() => SetStatus(ClientStatus.Reconnecting);

        void ISessionOwner.OnMessage(Value message)
        {
            var (name, data) = ((string?)message["event"], message["data"]);
            var room = message["room"].IsNull ? null : Find((long)message["room"]);
            if (name is "state" or "patch")
            {
                if (room != null) Updated(room, room.View.Apply(message), data);
            }
            else if (name == "roomJoined") HandleJoin(data, room);
            else if (name is "userVariables" or "roleChanged") HandleUserEvent(name, data);
            else if (name != null) HandleEvent(name, data, room);
            else if (message.Has("msg")) DeliverMessage(message["msg"].Text, data, room);
        }

        void ISessionOwner.OnBinary(ReadOnlySpan<byte> message)
        {
            if (message.At(0) == PackedMessages.Mark)
            {
                var (name, data, from) = PackedMessages.Unpack(message, _rooms);
                DeliverMessage(name, data, from);
                return;
            }
            var reader = new ByteReader(message);
            var isWhole = reader.Number() switch { 1 => false, 2 => true, _ => throw new FormatException("A message is of no known kind.") };
            if (Find(reader.Number()) is not { } room) return;
            // Spelling the changes out allocates, so it is done only for a listener.
            var operations = !isWhole && IsHeard("patch", room) ? new List<Value>() : null;
            Updated(room, room.View.Apply(ref reader, isWhole, operations), isWhole && IsHeard("state", room) ? room.State : new Value(operations));
        }

        void ISessionOwner.OnError(RefusalException refusal)
        {
            if (_errorListeners.IsEmpty) Options.Log(refusal);
            else _errorListeners.Emit(refusal);
        }

        void ISessionOwner.OnEnd(RefusalException? reason)
        {
            CloseReason = reason;
            ForgetUser();
            SetStatus(ClientStatus.Closed);
        }

        private bool IsHeard(string name, Room room) => Events.Has(name) || room.Events.Has(name);

        private void Updated(Room room, ViewUpdate update, Value data)
        {
            if (room.Time != null) _clock.Refresh();
            room.Announce(update);
            if (update.IsWhole || !data.IsNull) DeliverEvent(update.IsWhole ? "state" : "patch", data, room);
        }

        private void HandleJoin(Value data, Room? known)
        {
            known?.Apply("roomJoined", data);
            var room = known ?? new Room(this, data);
            _rooms = _rooms.Where(each => each != room).Append(room).ToArray();
            // After a reset, nothing else tells of changes to these.
            if (room.Me is { } me) Variables = me.Variables;
            // A room that is described again after a reset has not been joined again.
            if (known == null) DeliverEvent("roomJoined", data, room);
            if (_awaitedRooms?.Remove(room.Id) == true) AnnounceReturn();
        }

        private void HandleEvent(string name, Value data, Room? room)
        {
            room?.Apply(name, data);
            if (name == "roomLeft" && room != null) Forget(room);
            if (name == "loggedOut")
            {
                Token = null;
                ForgetUser();
            }
            DeliverEvent(name, data, room);
        }

        // These come once, however many rooms are shared with that user.
        private void HandleUserEvent(string name, Value data)
        {
            var userId = (long)data[name == "roleChanged" ? "id" : "user"];
            if (userId == User?.Id && name == "roleChanged") User = new User(data);
            else if (userId == User?.Id) Variables = Variables.Merge(data["changes"], areVariables: true);
            var shared = _rooms.Where(room => room.FindUser(userId) != null).ToArray();
            foreach (var room in shared) room.Apply(name, data);
            foreach (var room in shared) room.Events.Emit(name, data, room);
            Events.Emit(name, data, null);
        }

        // Waits for the rooms, so that listeners find them up to date.
        private void AnnounceReturn()
        {
            if (_awaitedRooms?.Count > 0) return;
            var wasReset = _awaitedRooms != null;
            _awaitedRooms = null;
            SetStatus(ClientStatus.Connected);
            if (!wasReset || Status == ClientStatus.Closed) return;
            foreach (var room in _rooms) room.Events.Emit("reset", Value.Null, room);
            Events.Emit("reset", Value.Null, null);
        }

        private void DeliverEvent(string name, Value data, Room? room)
        {
            room?.Events.Emit(name, data, room);
            Events.Emit(name, data, room);
        }

        private void DeliverMessage(string name, Value data, Room? room)
        {
            room?.Messages.Emit(name, data, room);
            Messages.Emit(name, data, room);
        }

        private void SetStatus(ClientStatus status)
        {
            if (Status == status || Status == ClientStatus.Closed) return;
            if (Status == ClientStatus.Connecting) _thread.Defer(() => _opening.SetResult(true));
            Status = status;
            _statusListeners.Emit(status);
        }

        private void Forget(Room room) => (_rooms, room.Joined) = (_rooms.Where(each => each != room).ToArray(), false);

        private void ForgetUser()
        {
            (User, Variables) = (null, Value.Map());
            _watches.Clear();
            foreach (var room in _rooms) Forget(room);
        }
    }
}
