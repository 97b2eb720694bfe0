using System;
using System.Diagnostics;
using System.Threading;

namespace Reynard
{
    /// <summary>Replace it where there are no threads, as in Unity's web builds.</summary>
    public interface IClock
    {
        /// <summary>In seconds since any moment. It never goes back.</summary>
        double Now { get; }

        /// <summary>Calls the action at least 20 times a second, on any thread, until the result is disposed of.</summary>
        IDisposable Repeat(Action action);
    }

    internal sealed class SystemClock : IClock
    {
        public double Now => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        public IDisposable Repeat(Action action) => new Timer(_ => action(), null, 50, 50);
    }
}
