using System;
using System.Globalization;
using System.Linq;

namespace Reynard
{
    /// <summary>Paths as in RFC 6901.</summary>
    internal static class JsonPointer
    {
        public static string[] Split(string path)
        {
            if (path.Length > 0 && path[0] != '/') throw new ArgumentException($"A path starts with a slash: \"/{path}\".", nameof(path));
            return path.Split('/').Skip(1).Select(step => step.Replace("~1", "/").Replace("~0", "~")).ToArray();
        }

        public static string Step(string key) => "/" + key.Replace("~", "~0").Replace("/", "~1");

        /// <summary>Gives -1 for a step that is no index.</summary>
        public static int IndexOf(string step) =>
            int.TryParse(step, NumberStyles.None, CultureInfo.InvariantCulture, out var index) && (step[0] != '0' || step.Length == 1) ? index : -1;

        public static Value Follow(Value value, string[] steps)
        {
            foreach (var step in steps) value = value.Kind == ValueKind.List ? value[IndexOf(step)] : value[step];
            return value;
        }
    }
}
