using System;

namespace Reynard
{
    /// <summary>Times are in seconds.</summary>
    public sealed class ConnectOptions
    {
        public double ConnectTimeout { get; set; } = 10;

        /// <summary>The silence after which the server is pinged, and after which again it is given up.</summary>
        public double HeartbeatInterval { get; set; } = 10;

        /// <summary>Whether to resume the session after a drop.</summary>
        public bool Reconnect { get; set; } = true;

        /// <summary>When to stop trying after a drop. The default is 120, or as long as one of the rooms waits.</summary>
        public double? ReconnectTimeout { get; set; }

        /// <summary>How many requests may wait for a connection. Further ones fail with <c>busy</c>.</summary>
        public int MaxQueuedRequests { get; set; } = 500;

        /// <summary>Makes the transport for each connection.</summary>
        public Func<ITransport> Transport { get; set; } = () => new WebSocketTransport();

        public IClock Clock { get; set; } = new SystemClock();

        /// <summary>Hears what a listener has thrown, and the refusals of sends while <c>Client.Error</c> has no listener.</summary>
        public Action<Exception> Log { get; set; } = error => Console.Error.WriteLine(error);

        internal ConnectOptions Copy() => (ConnectOptions)MemberwiseClone();
    }
}
