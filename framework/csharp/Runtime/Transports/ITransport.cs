using System;
using System.Threading.Tasks;

namespace Reynard
{
    /// <summary>One WebSocket. It carries whole messages, and knows nothing of their meaning. It is called on the game's thread.</summary>
    public interface ITransport
    {
        /// <summary>Begins to connect, and returns at once.</summary>
        void Open(Uri url, ITransportListener listener);

        /// <summary>Sends a copy of the bytes. It does not wait, and does not throw if the connection has ended.</summary>
        void Send(ReadOnlySpan<byte> message, bool isText);

        /// <summary>Closes with 1000 after what has been sent, which tells the server that the user has left.</summary>
        Task CloseAsync();

        /// <summary>Ends at once, without a close frame or with the code 4000, so that the server keeps the user's seats.</summary>
        void Abort();
    }

    /// <summary>A transport may call it on any thread.</summary>
    public interface ITransportListener
    {
        void Opened();

        /// <summary>Takes a copy of a binary message, or of a text message in UTF-8.</summary>
        void Received(ReadOnlySpan<byte> message);

        /// <summary>With the server's close code, or 1006 if there is none, as after a failure to connect.</summary>
        void Closed(int code, Exception? cause = null);
    }
}
