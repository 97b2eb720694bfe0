using System;
using System.Buffers.Binary;

namespace Reynard
{
    /// <summary>Messages end to end in one array, which is used again and again.</summary>
    internal sealed class MessageBuffer
    {
        public const int MaxBytes = 64 << 20;
        private const int Header = 5;

        private byte[] _bytes = new byte[16384];
        private int _read, _written;

        /// <summary>Gives false if it is full.</summary>
        public bool TryAdd(ReadOnlySpan<byte> message, bool isText = false)
        {
            var end = _written + Header + message.Length;
            if (end > MaxBytes) return false;
            if (end > _bytes.Length) Array.Resize(ref _bytes, Math.Min(2 * end, MaxBytes));
            BinaryPrimitives.WriteInt32BigEndian(_bytes.AsSpan(_written), message.Length);
            _bytes[_written + 4] = isText ? (byte)1 : (byte)0;
            message.CopyTo(_bytes.AsSpan(_written + Header));
            _written = end;
            return true;
        }

        /// <summary>The message is valid until the next <see cref="TryAdd"/>.</summary>
        public bool TryTake(out ArraySegment<byte> message, out bool isText)
        {
            if (_read == _written)
            {
                (_read, _written, message, isText) = (0, 0, default, false);
                return false;
            }
            message = new ArraySegment<byte>(_bytes, _read + Header, BinaryPrimitives.ReadInt32BigEndian(_bytes.AsSpan(_read)));
            isText = _bytes[_read + 4] == 1;
            _read += Header + message.Count;
            return true;
        }
    }
}
