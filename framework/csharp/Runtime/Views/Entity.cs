using System;

namespace Reynard
{
    /// <summary>An item of an <see cref="EntityMap"/>. It is the same object for as long as it stays in the view.</summary>
    public class Entity
    {
        private Value _snapshot;

        internal Entity(string key) => Key = key;

        public string Key { get; private protected set; }

        /// <summary>Free for the game's use, such as for the sprite that shows this entity.</summary>
        public object? Tag { get; set; }

        internal string[] Fields { get; private set; } = Array.Empty<string>();

        internal Value[] Values { get; private set; } = Array.Empty<Value>();

        internal bool IsNew { get; set; }

        internal bool HasChanged { get; set; }

        internal bool IsLeaving { get; set; }

        /// <summary>A field that is missing is null.</summary>
        public Value this[string field] => IndexOf(field) is var at and >= 0 ? Values[at] : Value.Null;

        /// <summary>Its fields as they are now, in a map that will not change.</summary>
        public Value ToValue()
        {
            if (!_snapshot.IsNull) return _snapshot;
            var map = new ValueMap();
            for (var at = 0; at < Fields.Length; at++) map.Set(Fields[at], Values[at]);
            return _snapshot = new Value(map);
        }

        public override string ToString() => $"{Key}: {ToValue()}";

        internal int IndexOf(string field)
        {
            for (var at = 0; at < Fields.Length; at++)
            {
                if (Fields[at] == field) return at;
            }
            return -1;
        }

        internal void SetFields(string[] fields)
        {
            if (fields == Fields) return;
            var isSame = fields.Length == Fields.Length;
            for (var at = 0; isSame && at < fields.Length; at++) isSame = fields[at] == Fields[at];
            if (!isSame) (Values, HasChanged, _snapshot) = (new Value[fields.Length], true, Value.Null);
            Fields = fields;
        }

        internal void Set(int at, Value value)
        {
            if (Values[at] != value) (Values[at], HasChanged, _snapshot) = (value, true, Value.Null);
        }
    }
}
