using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Reynard
{
    /// <summary>The server's clock. Timed updates prompt a new sample, but only while the game reads the result.</summary>
    internal sealed class ServerClock
    {
        private const int FirstSamples = 3, KeptSamples = 7;
        private const double Interval = 2;

        private readonly IClock _clock;
        private readonly Func<Task<Value>> _askTime;
        private List<(double Trip, double Offset)> _samples = new();
        private (double Trip, double Offset)? _estimate;
        private Task _measuring = Task.CompletedTask;
        private double _measuredAt = double.NegativeInfinity;
        private bool _isWanted = true;

        public ServerClock(IClock clock, Func<Task<Value>> askTime) => (_clock, _askTime) = (clock, askTime);

        public double? Time => _clock.Now + Read()?.Offset;

        public double? RoundTripTime => Read()?.Trip;

        public Task MeasureAsync()
        {
            // Whoever asks may not wait for it, or may stop waiting.
            if (_measuring.IsCompleted) (_measuring = TakeSamplesAsync()).IgnoreRefusal();
            return _measuring;
        }

        public void Refresh()
        {
            if (_isWanted && _measuring.IsCompleted && _clock.Now - _measuredAt >= Interval) MeasureAsync();
        }

        /// <summary>A new connection may take another way to another node, and this device may have slept.</summary>
        public void Restart()
        {
            _samples = new();
            if (_estimate != null) MeasureAsync();
        }

        private (double Trip, double Offset)? Read()
        {
            _isWanted = true;
            return _estimate;
        }

        private async Task TakeSamplesAsync()
        {
            do
            {
                var (samples, sentAt) = (_samples, _clock.Now);
                _measuredAt = sentAt;
                try
                {
                    var time = (double)await _askTime();
                    samples.Add((_clock.Now - sentAt, time - ((sentAt + _clock.Now) / 2)));
                }
                catch (RefusalException refusal) when (refusal.Code == RefusalCodes.OutcomeUnknown)
                {
                    continue;
                }
                if (samples != _samples) continue;
                if (samples.Count > KeptSamples) samples.RemoveAt(0);
                // The quickest trip has waited least in either direction.
                var sorted = samples.OrderBy(sample => sample.Trip).ToArray();
                (_estimate, _isWanted) = ((sorted[sorted.Length / 2].Trip, sorted[0].Offset), false);
            }
            while (_samples.Count < FirstSamples);
        }
    }
}
