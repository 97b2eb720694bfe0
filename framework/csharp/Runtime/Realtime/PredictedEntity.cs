using System.Collections.Generic;

namespace Reynard
{
    /// <summary>A copy of the player's entity, which a prediction's step may change.</summary>
    public sealed class PredictedEntity : Entity
    {
        internal PredictedEntity()
            : base("")
        {
        }

        public new Value this[string field]
        {
            get => base[field];
            set => Set(IndexOf(field) is var at and >= 0 ? at : throw new KeyNotFoundException($"The view does not hold the field {field}."), value);
        }

        internal void CopyFrom(Entity entity)
        {
            Key = entity.Key;
            SetFields(entity.Fields);
            for (var at = 0; at < Fields.Length; at++) Set(at, entity.Values[at]);
        }
    }
}
