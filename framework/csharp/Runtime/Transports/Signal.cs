using System;
using System.Threading.Tasks;
using System.Threading.Tasks.Sources;

namespace Reynard
{
    /// <summary>Wakes one waiter on the thread pool. Unlike a semaphore, it allocates nothing for a wait.</summary>
    internal sealed class Signal : IValueTaskSource
    {
        private readonly object _lock = new();
        private ManualResetValueTaskSourceCore<bool> _source = new() { RunContinuationsAsynchronously = true };
        private bool _isSet, _isAwaited;

        public ValueTask WaitAsync()
        {
            lock (_lock)
            {
                (_isAwaited, _isSet) = (!_isSet, false);
                if (!_isAwaited) return default;
                _source.Reset();
                return new ValueTask(this, _source.Version);
            }
        }

        public void Set()
        {
            lock (_lock)
            {
                (_isSet, _isAwaited) = (!_isAwaited, false);
                if (!_isSet) _source.SetResult(true);
            }
        }

        void IValueTaskSource.GetResult(short token) => _source.GetResult(token);

        ValueTaskSourceStatus IValueTaskSource.GetStatus(short token) => _source.GetStatus(token);

        void IValueTaskSource.OnCompleted(Action<object?> continuation, object? state, short token, ValueTaskSourceOnCompletedFlags flags) =>
            _source.OnCompleted(continuation, state, token, flags);
    }
}
