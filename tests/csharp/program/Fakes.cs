using System;
using System.Collections.Generic;
using System.Text;
using System.Threading.Tasks;
using Reynard;

/// <summary>A clock without a thread, as a game in a browser would have.</summary>
internal sealed class ManualClock : IClock, IDisposable
{
    private Action? _action;

    public double Now { get; private set; }

    public void Advance(double seconds)
    {
        Now += seconds;
        _action?.Invoke();
    }

    public IDisposable Repeat(Action action)
    {
        _action = action;
        return this;
    }

    public void Dispose() => _action = null;
}

/// <summary>A transport without a socket or a thread. The check plays the server.</summary>
internal sealed class ScriptedTransport : ITransport
{
    public ITransportListener Listener { get; private set; } = null!;

    public Uri? Url { get; private set; }

    public List<Value> Sent { get; } = new();

    public bool IsAborted { get; private set; }

    public bool IsClosed { get; private set; }

    public void Open(Uri url, ITransportListener listener) => (Url, Listener) = (url, listener);

    public void Send(ReadOnlySpan<byte> message, bool isText) => Sent.Add(Value.Parse(Encoding.UTF8.GetString(message)));

    public Task CloseAsync() => Task.FromResult(IsClosed = true);

    public void Abort() => IsAborted = true;

    /// <summary>Single quotes stand for double ones.</summary>
    public void Say(string json) => Listener.Received(Encoding.UTF8.GetBytes(json.Replace('\'', '"')));
}

/// <summary>Real WebSockets, whose messages to the server can be held back.</summary>
internal sealed class Network
{
    private readonly Queue<Action> _held = new();
    private ITransport? _socket;

    public bool IsHolding { get; set; }

    public ITransport Dial() => new Link(this, _socket = new WebSocketTransport());

    public void Cut() => _socket?.Abort();

    public void Release()
    {
        IsHolding = false;
        while (_held.TryDequeue(out var send)) send();
    }

    private sealed class Link : ITransport
    {
        private readonly Network _network;
        private readonly ITransport _socket;

        public Link(Network network, ITransport socket) => (_network, _socket) = (network, socket);

        public void Open(Uri url, ITransportListener listener) => _socket.Open(url, listener);

        public void Send(ReadOnlySpan<byte> message, bool isText)
        {
            var copy = message.ToArray();
            _network._held.Enqueue(() => _socket.Send(copy, isText));
            if (!_network.IsHolding) _network.Release();
        }

        public Task CloseAsync() => _socket.CloseAsync();

        public void Abort() => _socket.Abort();
    }
}
