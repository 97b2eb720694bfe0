using System;
using System.Runtime.InteropServices;

namespace Reynard
{
    internal static class Spans
    {
        /// <summary>In place of the indexer, whose signature in Debian's Mono is not that of .NET Standard.</summary>
        public static byte At(this ReadOnlySpan<byte> bytes, int index) => MemoryMarshal.Read<byte>(bytes[index..]);
    }
}
