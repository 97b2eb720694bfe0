using System;
using System.Buffers.Binary;

namespace Reynard
{
    /// <summary>Reads the parts of a compact update.</summary>
    internal ref struct ByteReader
    {
        private ReadOnlySpan<byte> _rest;

        public ByteReader(ReadOnlySpan<byte> bytes) => _rest = bytes;

        public readonly bool IsAtEnd => _rest.IsEmpty;

        /// <summary>0, 1, 2 and 3 spell 0, -1, 1 and -2.</summary>
        public static long ToSigned(long number) => (number >> 1) ^ -(number & 1);

        public long Number()
        {
            long sum = 0;
            for (var shift = 0; shift < 63; shift += 7)
            {
                var part = Take(1).At(0);
                sum |= (long)(part & 127) << shift;
                if (part < 128) return sum;
            }
            throw new FormatException("A number is too long.");
        }

        public double Float() => BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64BigEndian(Take(8)));

        public ReadOnlySpan<byte> Take(long length)
        {
            var taken = _rest[..checked((int)length)];
            _rest = _rest[taken.Length..];
            return taken;
        }

        /// <summary>A number, and then that many bytes.</summary>
        public ReadOnlySpan<byte> Block() => Take(Number());
    }
}
