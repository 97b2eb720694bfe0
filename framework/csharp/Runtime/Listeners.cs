using System;
using System.Collections.Generic;
using System.Linq;

namespace Reynard
{
    /// <summary>A listener that throws is logged, and stops nothing else. Calling them allocates nothing.</summary>
    internal sealed class Listeners<T>
    {
        private readonly Action<Exception> _log;
        private Subscription[] _all = Array.Empty<Subscription>();

        public Listeners(Action<Exception> log) => _log = log;

        public bool IsEmpty => _all.Length == 0;

        /// <summary><paramref name="handler"/> is what an event's <c>-=</c> will name, if not the listener itself.</summary>
        public IDisposable Add(Action<T> listener, Delegate? handler = null)
        {
            var subscription = new Subscription(this, listener ?? throw new ArgumentNullException(nameof(listener)), handler ?? listener);
            _all = _all.Append(subscription).ToArray();
            return subscription;
        }

        public void Remove(Delegate handler) => _all.LastOrDefault(each => each.Handler.Equals(handler))?.Dispose();

        public void Emit(T data)
        {
            foreach (var subscription in _all)
            {
                if (subscription.IsActive) Notify(subscription.Listener, data);
            }
        }

        public void Notify(Action<T> listener, T data)
        {
            try
            {
                listener(data);
            }
            catch (Exception error)
            {
                _log(error);
            }
        }

        private sealed class Subscription : IDisposable
        {
            private readonly Listeners<T> _owner;

            public Subscription(Listeners<T> owner, Action<T> listener, Delegate handler) => (_owner, Listener, Handler) = (owner, listener, handler);

            public Action<T> Listener { get; }

            public Delegate Handler { get; }

            public bool IsActive { get; private set; } = true;

            public void Dispose() => (IsActive, _owner._all) = (false, _owner._all.Where(each => each != this).ToArray());
        }
    }

    internal sealed class NamedListeners
    {
        private readonly Action<Exception> _log;
        private readonly Dictionary<string, Listeners<(Value Data, Room? Room)>> _byName = new();

        public NamedListeners(Action<Exception> log) => _log = log;

        public Listeners<(Value Data, Room? Room)> this[string name] =>
            _byName.TryGetValue(name, out var listeners) ? listeners : _byName[name] = new(_log);

        public bool Has(string name) => _byName.TryGetValue(name, out var listeners) && !listeners.IsEmpty;

        public void Emit(string name, Value data, Room? room)
        {
            if (_byName.TryGetValue(name, out var listeners)) listeners.Emit((data, room));
        }
    }
}
