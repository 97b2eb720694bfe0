using System;
using System.Collections.Generic;

namespace Reynard
{
    /// <summary>Plays a map of entities back at a steady pace, just late enough that the next update has come.</summary>
    public sealed class Interpolation : IDisposable
    {
        // The protocol's rule, which the server's `seenBy` shares: a change took at most this long, or one tick.
        private const double LongestMove = 0.1;

        // How long a late update is remembered, and what is added for one that is a little later still.
        private const double History = 3, Margin = 0.02;

        // The shown time runs up to a tenth fast or slow to reach a new delay, and jumps if that is too far.
        private const double MaxDrift = 0.1, MaxCatchUp = 0.5;

        private readonly Room _room;
        private readonly double _maxJitter;
        private readonly List<(EntityMap Source, EntityMap Shown)> _maps = new();
        private readonly List<Snapshot> _snapshots = new();
        private readonly Stack<Snapshot> _spares = new();

        // When each update came, and how long after its move began.
        private readonly Queue<(double At, double Lag)> _arrivals = new(256);

        // This device's clock, less the shown time.
        private double? _lag;
        private double _updatedAt;

        /// <summary><paramref name="maxJitter"/> is the most delay that is added for uneven updates, in seconds.</summary>
        public Interpolation(Room room, double maxJitter = 0.15)
        {
            (_room, _maxJitter) = (room, maxJitter);
            room.Updated += Record;
            room.Reset += Forget;
            Record(room);
        }

        private double Now => _room.Client.Options.Clock.Now;

        /// <summary>The map at that path as it is to be shown, with each number between two updates. <see cref="Update"/> moves it on.</summary>
        public EntityMap Entities(string path)
        {
            var source = _room.Entities(path);
            foreach (var map in _maps)
            {
                if (map.Source == source) return map.Shown;
            }
            _maps.Add((source, new EntityMap(_room.Client.Options.Log)));
            // Its past is not known, so it stands still until the shown time has come to the present.
            foreach (var snapshot in _snapshots) snapshot.Copy(_maps.Count - 1, source);
            return _maps[^1].Shown;
        }

        /// <summary>Call it in each frame. It moves on to this moment, and sets the room's <c>SeenAt</c> to it.</summary>
        public void Update()
        {
            var now = Now;
            AdjustLag(Math.Max(now - _updatedAt, 0));
            _updatedAt = now;
            if (_snapshots.Count == 0) return;
            // The server must be able to rebuild the picture. So this is a whole millisecond, and never past the last update.
            var time = _lag is { } lag ? Math.Clamp(Math.Round((now - lag) * 1000) / 1000, _snapshots[0].Time, _snapshots[^1].Time) : _snapshots[^1].Time;
            _room.SeenAt = _room.Time == null ? null : time;
            var at = _snapshots.Count - 1;
            while (_snapshots[at].Time > time) at--;
            var (earlier, later) = (_snapshots[at], _snapshots[Math.Min(at + 1, _snapshots.Count - 1)]);
            var share = later == earlier || time <= later.MovesFrom ? 0 : (time - later.MovesFrom) / (later.Time - later.MovesFrom);
            for (var map = 0; map < _maps.Count; map++) earlier.Show(map, later, share, _maps[map].Shown);
            for (var map = 0; map < _maps.Count; map++) _maps[map].Shown.Announce();
        }

        /// <summary>Stops following the room.</summary>
        public void Dispose()
        {
            _room.Updated -= Record;
            _room.Reset -= Forget;
            Forget();
        }

        private void AdjustLag(double elapsed)
        {
            if (_arrivals.Count == 0) return;
            var (least, most) = (double.PositiveInfinity, double.NegativeInfinity);
            foreach (var arrival in _arrivals) (least, most) = (Math.Min(least, arrival.Lag), Math.Max(most, arrival.Lag));
            var wanted = Math.Min(most, least + _maxJitter) + Margin;
            _lag = _lag is { } lag && Math.Abs(wanted - lag) <= MaxCatchUp ? lag + Math.Clamp(wanted - lag, -MaxDrift * elapsed, MaxDrift * elapsed) : wanted;
        }

        private void Record(Room room)
        {
            // Another node's clock may be behind. A view without a time is shown as it is.
            if (room.Time == null || (_snapshots.Count > 0 && (room.Time < _snapshots[^1].Time || _snapshots[^1].Time == 0))) Forget();
            var (time, last) = (room.Time ?? 0, _snapshots.Count > 0 ? _snapshots[^1] : null);
            if (last?.Time != time)
            {
                var next = _spares.Count > 0 ? _spares.Pop() : new Snapshot();
                (next.Time, next.MovesFrom) = (time, Math.Max(last?.Time ?? time, time - Math.Max(LongestMove, 1 / room.TickRate ?? 0)));
                _snapshots.Add(next);
                if (last != null) NoteArrival(next);
            }
            for (var map = 0; map < _maps.Count; map++) _snapshots[^1].Copy(map, _maps[map].Source);
        }

        // What is old goes here and not in Update, which a hidden game may never call.
        private void NoteArrival(Snapshot snapshot)
        {
            var now = Now;
            _arrivals.Enqueue((now, now - snapshot.MovesFrom));
            while (_arrivals.Peek().At < now - History) _arrivals.Dequeue();
            while (_snapshots[1].Time < snapshot.MovesFrom - (_maxJitter + Margin + MaxCatchUp))
            {
                _spares.Push(_snapshots[0]);
                _snapshots.RemoveAt(0);
            }
        }

        private void Forget()
        {
            _snapshots.Clear();
            _arrivals.Clear();
            (_lag, _room.SeenAt) = (null, null);
        }
    }
}
