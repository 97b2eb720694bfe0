using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Reynard
{
    public enum ValueKind
    {
        Null,
        Bool,
        Number,
        Text,
        List,
        Map,
    }

    /// <summary>A JSON value, which never changes. Read it with a cast, as in <c>(int)view["score"]</c>.</summary>
    public readonly struct Value : IEquatable<Value>
    {
        internal const long LargestInteger = 9007199254740992;

        // They stand in _content, so that numbers and booleans need no box.
        private static readonly object BoolMark = new(), NumberMark = new();

        private readonly object? _content;
        private readonly double _number;

        internal Value(object? content, double number = 0) => (_content, _number) = (content, number);

        public static Value Null => default;

        public ValueKind Kind => _content switch
        {
            null => ValueKind.Null,
            _ when _content == NumberMark => ValueKind.Number,
            string => ValueKind.Text,
            ValueMap => ValueKind.Map,
            List<Value> => ValueKind.List,
            _ => ValueKind.Bool,
        };

        public bool IsNull => _content == null;

        public string Text => _content as string ?? throw Misfit("text");

        /// <summary>Of a list or a map, and otherwise 0.</summary>
        public int Count => AsList?.Count ?? AsMap?.Keys.Count ?? 0;

        /// <summary>Of a map, in order.</summary>
        public IReadOnlyList<string> Keys => AsMap?.Keys ?? (IReadOnlyList<string>)Array.Empty<string>();

        /// <summary>Of a list.</summary>
        public IReadOnlyList<Value> Items => AsList ?? (IReadOnlyList<Value>)Array.Empty<Value>();

        internal List<Value>? AsList => _content as List<Value>;

        internal ValueMap? AsMap => _content as ValueMap;

        /// <summary>A part that is missing is null.</summary>
        public Value this[string key] => AsMap is { } map && map.Values.TryGetValue(key, out var value) ? value : Null;

        public Value this[int index] => AsList is { } list && index >= 0 && index < list.Count ? list[index] : Null;

        public static implicit operator Value(bool value) => new(BoolMark, value ? 1 : 0);

        public static implicit operator Value(double value) => new(NumberMark, value);

        /// <exception cref="OverflowException">It is past 2^53, where JSON's numbers would round it.</exception>
        public static implicit operator Value(long value) => value is >= -LargestInteger and <= LargestInteger
            ? new(NumberMark, value)
            : throw new OverflowException($"{value} is past 2^53. Send it as text.");

        // With this, an ulong fits two conversions. So it does not compile, where it would have been rounded as a double.
        public static implicit operator Value(decimal value) => value % 1 == 0 ? (Value)(long)value : new(NumberMark, (double)value);

        public static implicit operator Value(long? value) => value.HasValue ? (Value)value.Value : Null;

        public static implicit operator Value(bool? value) => value.HasValue ? (Value)value.Value : Null;

        public static implicit operator Value(double? value) => value.HasValue ? (Value)value.Value : Null;

        public static implicit operator Value(string? value) => new(value);

        public static explicit operator bool(Value value) => value._content == BoolMark ? value._number != 0 : throw value.Misfit("a boolean");

        public static explicit operator double(Value value) => value._content == NumberMark ? value._number : throw value.Misfit("a number");

        public static explicit operator float(Value value) => (float)(double)value;

        public static explicit operator long(Value value) => checked((long)(double)value);

        public static explicit operator int(Value value) => checked((int)(double)value);

        public static explicit operator bool?(Value value) => value.IsNull ? null : (bool)value;

        public static explicit operator double?(Value value) => value.IsNull ? null : (double)value;

        public static explicit operator float?(Value value) => value.IsNull ? null : (float)value;

        public static explicit operator long?(Value value) => value.IsNull ? null : (long)value;

        public static explicit operator int?(Value value) => value.IsNull ? null : (int)value;

        public static explicit operator string?(Value value) => value.IsNull ? null : value.Text;

        public static bool operator ==(Value left, Value right) => left.Equals(right);

        public static bool operator !=(Value left, Value right) => !left.Equals(right);

        public static Value Map(params (string Key, Value Value)[] entries) => new(new ValueMap(entries));

        public static Value List(params Value[] items) => new(new List<Value>(items));

        public static Value MapOf<T>(IEnumerable<KeyValuePair<string, T>> entries, Func<T, Value> write) =>
            new(new ValueMap(entries.Select(entry => (entry.Key, write(entry.Value)))));

        public static Value ListOf<T>(IEnumerable<T> items, Func<T, Value> write) => new(items.Select(write).ToList());

        /// <exception cref="FormatException">It is not JSON.</exception>
        public static Value Parse(string json) => JsonReader.Read(Encoding.UTF8.GetBytes(json));

        public bool Has(string key) => AsMap?.Values.ContainsKey(key) ?? false;

        /// <summary>The part at a JSON pointer, such as "/scores/0".</summary>
        public Value At(string path) => JsonPointer.Follow(this, JsonPointer.Split(path));

        /// <summary>A copy of this map, with that key set.</summary>
        public Value With(string key, Value value)
        {
            var map = (AsMap ?? throw Misfit("a map")).Copy();
            map.Set(key, value);
            return new Value(map);
        }

        public T[] ToArray<T>(Func<Value, T> read) => Items.Select(read).ToArray();

        public Dictionary<string, T> ToDictionary<T>(Func<Value, T> read)
        {
            var map = this;
            return Keys.ToDictionary(key => key, key => read(map[key]));
        }

        /// <summary>Maps are equal only if their keys are in the same order.</summary>
        public bool Equals(Value other)
        {
            if (_content == other._content) return _number.Equals(other._number);
            if (_content is string text) return text == other._content as string;
            if (Kind != other.Kind || Count != other.Count) return false;
            for (var at = 0; at < Count; at++)
            {
                var isSame = AsList != null ? this[at] == other[at] : Keys[at] == other.Keys[at] && this[Keys[at]] == other[Keys[at]];
                if (!isSame) return false;
            }
            return true;
        }

        public override bool Equals(object? obj) => obj is Value other && Equals(other);

        public override int GetHashCode() => (_content as string)?.GetHashCode() ?? _number.GetHashCode() ^ Count;

        /// <summary>As JSON.</summary>
        public override string ToString() => JsonWriter.Write(this);

        /// <summary>A request's keys, without those that are null.</summary>
        internal static Value Given(params (string Key, Value Value)[] entries) => new(new ValueMap(entries.Where(entry => !entry.Value.IsNull)));

        /// <summary>A copy of this map with the changes. If they are variables, null deletes.</summary>
        internal Value Merge(Value changes, bool areVariables)
        {
            var map = AsMap?.Copy() ?? new ValueMap();
            foreach (var key in changes.Keys)
            {
                if (areVariables && changes[key].IsNull) map.Remove(key);
                else map.Set(key, changes[key]);
            }
            return new Value(map);
        }

        private InvalidCastException Misfit(string wanted) => new($"Expected {wanted}, but the value's kind is {Kind}.");
    }
}
