using System;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    /// <summary>The default transport. It reads on the thread pool, and writes on a thread of its own.</summary>
    public sealed class WebSocketTransport : ITransport, IDisposable
    {
        private const int NoCloseCode = 1006, ServiceRestart = 1012, ClosingMilliseconds = 2000;

        private readonly ClientWebSocket _socket = new();
        private readonly CancellationTokenSource _ended = new();
        private readonly object _lock = new();
        private MessageBuffer _unsent = new(), _sending = new();
        private Task _running = Task.CompletedTask;
        private bool _isClosing, _isWriterDue;

        /// <summary><paramref name="configure"/> may set a proxy, headers or certificates.</summary>
        public WebSocketTransport(Action<ClientWebSocketOptions>? configure = null)
        {
            // The session has a heartbeat of its own.
            _socket.Options.KeepAliveInterval = TimeSpan.Zero;
            configure?.Invoke(_socket.Options);
        }

#if UNITY_WEBGL && !UNITY_EDITOR
        // Without threads, neither the connection nor its timeout would ever come.
        void ITransport.Open(Uri url, ITransportListener listener) =>
            throw new PlatformNotSupportedException("A web build needs a Transport and a Clock of its own in ConnectOptions.");
#else
        public void Open(Uri url, ITransportListener listener) => _running = Task.Run(() => RunAsync(url, listener));
#endif

        public void Send(ReadOnlySpan<byte> message, bool isText)
        {
            bool fits;
            lock (_lock) fits = _unsent.TryAdd(message, isText);
            if (fits) WakeWriter();
            else Abort();
        }

        public async Task CloseAsync()
        {
            lock (_lock) _isClosing = true;
            WakeWriter();
            if (_socket.State is WebSocketState.Open or WebSocketState.CloseSent) await ConfirmationAsync().ConfigureAwait(false);
            Abort();
        }

        public void Abort()
        {
            _ended.Cancel();
            WakeWriter();
        }

        public void Dispose() => Abort();

        // A foreground thread waits, so that a game which is quitting lasts until the server has heard. A dead server never confirms.
        private Task<bool> ConfirmationAsync()
        {
            var ended = new TaskCompletionSource<bool>();
            new Thread(() => ended.SetResult(Task.WaitAny(new[] { _running }, ClosingMilliseconds) == 0)) { Name = "Reynard closer" }.Start();
            return ended.Task;
        }

        private async Task RunAsync(Uri url, ITransportListener listener)
        {
            var (code, hasOpened) = (NoCloseCode, false);
            Exception? cause = null;
            try
            {
                await _socket.ConnectAsync(url, _ended.Token);
                using var aborting = _ended.Token.Register(_socket.Abort);
                // Under Mono, handing work to the thread pool allocates.
                new Thread(Write) { IsBackground = true, Name = "Reynard writer" }.Start();
                hasOpened = true;
                listener.Opened();
                code = await ReadAsync(listener);
            }
            catch (WebSocketException error) when (hasOpened && error.InnerException is WebSocketException { WebSocketErrorCode: WebSocketError.Faulted })
            {
                // Mono takes this close code for a broken frame, and does not pass it on. It knows all the server's others.
                code = ServiceRestart;
            }
            catch (Exception error)
            {
                // Runtimes differ in what they throw, and all of it means that the connection has gone.
                cause = error;
            }
            listener.Closed(code, cause);
            Abort();
            _socket.Dispose();
        }

        private async Task<int> ReadAsync(ITransportListener listener)
        {
            var (buffer, length) = (new byte[16384], 0);
            while (length < MessageBuffer.MaxBytes)
            {
                if (length == buffer.Length) Array.Resize(ref buffer, 2 * length);
                var part = await _socket.ReceiveAsync(buffer.AsMemory(length), CancellationToken.None);
                if (part.MessageType == WebSocketMessageType.Close) return (int?)_socket.CloseStatus ?? NoCloseCode;
                length += part.Count;
                if (!part.EndOfMessage) continue;
                listener.Received(buffer.AsSpan(0, length));
                length = 0;
            }
            return (int)WebSocketCloseStatus.MessageTooBig;
        }

        private void WakeWriter()
        {
            lock (_lock)
            {
                _isWriterDue = true;
                Monitor.Pulse(_lock);
            }
        }

        private void Write()
        {
            try
            {
                for (var isClosing = false; !isClosing;)
                {
                    lock (_lock)
                    {
                        while (!_isWriterDue) Monitor.Wait(_lock);
                        (_unsent, _sending, isClosing, _isWriterDue) = (_sending, _unsent, _isClosing, false);
                    }
                    if (_ended.IsCancellationRequested) return;
                    while (_sending.TryTake(out var message, out var isText))
                    {
                        _socket.SendAsync(message, isText ? WebSocketMessageType.Text : WebSocketMessageType.Binary, true, CancellationToken.None).Wait();
                    }
                }
                _socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", CancellationToken.None).Wait();
            }
            catch (Exception)
            {
                // The reader reports the end, since the server's close code may still be on its way.
            }
        }
    }
}
