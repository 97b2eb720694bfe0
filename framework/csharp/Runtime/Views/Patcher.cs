using System;
using System.Collections.Generic;

namespace Reynard
{
    /// <summary>Makes a new view, which shares its untouched parts with the old.</summary>
    internal sealed class Patcher
    {
        // The lists and maps that this patcher has made, and so may change.
        private readonly HashSet<object> _copies = new();

        public Patcher(Value view) => View = view;

        public Value View { get; private set; }

        public static Value Apply(Value view, Value operations)
        {
            var patcher = new Patcher(view);
            foreach (var each in operations.Items) patcher.Apply(each["op"].Text, JsonPointer.Split(each["path"].Text), each["value"]);
            return patcher.View;
        }

        public static Value Operation(string op, string path, Value value) =>
            op == "remove" ? Value.Map(("op", op), ("path", path)) : Value.Map(("op", op), ("path", path), ("value", value));

        public void Apply(string op, string[] steps, Value value) => View = steps.Length == 0 ? value : Edit(View, op, steps, 0, value);

        private Value Edit(Value parent, string op, string[] steps, int depth, Value value)
        {
            var (step, isLast) = (steps[depth], depth == steps.Length - 1);
            var (isAdding, isRemoving) = (isLast && op == "add", isLast && op == "remove");
            if (parent.AsList is { } list)
            {
                if (!_copies.Contains(list)) _copies.Add(list = new List<Value>(list));
                var at = step == "-" ? list.Count : JsonPointer.IndexOf(step);
                if (isAdding) list.Insert(at, value);
                else if (isRemoving) list.RemoveAt(at);
                else list[at] = isLast ? value : Edit(list[at], op, steps, depth + 1, value);
                return new Value(list);
            }
            if (parent.AsMap is not { } map || !(isAdding || parent.Has(step))) throw new FormatException($"Cannot {op} at \"/{string.Join("/", steps)}\".");
            if (!_copies.Contains(map)) _copies.Add(map = map.Copy());
            if (isRemoving) map.Remove(step);
            else map.Set(step, isLast ? value : Edit(parent[step], op, steps, depth + 1, value));
            return new Value(map);
        }
    }
}
