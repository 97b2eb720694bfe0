using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    internal interface ISessionOwner
    {
        /// <summary>In seconds, the longest that one of the rooms keeps a seat.</summary>
        double LongestWait { get; }

        /// <summary>With the answer to the resume, or null.</summary>
        void OnLive(Value resumed);

        void OnAway();

        void OnMessage(Value message);

        void OnBinary(ReadOnlySpan<byte> message);

        void OnError(RefusalException refusal);

        void OnEnd(RefusalException? reason);
    }

    /// <summary>Numbers requests, counts messages, and replaces a connection that has dropped. It knows nothing of rooms.</summary>
    internal sealed class Session
    {
        private const int MaxHops = 4, LoginRestarts = 4;

        // In seconds. Of a longer gap between ticks, the rest is a pause of the game.
        private const double LongestTick = 1;

        private readonly string _firstUrl;
        private readonly ConnectOptions _options;
        private readonly GameThread _thread;
        private readonly ISessionOwner _owner;
        private readonly Outbox _outbox;
        private Connection _connection = null!;
        private IDisposable? _ticking;
        private (double At, Action Action)? _timer;
        private double _tickedAt, _paused;
        private Phase _phase;
        private string _url;
        private string? _token, _ending;
        private long? _seen;
        private long _lastId;
        private Value _cluster;

        // For the node at its Url. It IsLive if it came on a live connection, with no message missed.
        private (string Url, string Token, bool IsLive)? _ticket;
        private Search? _search;
        private int _hops, _loginRestarts;
        private RefusalException? _farewell;

        public Session(string url, ConnectOptions options, GameThread thread, ISessionOwner owner)
        {
            (_firstUrl, _url, _options, _thread, _owner) = (url, url, options, thread, owner);
            _outbox = new Outbox(options.MaxQueuedRequests);
        }

        private enum Phase
        {
            Opening,
            Live,
            Moving,
            Away,
            Ended,
        }

        public bool HasUnanswered => _outbox.HasUnanswered;

        private bool CanWrite => _phase == Phase.Live && _connection.IsOpen;

        private (string Url, string Token, bool IsLive)? TicketHere => _ticket?.Url == _url ? _ticket : null;

        public void Start()
        {
            _tickedAt = _options.Clock.Now;
            Dial(_url);
            _ticking = _options.Clock.Repeat(_thread.Waker(Tick));
        }

        /// <summary><paramref name="onOk"/> runs even if the caller has stopped waiting.</summary>
        public Task<Value> AskAsync(Value message, Action<Value>? onOk, CancellationToken cancellation)
        {
            _thread.Check();
            if (cancellation.IsCancellationRequested) return Task.FromCanceled<Value>(cancellation);
            var request = new Request(message.With("id", ++_lastId));
            var answer = new TaskCompletionSource<Value>();
            try
            {
                Submit(request, null);
            }
            catch (RefusalException refusal)
            {
                return Task.FromException<Value>(refusal);
            }
            var registration = !cancellation.CanBeCanceled ? default : cancellation.Register(_thread.Waker(() =>
            {
                _outbox.Withdraw(request);
                answer.TrySetCanceled(cancellation);
            }));
            request.Accept = ok =>
            {
                registration.Dispose();
                _thread.Defer(() => answer.TrySetResult(ok));
                onOk?.Invoke(ok);
            };
            request.Reject = refusal =>
            {
                registration.Dispose();
                _thread.Defer(() => answer.TrySetException(refusal));
            };
            // Cancelling takes effect on the game's thread, by when the connection may be back.
            request.Cancellation = cancellation;
            return answer.Task;
        }

        public void Tell(Value message, byte[]? packed = null)
        {
            _thread.Check();
            try
            {
                Submit(new Request(message), packed);
            }
            catch (RefusalException refusal)
            {
                _owner.OnError(refusal);
            }
        }

        /// <summary>For a request that is of use only on this connection.</summary>
        public void TellNow(ReadOnlySpan<byte> json)
        {
            if (CanWrite) _connection.Send(json, isText: true);
        }

        public Task CloseAsync()
        {
            var closing = _connection.CloseAsync();
            End(null);
            _thread.RunDeferredSoon();
            return closing;
        }

        public void OnOpen()
        {
            if (_token == null)
            {
                _outbox.Rewind(0, withFollowers: true);
                GoLive(Value.Null);
                return;
            }
            var (token, seen) = TicketHere is { } ticket ? (ticket.Token, ticket.IsLive ? 0 : (long?)null) : (_token, _seen);
            var resume = Value.Map(("id", 0), ("op", "resume"), ("data", Value.Given(("resumeToken", token), ("seen", seen))));
            _connection.Send(new Request(resume).Frame, isText: true);
        }

        public void OnQuiet()
        {
            if (CanWrite) Submit(new Request(Value.Map(("id", ++_lastId), ("op", "ping"))), null);
        }

        public void OnMessage(ReadOnlySpan<byte> bytes)
        {
            var message = bytes.At(0) == '{' ? JsonReader.Read(bytes) : Value.Null;
            var (name, data) = ((string?)message["event"], message["data"]);
            if (name == "transfer")
            {
                Follow(data["url"].Text, (string?)data["ticket"]);
                return;
            }
            if (_phase == Phase.Live) _seen++;
            if (name is "loggedOut" or "disconnected") _token = null;
            if (name == "disconnected") _farewell = RefusalException.From(data);
            if (name == "cluster") NoteCluster(data);
            if (message.IsNull) _owner.OnBinary(bytes);
            else if (!message.Has("re")) _owner.OnMessage(message);
            else Answered((long?)message["re"], message["ok"], message["error"].IsNull ? null : RefusalException.From(message["error"]));
        }

        public void Recover(RefusalException reason, bool isFinal)
        {
            (_timer, _hops) = (null, 0);
            if (_phase == Phase.Opening) End(FailureToConnect(reason.InnerException));
            else if (_phase == Phase.Moving && _token == null && _farewell == null) RestartLogin();
            else if (isFinal || _token == null || !_options.Reconnect) End(_farewell ?? reason);
            else TryElsewhere(_search ?? StartSearch());
        }

        private RefusalException FailureToConnect(Exception? cause) =>
            new(RefusalCodes.ConnectionFailed, $"Could not connect to {_firstUrl}. {cause?.GetBaseException().Message}".TrimEnd(), cause);

        private void Submit(Request request, byte[]? packed)
        {
            if (_ending != null) throw new RefusalException(RefusalCodes.ConnectionClosed, _ending);
            if (CanWrite) Write(request, packed);
            else _outbox.Enqueue(request);
        }

        private void Write(Request request, byte[]? packed)
        {
            if (request.Cancellation.IsCancellationRequested) return;
            _outbox.NoteWritten(request);
            _connection.Send(packed ?? request.Frame, isText: packed == null);
        }

        private void Dial(string url)
        {
            // A ticket works only once, so a handover is not hurried.
            var timeout = Math.Min(_phase == Phase.Moving || _search == null ? double.PositiveInfinity : _search.Timeout, _options.ConnectTimeout);
            var connection = _connection = new Connection(this, _thread, _options);
            _url = url;
            After(timeout, () => connection.DropAsSilent(RefusalException.Lost()));
            connection.Open(url);
        }

        private void After(double seconds, Action action) => _timer = (RunningTime() + seconds, action);

        // It leaves out the game's pauses. No timeout runs out while a scene loads, or a phone sleeps, with the answer unread.
        private double RunningTime()
        {
            var now = _options.Clock.Now;
            (_paused, _tickedAt) = (_paused + Math.Max(now - _tickedAt - LongestTick, 0), now);
            return now - _paused;
        }

        private void Tick()
        {
            var now = RunningTime();
            _connection.Tick(_options.Clock.Now);
            if (_timer is not { } timer || now < timer.At) return;
            _timer = null;
            timer.Action();
        }

        private void GoLive(Value resumed)
        {
            (_timer, _phase, _search) = (null, Phase.Live, null);
            foreach (var request in _outbox.TakeQueued()) Write(request, null);
            _owner.OnLive(resumed);
        }

        private void NoteCluster(Value cluster)
        {
            _cluster = cluster;
            // A frozen node is then given up before its rooms have been adopted.
            if (!cluster.IsNull) _connection.Watch(Math.Min(0.4 * (double)cluster["lease"], _options.HeartbeatInterval));
        }

        private void Answered(long? id, Value ok, RefusalException? refusal)
        {
            if (_phase != Phase.Live)
            {
                if (refusal == null) Resumed(ok);
                else ResumeRefused(refusal);
            }
            else if (id == null)
            {
                if (refusal != null) _owner.OnError(refusal);
            }
            else if (_outbox.TakeAnswered(id.Value) is { } request)
            {
                if (request.IsLogin) _hops = _loginRestarts = 0;
                if (request.IsLogin && refusal == null)
                {
                    (_token, _seen) = ((string?)ok["resumeToken"], 1);
                    NoteCluster(ok["cluster"]);
                }
                if (refusal == null) request.Accept?.Invoke(ok);
                else request.Reject?.Invoke(refusal);
            }
        }

        private void Follow(string url, string? ticket)
        {
            var isLive = _phase == Phase.Live;
            _connection.Abandon();
            // The count was the old node's.
            if (ticket != null && ticket != _ticket?.Token) (_ticket, _seen) = ((url, ticket, isLive), null);
            _url = url;
            if (isLive) _phase = Phase.Moving;
            if (isLive && _token != null) StartSearch();
            if (++_hops > MaxHops || _search?.Failed.Contains(url) == true) Recover(RefusalException.Lost(), isFinal: false);
            else Dial(url);
        }

        private void ResumeRefused(RefusalException refusal)
        {
            if (refusal.Code == RefusalCodes.Unavailable && _search != null) _search.IsAdopting = true;
            // The old token has the last word.
            var mayAskAgain = refusal.Code == RefusalCodes.NoSession && TicketHere?.IsLive == true;
            if (mayAskAgain) _ticket = null;
            var isPassing = refusal.Code is RefusalCodes.Busy or RefusalCodes.InternalError or RefusalCodes.StoreUnavailable or RefusalCodes.Unavailable;
            _connection.Drop(refusal, isFinal: !mayAskAgain && !isPassing);
        }

        private void Resumed(Value answer)
        {
            var (lastRequest, isReset, byTicket) = ((long)answer["lastRequest"], (bool)answer["reset"], TicketHere != null);
            (_token, _ticket, _hops) = (answer["resumeToken"].Text, null, 0);
            _seen = isReset || byTicket || _seen == null ? 1 : _seen + 1;
            _lastId = Math.Max(_lastId, lastRequest);
            NoteCluster(answer["cluster"]);
            if (isReset) _outbox.FailWritten(RefusalCodes.OutcomeUnknown, "The answer was lost. The request may have taken effect.");
            // Only a move that a request caused says exactly where the old node stopped.
            _outbox.Rewind(lastRequest, withFollowers: byTicket && _outbox.IsUnanswered(lastRequest));
            GoLive(answer);
        }

        private Search StartSearch()
        {
            var urls = _cluster["urls"].Items.Select(url => url.Text).Prepend(_url).Append(_firstUrl);
            return _search = new Search(urls, (double?)_cluster["lease"] ?? double.PositiveInfinity, RunningTime);
        }

        private void TryElsewhere(Search search)
        {
            search.Failed.Add(_url);
            if (_connection.FellSilent) search.NoteSilence(_url);
            if (search.NextUrl() is { } next)
            {
                Dial(next);
                return;
            }
            var patience = _options.ReconnectTimeout ?? Math.Max(120, _owner.LongestWait);
            if (_phase != Phase.Away)
            {
                search.Deadline = RunningTime() + patience;
            }
            else if (RunningTime() >= search.Deadline)
            {
                End(new RefusalException(RefusalCodes.ReconnectTimeout, $"The server was out of reach for {patience} s."));
                return;
            }
            After(search.StartRound(), () => Dial(search.NextUrl() ?? _firstUrl));
            _phase = Phase.Away;
            _owner.OnAway();
        }

        private void RestartLogin()
        {
            if (_loginRestarts++ < LoginRestarts) After(Search.PauseBefore(_loginRestarts), () => Dial(_firstUrl));
            else End(new RefusalException(RefusalCodes.ConnectionFailed, $"No node took the login. The last tried was {_url}."));
        }

        private void End(RefusalException? reason)
        {
            _ticking?.Dispose();
            (_timer, _phase, _ending) = (null, Phase.Ended, reason?.Message ?? "The client is closed.");
            _outbox.FailAll(RefusalCodes.ConnectionClosed, _ending);
            _owner.OnEnd(reason);
        }
    }
}
