using System;

namespace Reynard
{
    /// <summary>A room hears its own events and messages. The client hears those of every room, and those of none.</summary>
    public abstract partial class EventSource
    {
        private protected EventSource(Action<Exception> log) => (Events, Messages) = (new NamedListeners(log), new NamedListeners(log));

        internal NamedListeners Events { get; }

        internal NamedListeners Messages { get; }

        /// <summary>Listens to an extension's message, until the result is disposed of.</summary>
        public IDisposable OnMessage(string name, Action<Value> listener) => Messages[name].Add(heard => listener(heard.Data));

        public IDisposable OnMessage(string name, Action<Value, Room?> listener) => Messages[name].Add(heard => listener(heard.Data, heard.Room));

        /// <summary>Listens to a core event by its name in the protocol. Most are also events of this class.</summary>
        public IDisposable On(string name, Action<Value, Room?> listener) => Events[name].Add(heard => listener(heard.Data, heard.Room));

        private protected void Listen<T>(string name, Action<T> handler, Func<Value, T> read) => Events[name].Add(heard => handler(read(heard.Data)), handler);

        private protected void Listen(string name, Action handler) => Events[name].Add(_ => handler(), handler);

        private protected void Unlisten(string name, Delegate handler) => Events[name].Remove(handler);
    }
}
