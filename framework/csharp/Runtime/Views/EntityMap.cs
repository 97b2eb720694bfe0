using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Reynard
{
    /// <summary>A map of a view, whose items are updated in place. Its events come once a whole update has been applied.</summary>
    public sealed class EntityMap : IReadOnlyCollection<Entity>
    {
        private readonly Dictionary<string, Entity> _byKey = new();
        private readonly List<Entity> _all = new(), _gone = new();
        private readonly Listeners<Entity> _added, _changed, _removed;
        private Value _snapshot;

        internal EntityMap(Action<Exception> log) => (_added, _changed, _removed) = (new(log), new(log), new(log));

        /// <summary>A new listener is called at once for each entity that is there.</summary>
        public event Action<Entity> Added
        {
            add
            {
                _added.Add(value);
                foreach (var entity in _all.Where(each => !each.IsNew).ToArray()) _added.Notify(value, entity);
            }
            remove => _added.Remove(value);
        }

        public event Action<Entity> Changed { add => _changed.Add(value); remove => _changed.Remove(value); }

        /// <summary>With the entity as it last was.</summary>
        public event Action<Entity> Removed { add => _removed.Add(value); remove => _removed.Remove(value); }

        public int Count => _all.Count;

        public Entity? Find(string key) => _byKey.TryGetValue(key, out var entity) ? entity : null;

        /// <summary>It is a struct, so that <c>foreach</c> allocates nothing.</summary>
        public List<Entity>.Enumerator GetEnumerator() => _all.GetEnumerator();

        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal Value ToValue()
        {
            if (_snapshot.IsNull) _snapshot = new Value(new ValueMap(_all.Select(entity => (entity.Key, entity.ToValue()))));
            return _snapshot;
        }

        /// <summary>Those that are not put back will go at <see cref="Commit"/>.</summary>
        internal void MarkAllLeaving()
        {
            foreach (var entity in _all) entity.IsLeaving = true;
        }

        internal Entity Put(string key, string[] fields)
        {
            if (!_byKey.TryGetValue(key, out var entity)) _all.Add(_byKey[key] = entity = new Entity(key) { IsNew = true });
            entity.IsLeaving = false;
            entity.SetFields(fields);
            return entity;
        }

        /// <summary>For a map that has come as JSON.</summary>
        internal void Assign(Value items)
        {
            MarkAllLeaving();
            foreach (var key in items.Keys)
            {
                var entity = Put(key, items[key].Keys.ToArray());
                for (var at = 0; at < entity.Fields.Length; at++) entity.Set(at, items[key][entity.Fields[at]]);
            }
            Commit();
        }

        internal void Commit()
        {
            var kept = 0;
            for (var at = 0; at < _all.Count; at++)
            {
                var entity = _all[at];
                if (entity.IsNew || entity.HasChanged || entity.IsLeaving) _snapshot = Value.Null;
                if (!entity.IsLeaving) _all[kept++] = entity;
                else if (_byKey.Remove(entity.Key)) _gone.Add(entity);
            }
            _all.RemoveRange(kept, _all.Count - kept);
        }

        internal void Announce()
        {
            foreach (var entity in _gone) _removed.Emit(entity);
            _gone.Clear();
            foreach (var entity in _all)
            {
                var listeners = entity.IsNew ? _added : entity.HasChanged ? _changed : null;
                entity.IsNew = entity.HasChanged = false;
                listeners?.Emit(entity);
            }
        }
    }
}
