using System;
using System.Collections.Generic;
using System.Text;

namespace Reynard
{
    /// <summary>Reads one map's part of each compact update, from one whole view until the next.</summary>
    internal sealed class EntityDecoder
    {
        private readonly string _path;
        private readonly string[] _fields;
        private readonly Value _steps;

        // For each field, the last count, to which a difference is added.
        private readonly Dictionary<long, (Entity Entity, (long Count, bool IsOfSteps)[] Counts)> _byId = new();

        public EntityDecoder(Value layout, EntityMap map)
        {
            (_path, _fields, _steps) = (layout["path"].Text, layout["fields"].ToArray(field => field.Text), layout["steps"]);
            (Map, Path) = (map, JsonPointer.Split(_path));
            map.MarkAllLeaving();
        }

        public EntityMap Map { get; }

        public string[] Path { get; }

        /// <summary>If given a list, it adds the changes to that as a patch.</summary>
        public void Read(ref ByteReader reader, List<Value>? operations)
        {
            for (var count = reader.Number(); count > 0; count--)
            {
                if (!_byId.Remove(reader.Number(), out var item)) throw new FormatException("An unknown entity is to be removed.");
                item.Entity.IsLeaving = true;
                operations?.Add(Patcher.Operation("remove", PathOf(item.Entity), Value.Null));
            }
            var records = new ByteReader(reader.Block());
            while (!records.IsAtEnd) ReadRecord(ref records, operations);
            Map.Commit();
        }

        private void ReadRecord(ref ByteReader reader, List<Value>? operations)
        {
            var head = reader.Number();
            var (id, mask) = (head >> _fields.Length, head & ((1L << _fields.Length) - 1));
            if (mask == 0) _byId[id] = (Map.Put(Encoding.UTF8.GetString(reader.Block()), _fields), new (long, bool)[_fields.Length]);
            var (entity, counts) = _byId[id];
            for (var at = 0; at < _fields.Length; at++)
            {
                if (mask != 0 && ((mask >> at) & 1) == 0) continue;
                entity.Set(at, ReadValue(ref reader, ref counts[at], _steps[at], difference: mask == 0 ? 0 : reader.Number()));
                if (mask != 0) operations?.Add(Patcher.Operation("replace", PathOf(entity) + JsonPointer.Step(_fields[at]), entity.Values[at]));
            }
            if (mask == 0) operations?.Add(Patcher.Operation("add", PathOf(entity), entity.ToValue()));
        }

        private static Value ReadValue(ref ByteReader reader, ref (long Count, bool IsOfSteps) last, Value step, long difference)
        {
            last.Count += ByteReader.ToSigned(difference);
            if (difference == 0)
            {
                var head = reader.Number();
                if (head % 4 == 2) return reader.Float();
                if (head % 4 == 3) return JsonReader.Read(reader.Take(head / 4));
                last = (ByteReader.ToSigned(head / 4), head % 4 == 1);
            }
            return last.IsOfSteps ? last.Count * (double)step[0] / (double)step[1] : last.Count;
        }

        private string PathOf(Entity entity) => _path + JsonPointer.Step(entity.Key);
    }
}
