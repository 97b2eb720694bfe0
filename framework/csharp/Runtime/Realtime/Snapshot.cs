using System.Collections.Generic;

namespace Reynard
{
    /// <summary>A copy of some maps of entities at one moment. It is filled again and again, and keeps its memory.</summary>
    internal sealed class Snapshot
    {
        private readonly List<(Dictionary<string, (string[] Fields, int Start)> Entities, List<Value> Values)> _maps = new();

        public double Time { get; set; }

        /// <summary>When the changes since the snapshot before began.</summary>
        public double MovesFrom { get; set; }

        public static Value Blend(Value from, Value to, double share) =>
            from.Kind == ValueKind.Number && to.Kind == ValueKind.Number ? (double)from + (((double)to - (double)from) * share) : from;

        public void Copy(int map, EntityMap source)
        {
            while (_maps.Count <= map) _maps.Add((new(), new()));
            var (entities, values) = _maps[map];
            entities.Clear();
            values.Clear();
            foreach (var entity in source)
            {
                entities[entity.Key] = (entity.Fields, values.Count);
                foreach (var value in entity.Values) values.Add(value);
            }
        }

        /// <summary>Fills <paramref name="shown"/> with these entities, that share of the way to the later ones.</summary>
        public void Show(int map, Snapshot later, double share, EntityMap shown)
        {
            var ((entities, values), (targets, targetValues)) = (_maps[map], later._maps[map]);
            shown.MarkAllLeaving();
            foreach (var item in entities)
            {
                var (fields, start) = item.Value;
                var entity = shown.Put(item.Key, fields);
                var hasTarget = targets.TryGetValue(item.Key, out var target);
                for (var at = 0; at < fields.Length; at++)
                {
                    var moves = hasTarget && at < target.Fields.Length && target.Fields[at] == fields[at];
                    entity.Set(at, moves ? Blend(values[start + at], targetValues[target.Start + at], share) : values[start + at]);
                }
            }
            shown.Commit();
        }
    }
}
