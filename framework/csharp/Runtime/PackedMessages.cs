using System;
using System.Buffers.Binary;
using System.Linq;

namespace Reynard
{
    /// <summary>Messages and commands of a few numbers, in the binary layouts that a room has declared.</summary>
    internal static class PackedMessages
    {
        public const byte Mark = 0xC1;
        private const int Header = 4;

        public static (string Name, Value Data, Room Room) Unpack(ReadOnlySpan<byte> bytes, Room[] rooms)
        {
            var (type, tag) = ((int)bytes.At(1), BinaryPrimitives.ReadUInt16BigEndian(bytes[2..]));
            var room = rooms.First(each => TagOf(each) == tag);
            var layout = room.Layouts.Items.First(each => each["type"] == type);
            var (data, at) = (new ValueMap(), Header);
            foreach (var field in layout["fields"].Items)
            {
                data.Set(field[0].Text, Read(bytes[at..], field[1].Text));
                at += SizeOf(field[1].Text);
            }
            return (layout["name"].Text, new Value(data), room);
        }

        /// <summary>Gives null if it must go in the ordinary form, where the server will say what is wrong with it.</summary>
        public static byte[]? Pack(Room room, Room[] rooms, string command, Value data)
        {
            var layout = room.Layouts.Items.FirstOrDefault(each => each["name"] == command);
            if (layout.IsNull || data.Count != layout["fields"].Count || rooms.Count(each => TagOf(each) == TagOf(room)) > 1) return null;
            var (bytes, at) = (new byte[Header + layout["fields"].Items.Sum(field => SizeOf(field[1].Text))], Header);
            (bytes[0], bytes[1]) = (Mark, (byte)(int)layout["type"]);
            BinaryPrimitives.WriteUInt16BigEndian(bytes.AsSpan(2), TagOf(room));
            foreach (var field in layout["fields"].Items)
            {
                var (value, kind, size) = (data[field[0].Text], field[1].Text, SizeOf(field[1].Text));
                if (value.Kind != ValueKind.Number) return null;
                var bits = kind == "float" ? BitConverter.SingleToInt32Bits((float)value) : (int)(double)value;
                for (var left = size; left > 0; left--) bytes[at++] = (byte)(bits >> (8 * (left - 1)));
                var kept = Read(bytes.AsSpan(at - size), kind);
                if (kind == "float" ? !double.IsFinite(kept) : kept != (double)value) return null;
            }
            return bytes;
        }

        private static ushort TagOf(Room room) => (ushort)(room.Id % 65536);

        private static int SizeOf(string kind) => kind switch { "byte" => 1, "short" => 2, _ => 4 };

        private static double Read(ReadOnlySpan<byte> bytes, string kind) => kind switch
        {
            "byte" => bytes.At(0),
            "short" => BinaryPrimitives.ReadInt16BigEndian(bytes),
            "int" => BinaryPrimitives.ReadInt32BigEndian(bytes),
            _ => (double)BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32BigEndian(bytes)),
        };
    }
}
