namespace Reynard
{
    /// <summary>A typed way to read a value. Keys for which it has no property are still in <see cref="Json"/>.</summary>
    public abstract class Shape
    {
        protected Shape(Value json) => Json = json;

        public Value Json { get; }

        public static implicit operator Value(Shape? shape) => shape?.Json ?? Value.Null;

        public override bool Equals(object? obj) => obj is Shape other && Json == other.Json;

        public override int GetHashCode() => Json.GetHashCode();

        public override string ToString() => Json.ToString();
    }

    /// <summary>An argument for which null is not the same as leaving it out.</summary>
    public readonly struct Omissible<T>
    {
        public Omissible(T content) => (Content, IsGiven) = (content, true);

        public T Content { get; }

        public bool IsGiven { get; }

        public static implicit operator Omissible<T>(T content) => new(content);
    }
}
