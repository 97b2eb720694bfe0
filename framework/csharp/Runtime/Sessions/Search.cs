using System;
using System.Collections.Generic;
using System.Linq;

namespace Reynard
{
    /// <summary>Where, when and for how long to look for a session during one outage. A single server has an endless lease.</summary>
    internal sealed class Search
    {
        private readonly string[] _urls;
        private readonly double _lease;
        private readonly Func<double> _now;
        private readonly Dictionary<string, double> _silentAt = new();
        private IEnumerator<string>? _round;
        private int _rounds;

        public Search(IEnumerable<string> urls, double lease, Func<double> now) =>
            (_urls, _lease, _now, Timeout) = (urls.Distinct().ToArray(), lease, now, lease / 4);

        /// <summary>In this round.</summary>
        public HashSet<string> Failed { get; } = new();

        /// <summary>A node has said <c>unavailable</c> in this round.</summary>
        public bool IsAdopting { get; set; }

        public double Deadline { get; set; } = double.PositiveInfinity;

        /// <summary>For one attempt.</summary>
        public double Timeout { get; private set; }

        /// <summary>The jitter spreads out the crowd that a restart has dropped. Mono seeds Random from the time, so the seed is given.</summary>
        public static double PauseBefore(int attempt, double longest = 5) =>
            Math.Min(0.25 * Math.Pow(2, attempt), longest) * (0.25 + (0.75 * new Random(Guid.NewGuid().GetHashCode()).NextDouble()));

        public void NoteSilence(string url) => _silentAt[url] = _now();

        /// <summary>Gives the pause before it.</summary>
        public double StartRound()
        {
            _round = Candidates();
            return Math.Min(PauseBefore(_rounds++, Math.Min(_lease / 8, 5)), Deadline - _now());
        }

        /// <summary>Gives null at the end of a round.</summary>
        public string? NextUrl() => _round?.MoveNext() == true ? _round.Current : null;

        private double LastSilence(string url) => _silentAt.TryGetValue(url, out var at) ? at : double.MinValue;

        private IEnumerator<string> Candidates()
        {
            var began = _now();
            IsAdopting = false;
            Failed.Clear();
            foreach (var url in _urls.OrderBy(LastSilence))
            {
                // Not for ever: with Redis down, the others say `unavailable` of a node that is well.
                var isShunned = IsAdopting && _now() - LastSilence(url) < _lease / 2;
                if (!Failed.Contains(url) && !isShunned) yield return url;
            }
            if (!IsAdopting && _silentAt.Values.Any(at => at > began)) Timeout *= 2;
        }
    }
}
