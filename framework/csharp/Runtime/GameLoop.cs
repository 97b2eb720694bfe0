using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    /// <summary>Makes one thread the game's thread, in a program whose engine does not. Unity and Godot do.</summary>
    public sealed class GameLoop : SynchronizationContext
    {
        private readonly Queue<(SendOrPostCallback Callback, object? State)> _pending = new(64);

        private GameLoop() { }

        /// <summary>For a program with a loop of its own, which then calls <see cref="RunPending"/> in each frame.</summary>
        public static GameLoop Install()
        {
            var loop = new GameLoop();
            SetSynchronizationContext(loop);
            return loop;
        }

        /// <summary>Runs a program and its callbacks on this thread, until it ends.</summary>
        public static void Run(Func<Task> main)
        {
            var before = Current;
            var loop = Install();
            try
            {
                var task = main();
                // It may end on another thread, while this one waits.
                task.ContinueWith(_ => loop.Post(_ => { }, null), TaskScheduler.Default);
                while (!task.IsCompleted) loop.RunPending(Timeout.InfiniteTimeSpan);
                task.GetAwaiter().GetResult();
            }
            finally
            {
                SetSynchronizationContext(before);
            }
        }

        /// <summary>Runs the callbacks that are due. If there are none, it first waits that long for one.</summary>
        public void RunPending(TimeSpan wait = default)
        {
            int count;
            lock (_pending)
            {
                if (_pending.Count == 0 && wait != TimeSpan.Zero) Monitor.Wait(_pending, wait);
                count = _pending.Count;
            }
            while (count-- > 0)
            {
                (SendOrPostCallback Callback, object? State) next;
                lock (_pending)
                {
                    if (!_pending.TryDequeue(out next)) return;
                }
                next.Callback(next.State);
            }
        }

        public override void Post(SendOrPostCallback d, object? state)
        {
            lock (_pending)
            {
                _pending.Enqueue((d, state));
                Monitor.Pulse(_pending);
            }
        }

        public override void Send(SendOrPostCallback d, object? state) => throw new NotSupportedException("Use Post.");

        public override SynchronizationContext CreateCopy() => this;
    }
}
