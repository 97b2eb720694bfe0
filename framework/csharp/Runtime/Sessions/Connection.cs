using System;
using System.Threading.Tasks;

namespace Reynard
{
    /// <summary>Brings what one transport hears to the game's thread, and notices its silence. Once it has ended, it delivers nothing.</summary>
    internal sealed class Connection : ITransportListener
    {
        private readonly Session _session;
        private readonly GameThread _thread;
        private readonly ConnectOptions _options;
        private readonly ITransport _transport;
        private readonly Action _wake;

        // The lock guards the four fields below it, which the transport's threads write.
        private readonly object _lock = new();
        private MessageBuffer _arrived = new();
        private bool _hasOpened;
        private int? _closeCode;
        private Exception? _cause;

        private MessageBuffer _reading = new();
        private bool _hasEnded;
        private double _beatInterval, _nextBeat = double.PositiveInfinity;
        private int _quietBeats;

        public Connection(Session session, GameThread thread, ConnectOptions options)
        {
            (_session, _thread, _options, _transport) = (session, thread, options, options.Transport());
            _wake = thread.Waker(Deliver);
        }

        public bool IsOpen { get; private set; }

        public bool FellSilent { get; private set; }

        public void Open(string url) => _transport.Open(new Uri(url), this);

        public void Send(ReadOnlySpan<byte> message, bool isText) => _transport.Send(message, isText);

        public void Opened()
        {
            lock (_lock) _hasOpened = true;
            _wake();
        }

        public void Received(ReadOnlySpan<byte> message)
        {
            lock (_lock)
            {
                // While the game is paused, nothing is read. What does not fit comes again with the resume.
                if (_closeCode == null && !_arrived.TryAdd(message)) _closeCode = 1006;
            }
            _wake();
        }

        public void Closed(int code, Exception? cause = null)
        {
            lock (_lock) (_closeCode, _cause) = (_closeCode ?? code, _cause ?? cause);
            _wake();
        }

        public void Watch(double interval) => (_beatInterval, _nextBeat) = (interval / 2, _options.Clock.Now + (interval / 2));

        /// <summary>Counts beats rather than time, so that a game does not take its own pause for a dead server.</summary>
        public void Tick(double now)
        {
            if (_hasEnded || now < _nextBeat) return;
            _nextBeat = now + _beatInterval;
            if (++_quietBeats == 2) _session.OnQuiet();
            if (_quietBeats == 4) DropAsSilent(RefusalException.Lost("The server has stopped answering."));
        }

        public void Drop(RefusalException reason, bool isFinal = false)
        {
            if (_hasEnded) return;
            Abandon();
            _session.Recover(reason, isFinal);
        }

        public void DropAsSilent(RefusalException reason)
        {
            FellSilent = true;
            Drop(reason);
        }

        public void Abandon()
        {
            (_hasEnded, IsOpen) = (true, false);
            _transport.Abort();
        }

        public Task CloseAsync()
        {
            if (_hasEnded) return Task.CompletedTask;
            (_hasEnded, IsOpen) = (true, false);
            return _transport.CloseAsync();
        }

        private void Deliver()
        {
            // Code after an await may run the game's loop itself, as a modal dialog does. Older messages are then still here.
            HandleAll();
            if (_hasEnded) return;
            bool hasOpened;
            int? closeCode;
            Exception? cause;
            lock (_lock) (_arrived, _reading, hasOpened, closeCode, cause) = (_reading, _arrived, _hasOpened, _closeCode, _cause);
            if (hasOpened && !IsOpen)
            {
                IsOpen = true;
                Watch(_options.HeartbeatInterval);
                _session.OnOpen();
            }
            HandleAll();
            if (closeCode == 1012) Drop(new RefusalException(RefusalCodes.ServerStopped, "The server has stopped."));
            else if (closeCode == 1009) Drop(RefusalException.Lost("A message was too large."), isFinal: true);
            else if (closeCode != null) Drop(RefusalException.Lost(cause: cause), isFinal: closeCode is 1002 or 1007);
        }

        private void HandleAll()
        {
            while (!_hasEnded && _reading.TryTake(out var message, out _))
            {
                Handle(message);
                _thread.RunDeferred();
            }
        }

        private void Handle(ReadOnlySpan<byte> message)
        {
            (_quietBeats, _thread.IsInMessage) = (0, true);
            try
            {
                _session.OnMessage(message);
            }
            catch (Exception error)
            {
                _options.Log(error);
                Drop(RefusalException.Lost("The server sent something that is not a Reynard message.", error), isFinal: true);
            }
            finally
            {
                _thread.IsInMessage = false;
            }
        }
    }
}
