using System.Collections.Generic;
using System.Linq;

namespace Reynard
{
    /// <summary>Keeps the order of its keys, which a Dictionary does not promise.</summary>
    internal sealed class ValueMap
    {
        public ValueMap() { }

        public ValueMap(IEnumerable<(string Key, Value Value)> entries)
        {
            foreach (var (key, value) in entries) Set(key, value);
        }

        public List<string> Keys { get; } = new();

        public Dictionary<string, Value> Values { get; } = new();

        public void Set(string key, Value value)
        {
            if (Values.TryAdd(key, value)) Keys.Add(key);
            else Values[key] = value;
        }

        public void Remove(string key)
        {
            if (Values.Remove(key)) Keys.Remove(key);
        }

        public ValueMap Copy() => new(Keys.Select(key => (key, Values[key])));
    }
}
