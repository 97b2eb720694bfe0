using System;
using System.Collections.Generic;
using System.Threading;

namespace Reynard
{
    /// <summary>The thread on which a client was made. All of the client's state belongs to it.</summary>
    internal sealed class GameThread
    {
        private readonly SynchronizationContext _context = SynchronizationContext.Current
            ?? throw new InvalidOperationException("Connect on the game's thread. Without an engine, use GameLoop.Run or GameLoop.Install.");

        private readonly int _id = Environment.CurrentManagedThreadId;
        private readonly Queue<Action> _deferred = new();

        /// <summary>A listener may run the game's loop itself, as a modal dialog does. What is woken then waits for the message's end.</summary>
        public bool IsInMessage { get; set; }

        public void Check()
        {
            if (Environment.CurrentManagedThreadId != _id && SynchronizationContext.Current != _context)
            {
                throw new InvalidOperationException("Use a client only on the thread that connected it.");
            }
        }

        /// <summary>Gives an action for any thread, which has this one run here. Calls that come while it waits count as one.</summary>
        public Action Waker(Action action)
        {
            var isPosted = 0;
            Action woken = () =>
            {
                Interlocked.Exchange(ref isPosted, 0);
                action();
            };
            SendOrPostCallback run = _ =>
            {
                Defer(woken);
                RunDeferred();
            };
            return () =>
            {
                if (Interlocked.Exchange(ref isPosted, 1) == 0) _context.Post(run, null);
            };
        }

        /// <summary>Completing a task runs the code that awaits it. That must come after the present message, and before the next.</summary>
        public void Defer(Action completion) => _deferred.Enqueue(completion);

        public void RunDeferredSoon() => _context.Post(_ => RunDeferred(), null);

        public void RunDeferred()
        {
            while (!IsInMessage && _deferred.TryDequeue(out var completion)) completion();
        }
    }
}
