using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Threading;

namespace Reynard
{
    internal sealed class Request
    {
        // The server refuses far less. In far more it cannot find the id, and the request would never be answered.
        private const int MaxDepth = 256;

        public Request(Value message)
        {
            (Id, Op) = ((long?)message["id"], message["op"].Text);
            // Half an emoji, as Substring can leave, becomes U+FFFD here. The server would refuse the whole frame.
            Frame = Encoding.UTF8.GetBytes(JsonWriter.Write(message, MaxDepth));
        }

        public long? Id { get; }

        public string Op { get; }

        public byte[] Frame { get; }

        public bool IsLogin => Op is "login" or "register";

        /// <summary>Its own id, or that of the last request before it.</summary>
        public long Place { get; set; }

        public CancellationToken Cancellation { get; set; }

        public Action<Value>? Accept { get; set; }

        public Action<RefusalException>? Reject { get; set; }
    }

    /// <summary>Keeps requests until they are answered, so that those which a connection has lost can be sent again.</summary>
    internal sealed class Outbox
    {
        private readonly int _limit;

        // Those that the server cannot have taken.
        private readonly List<Request> _queue = new();

        // Those that it may have taken and has not answered, in order.
        private readonly List<Request> _written = new();

        // Those without an id, written behind one of these. If that moves the user, the node drops them.
        private readonly Queue<Request> _followers = new();
        private long _lastWritten;

        public Outbox(int limit) => _limit = limit;

        public bool HasUnanswered => _written.Count > 0;

        public void Enqueue(Request request)
        {
            if (_queue.Count >= _limit) throw new RefusalException(RefusalCodes.Busy, "Too many requests are waiting for the connection.");
            _queue.Add(request);
        }

        public void Withdraw(Request request) => _queue.Remove(request);

        public Request[] TakeQueued()
        {
            var queued = _queue.ToArray();
            _queue.Clear();
            return queued;
        }

        public void NoteWritten(Request request)
        {
            request.Place = _lastWritten = request.Id ?? _lastWritten;
            if (request.Id != null) _written.Add(request);
            else if (HasUnanswered) _followers.Enqueue(request);
            if (_followers.Count > _limit) _followers.Dequeue();
        }

        public bool IsUnanswered(long id) => _written.Exists(each => each.Id == id);

        public Request? TakeAnswered(long id)
        {
            var request = _written.Find(each => each.Id == id);
            _written.Remove(request);
            while (_followers.Count > 0 && (!HasUnanswered || _followers.Peek().Place < _written[0].Place)) _followers.Dequeue();
            return request;
        }

        /// <summary>Queues again, in their first order, the requests that came after that id.</summary>
        public void Rewind(long lastTaken, bool withFollowers)
        {
            var followers = _followers.Where(each => withFollowers && each.Place >= lastTaken);
            _queue.InsertRange(0, _written.Where(each => each.Place > lastTaken).Concat(followers).OrderBy(each => each.Place));
            _written.RemoveAll(each => each.Place > lastTaken);
            _followers.Clear();
            _lastWritten = lastTaken;
        }

        public void FailWritten(string code, string message)
        {
            foreach (var request in _written) request.Reject?.Invoke(new RefusalException(code, message));
            _written.Clear();
        }

        public void FailAll(string code, string message)
        {
            _written.AddRange(TakeQueued());
            FailWritten(code, message);
        }
    }
}
