using System;
using System.Collections.Generic;

namespace Reynard
{
    internal readonly struct ViewUpdate
    {
        public ViewUpdate(bool isWhole, bool isCompact) => (IsWhole, IsCompact) = (isWhole, isCompact);

        public bool IsWhole { get; }

        public bool IsCompact { get; }
    }

    /// <summary>A room's view. Entities that come in compact updates are kept apart from the rest, and change in place.</summary>
    internal sealed class View
    {
        private readonly Action<Exception> _log;

        // Each map that the server or the game has named. One without a decoder follows the JSON that it was last given.
        private readonly List<(string Path, string[] Steps, EntityMap Map, Value Json)> _maps = new();
        private EntityDecoder[] _decoders = Array.Empty<EntityDecoder>();
        private Value _withoutEntities, _state;
        private long _milliseconds;

        public View(Action<Exception> log) => _log = log;

        public bool HasCome { get; private set; }

        public double? Time { get; private set; }

        public double? TickRate { get; private set; }

        public long LastInput { get; private set; }

        public Value State
        {
            get
            {
                if (!_state.IsNull) return _state;
                var patcher = new Patcher(_withoutEntities);
                foreach (var decoder in _decoders) patcher.Apply("replace", decoder.Path, decoder.Map.ToValue());
                return _state = patcher.View;
            }
        }

        /// <summary>Allocates nothing for a part that has nothing to do with entities.</summary>
        public Value PartAt(string[] steps)
        {
            foreach (var decoder in _decoders)
            {
                var shared = 0;
                while (shared < steps.Length && shared < decoder.Path.Length && steps[shared] == decoder.Path[shared]) shared++;
                if (shared == steps.Length || shared == decoder.Path.Length) return JsonPointer.Follow(State, steps);
            }
            return JsonPointer.Follow(_withoutEntities, steps);
        }

        public EntityMap MapAt(string path)
        {
            foreach (var known in _maps)
            {
                if (known.Path == path) return known.Map;
            }
            var (steps, map) = (JsonPointer.Split(path), new EntityMap(_log));
            var json = PartAt(steps);
            _maps.Add((path, steps, map, json));
            map.Assign(json);
            map.Announce();
            return map;
        }

        /// <summary>Takes a <c>state</c> or <c>patch</c> event.</summary>
        public ViewUpdate Apply(Value message)
        {
            var isWhole = message["event"] == "state";
            _withoutEntities = isWhole ? message["data"] : Patcher.Apply(State, message["data"]);
            (_decoders, Time, LastInput) = (Array.Empty<EntityDecoder>(), (double?)message["time"], (long?)message["input"] ?? 0);
            if (isWhole) TickRate = (double?)message["tickRate"];
            FollowJson(isWhole);
            return new ViewUpdate(isWhole, isCompact: false);
        }

        /// <summary>Takes a compact update, from its time on. If given a list, it adds the changes to that as a patch.</summary>
        public ViewUpdate Apply(ref ByteReader reader, bool isWhole, List<Value>? operations)
        {
            _milliseconds = (isWhole ? 0 : _milliseconds) + ByteReader.ToSigned(reader.Number());
            (Time, LastInput) = (_milliseconds / 1000.0, (isWhole ? 0 : LastInput) + ByteReader.ToSigned(reader.Number()));
            var text = reader.Block();
            if (isWhole)
            {
                Start(JsonReader.Read(text));
            }
            else if (!text.IsEmpty)
            {
                var patch = JsonReader.Read(text);
                _withoutEntities = Patcher.Apply(_withoutEntities, patch);
                operations?.AddRange(patch.Items);
            }
            foreach (var decoder in _decoders) decoder.Read(ref reader, operations);
            FollowJson(isWhole);
            return new ViewUpdate(isWhole, isCompact: true);
        }

        public void AnnounceEntities()
        {
            // A listener may ask for another map.
            for (var at = 0; at < _maps.Count; at++) _maps[at].Map.Announce();
        }

        private void Start(Value whole)
        {
            _decoders = whole["entities"].ToArray(layout => new EntityDecoder(layout, MapAt(layout["path"].Text)));
            (_withoutEntities, TickRate) = (whole["view"], (double?)whole["tickRate"]);
        }

        private void FollowJson(bool isWhole)
        {
            (HasCome, _state) = (true, Value.Null);
            for (var at = 0; at < _maps.Count; at++)
            {
                var (path, steps, map, before) = _maps[at];
                if (IsDecoded(map)) continue;
                var json = PartAt(steps);
                if (isWhole || json != before) map.Assign(json);
                _maps[at] = (path, steps, map, json);
            }
        }

        private bool IsDecoded(EntityMap map)
        {
            foreach (var decoder in _decoders)
            {
                if (decoder.Map == map) return true;
            }
            return false;
        }
    }
}
