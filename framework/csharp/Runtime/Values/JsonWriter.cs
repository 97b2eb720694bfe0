using System;
using System.Globalization;
using System.Text;

namespace Reynard
{
    internal static class JsonWriter
    {
        public static string Write(Value value, int maxDepth = JsonReader.MaxDepth) => Append(new StringBuilder(), value, maxDepth).ToString();

        private static StringBuilder Append(StringBuilder json, Value value, int depthLeft) => value.Kind switch
        {
            _ when depthLeft < 0 => throw new ArgumentException("The value is nested too deeply."),
            ValueKind.Null => json.Append("null"),
            ValueKind.Bool => json.Append((bool)value ? "true" : "false"),
            ValueKind.Number => json.Append(Spell((double)value)),
            ValueKind.Text => AppendText(json, value.Text),
            ValueKind.List => AppendItems(json.Append('['), value, depthLeft - 1).Append(']'),
            _ => AppendItems(json.Append('{'), value, depthLeft - 1).Append('}'),
        };

        private static StringBuilder AppendItems(StringBuilder json, Value value, int depthLeft)
        {
            for (var at = 0; at < value.Count; at++)
            {
                if (at > 0) json.Append(',');
                if (value.Kind == ValueKind.List) Append(json, value[at], depthLeft);
                else Append(AppendText(json, value.Keys[at]).Append(':'), value[value.Keys[at]], depthLeft);
            }
            return json;
        }

        private static string Spell(double number)
        {
            if (!double.IsFinite(number)) throw new ArgumentException("JSON has no NaN or infinity.");
            // The server takes no exponent where it wants an integer, and no integer past 2^53.
            if (Math.Abs(number) > Value.LargestInteger) return number.ToString("E16", CultureInfo.InvariantCulture);
            return number % 1 == 0 ? ((long)number).ToString(CultureInfo.InvariantCulture) : number.ToString("R", CultureInfo.InvariantCulture);
        }

        private static StringBuilder AppendText(StringBuilder json, string text)
        {
            json.Append('"');
            foreach (var letter in text)
            {
                if (letter is '"' or '\\') json.Append('\\').Append(letter);
                else if (letter < ' ') json.Append("\\u").Append(((int)letter).ToString("x4", CultureInfo.InvariantCulture));
                else json.Append(letter);
            }
            return json.Append('"');
        }
    }
}
