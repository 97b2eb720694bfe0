using System;
using System.Collections.Generic;

namespace Reynard
{
    /// <summary>Sends one input for each tick, and shows its effect without waiting for the server.</summary>
    /// <typeparam name="TInput">The controls. It is a struct, because inputs are kept until the server has applied them.</typeparam>
    public sealed class Prediction<TInput> : IDisposable
        where TInput : struct
    {
        // As much as the server makes good after a gap. After a pause, none of the gap is played.
        private const double LongestFrame = 0.25, Pause = 1;

        // With this much unanswered, the connection is probably dead, and the entity waits.
        private const double LongestPrediction = 2;

        private readonly Room _room;
        private readonly string _command;
        private readonly Func<Entity?> _select;
        private readonly Action<PredictedEntity, TInput, double> _step;
        private readonly Func<TInput, Value> _write;
        private readonly string[] _smooth;
        private readonly Queue<(long Number, TInput Input)> _unapplied = new();
        private readonly PredictedEntity _entity = new(), _ahead = new();

        // For each smooth field: its value now and in the last frame, both without what is left of the corrections, and that rest.
        private readonly double[] _place, _lastPlace, _errors;
        private bool _hasLastPlace, _isOffline;

        // How much of the next step has passed, from 0 to 1.
        private double _share;
        private double? _updatedAt;

        /// <param name="room">A room that ticks.</param>
        /// <param name="command">The name of its tick input.</param>
        /// <param name="select">Finds the player's own entity, in one of the room's <c>Entities</c>.</param>
        /// <param name="step">Changes a copy of it as that input does, in a tick of that many seconds.</param>
        /// <param name="write">Gives an input's arguments.</param>
        /// <param name="smooth">The fields that move between steps, and are corrected gradually. The default is x, y and z.</param>
        public Prediction(Room room, string command, Func<Entity?> select, Action<PredictedEntity, TInput, double> step, Func<TInput, Value> write, string[]? smooth = null)
        {
            (_room, _command, _select, _step, _write, _smooth) = (room, command, select, step, write, smooth ?? new[] { "x", "y", "z" });
            (_place, _lastPlace, _errors) = (new double[_smooth.Length], new double[_smooth.Length], new double[_smooth.Length]);
            // The server has dropped them, and will never say so.
            room.Reset += _unapplied.Clear;
        }

        /// <summary>Hears each input once, as it is sent, before its step.</summary>
        public Action<Entity, TInput>? OnInput { get; set; }

        /// <summary>The seconds in which a correction shrinks to about a third.</summary>
        public double SmoothTime { get; set; } = 0.1;

        /// <summary>A larger correction is shown at once.</summary>
        public double SnapDistance { get; set; } = 100;

        private double TickRate => _room.TickRate ?? throw new InvalidOperationException("A prediction needs a room with a tickRate.");

        private bool IsWaiting => _isOffline || _unapplied.Count >= LongestPrediction * TickRate;

        /// <summary>Takes the controls as they are in this frame, and gives the entity to draw, or null while the view has none.</summary>
        public Entity? Update(TInput input)
        {
            var now = _room.Client.Options.Clock.Now;
            var gap = Math.Max(now - (_updatedAt ?? now), 0);
            _updatedAt = now;
            if (!Replay())
            {
                _hasLastPlace = false;
                return null;
            }
            // What a new view or a turn of the controls would make jump is put off, and fades.
            FindPlace(input, _place);
            Absorb(gap);
            var elapsed = gap > Pause ? 1 / TickRate : Math.Min(gap, LongestFrame);
            for (_share += elapsed * TickRate; _share >= 1; _share--) Send(input);
            FindPlace(input, _lastPlace);
            _hasLastPlace = true;
            for (var at = 0; at < _smooth.Length; at++)
            {
                if (_entity[_smooth[at]].Kind == ValueKind.Number) _entity[_smooth[at]] = _lastPlace[at] + _errors[at];
            }
            return _entity;
        }

        /// <summary>Stops following the room.</summary>
        public void Dispose() => _room.Reset -= _unapplied.Clear;

        // Takes the server's entity through the inputs that it has yet to apply.
        private bool Replay()
        {
            while (_unapplied.Count > 0 && _unapplied.Peek().Number <= _room.LastInput) _unapplied.Dequeue();
            if (_select() is not { } confirmed) return false;
            _entity.CopyFrom(confirmed);
            foreach (var (_, input) in _unapplied) _step(_entity, input, 1 / TickRate);
            return true;
        }

        private void Send(TInput input)
        {
            // It goes out even while the entity waits: only a later input's number shows that the earlier ones were lost.
            var number = _room.Input(_command, _write(input));
            _isOffline = number == null;
            if (number == null || IsWaiting) return;
            _unapplied.Enqueue((number.Value, input));
            OnInput?.Invoke(_entity, input);
            _step(_entity, input, 1 / TickRate);
        }

        // The smooth fields, part of the way through the step that this input would make.
        private void FindPlace(TInput input, double[] place)
        {
            _ahead.CopyFrom(_entity);
            if (!IsWaiting) _step(_ahead, input, 1 / TickRate);
            for (var at = 0; at < _smooth.Length; at++)
            {
                var between = Snapshot.Blend(_entity[_smooth[at]], _ahead[_smooth[at]], _share);
                place[at] = between.Kind == ValueKind.Number ? (double)between : 0;
            }
        }

        private void Absorb(double elapsed)
        {
            double squares = 0;
            for (var at = 0; at < _errors.Length; at++)
            {
                _errors[at] = _hasLastPlace ? _lastPlace[at] + _errors[at] - _place[at] : 0;
                squares += _errors[at] * _errors[at];
            }
            var kept = SmoothTime > 0 && Math.Sqrt(squares) <= SnapDistance ? Math.Exp(-elapsed / SmoothTime) : 0;
            for (var at = 0; at < _errors.Length; at++) _errors[at] *= kept;
        }
    }
}
