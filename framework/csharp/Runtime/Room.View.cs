using System;
using System.Globalization;
using System.Text;

namespace Reynard
{
    // The user's view of the room, and the inputs that it acknowledges.
    public sealed partial class Room
    {
        private const double ReportInterval = 0.25;

        private readonly Listeners<Room> _updated;
        private long _inputCount;
        private double _reportedTime = double.NegativeInfinity;

        /// <summary>The view has changed, or has acknowledged an input. Unlike <see cref="OnState(Action{Value})"/>, it allocates nothing.</summary>
        public event Action<Room> Updated { add => _updated.Add(value); remove => _updated.Remove(value); }

        /// <summary>The user's view, or null until it comes. It is put together when it is read, so read moving things from <see cref="Entities"/>.</summary>
        public Value State => View.State;

        /// <summary>Ticks a second. Null if the room does not tick, and until the view comes.</summary>
        public double? TickRate => View.TickRate;

        /// <summary>The moment that the view shows, by the server's clock. Null if the view is not timed.</summary>
        public double? Time => View.Time;

        /// <summary>The number of the last input whose effect is in the view, or 0.</summary>
        public long LastInput => View.LastInput;

        /// <summary>The moment that the player is being shown, which calls and inputs carry. An <see cref="Interpolation"/> sets it.</summary>
        public double? SeenAt { get; set; }

        internal View View { get; }

        /// <summary>The map at that path of the view, such as "/blobs", as objects that are updated in place.</summary>
        public EntityMap Entities(string path) => View.MapAt(path);

        /// <summary>Sends a tick input, and gives its number. Without a connection it sends nothing, and gives null.</summary>
        public long? Input(string command, Value data = default)
        {
            // It would be stale by the time that the connection is back.
            if (!Joined || Client.Status != ClientStatus.Connected) return null;
            Client.Session.Tell(Value.Given(("op", "call"), ("cmd", command), ("room", Id), ("data", data), ("number", _inputCount + 1), ("seenAt", Stamp())));
            return ++_inputCount;
        }

        /// <summary>Calls the listener with the view: at once if it has come, and after each change.</summary>
        public IDisposable OnState(Action<Value> listener) => OnState("", listener);

        /// <summary>The same for the part at a JSON pointer, such as "/scores/0". A part that is missing is null.</summary>
        public IDisposable OnState(string path, Action<Value> listener)
        {
            var steps = JsonPointer.Split(path);
            var (last, isFirst) = (Value.Null, true);
            void Check(Room room)
            {
                var (part, before, wasFirst) = (View.PartAt(steps), last, isFirst);
                (last, isFirst) = (part, false);
                if (wasFirst || part != before) listener(part);
            }
            var subscription = _updated.Add(Check);
            if (View.HasCome) _updated.Notify(Check, this);
            return subscription;
        }

        /// <summary>Calls the listener with each item of the map at that path, and its key: at once for those that are there, then for new ones.</summary>
        public IDisposable OnAdd(string path, Action<Value, string> listener) =>
            OnItems(path, inOld: false, (key, before, after) => { if (!before.Has(key)) listener(after[key], key); });

        /// <summary>Calls the listener with each item that has stayed in the map and differs, its key, and what it was.</summary>
        public IDisposable OnChange(string path, Action<Value, string, Value> listener) =>
            OnItems(path, inOld: false, (key, before, after) => { if (before.Has(key) && before[key] != after[key]) listener(after[key], key, before[key]); });

        /// <summary>Calls the listener with each item that has left the map, as it last was, and its key.</summary>
        public IDisposable OnRemove(string path, Action<Value, string> listener) =>
            OnItems(path, inOld: true, (key, before, after) => { if (!after.Has(key)) listener(before[key], key); });

        /// <summary>Gives the <c>seenAt</c> of a call, which also tells the server how far this client has read.</summary>
        internal double? Stamp()
        {
            if (SeenAt is { } seenAt) _reportedTime = Math.Max(_reportedTime, seenAt);
            return SeenAt;
        }

        internal void Announce(ViewUpdate update)
        {
            // After a second login, the count goes on from the first one's.
            _inputCount = Math.Max(_inputCount, LastInput);
            if (Time is { } time && (update.IsWhole || time >= _reportedTime + ReportInterval)) ReportSeen(time, askForCompact: !update.IsCompact);
            View.AnnounceEntities();
            _updated.Emit(this);
        }

        private static void Append(Span<byte> json, ref int length, ReadOnlySpan<char> text) => length += Encoding.UTF8.GetBytes(text, json[length..]);

        private static void Append(Span<byte> json, ref int length, long number)
        {
            Span<char> digits = stackalloc char[20];
            number.TryFormat(digits, out var count, provider: CultureInfo.InvariantCulture);
            Append(json, ref length, digits[..count]);
        }

        // It is written on the stack, because reading updates must leave no garbage.
        private void ReportSeen(double time, bool askForCompact)
        {
            _reportedTime = time;
            Span<byte> json = stackalloc byte[128];
            var length = 0;
            Append(json, ref length, "{\"op\":\"viewSeen\",\"data\":{\"room\":");
            Append(json, ref length, Id);
            Append(json, ref length, ",\"time\":");
            Append(json, ref length, (long)Math.Round(time * 1000));
            Append(json, ref length, askForCompact ? "e-3,\"compact\":true}}" : "e-3}}");
            Client.Session.TellNow(json[..length]);
        }

        private Disposer OnItems(string path, bool inOld, Action<string, Value, Value> compare)
        {
            var (last, items) = (Value.Null, new Listeners<(string Key, Value Before, Value After)>(Client.Options.Log));
            var comparing = items.Add(item => compare(item.Key, item.Before, item.After));
            var watching = OnState(path, after =>
            {
                var before = last;
                last = after;
                foreach (var key in (inOld ? before : after).Keys) items.Emit((key, before, after));
            });
            return new Disposer(() =>
            {
                comparing.Dispose();
                watching.Dispose();
            });
        }
    }
}
