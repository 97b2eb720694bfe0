using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Reynard
{
    internal ref struct JsonReader
    {
        // A stack overflow cannot be caught.
        public const int MaxDepth = 1000;

        private readonly ReadOnlySpan<byte> _bytes;
        private int _at;

        private JsonReader(ReadOnlySpan<byte> bytes)
        {
            _bytes = bytes;
            _at = 0;
        }

        public static Value Read(ReadOnlySpan<byte> bytes)
        {
            var reader = new JsonReader(bytes);
            var value = reader.ReadValue(0);
            reader.SkipSpace();
            return reader._at == bytes.Length ? value : throw reader.Broken();
        }

        private Value ReadValue(int depth)
        {
            if (depth > MaxDepth) throw new FormatException("The JSON is nested too deeply.");
            if (TakeMark('"')) return ReadText();
            if (TakeMark('{')) return ReadMap(depth + 1);
            if (TakeMark('[')) return ReadList(depth + 1);
            if (TakeWord("null")) return Value.Null;
            if (TakeWord("true")) return true;
            if (TakeWord("false")) return false;
            return ReadNumber();
        }

        private Value ReadMap(int depth)
        {
            var map = new ValueMap();
            while (!TakeMark('}'))
            {
                if (map.Keys.Count > 0) Expect(',');
                Expect('"');
                var key = ReadText();
                Expect(':');
                map.Set(key, ReadValue(depth));
            }
            return new Value(map);
        }

        private Value ReadList(int depth)
        {
            var list = new List<Value>();
            while (!TakeMark(']'))
            {
                if (list.Count > 0) Expect(',');
                list.Add(ReadValue(depth));
            }
            return new Value(list);
        }

        private double ReadNumber()
        {
            var start = _at;
            while (_at < _bytes.Length && (char)_bytes.At(_at) is (>= '0' and <= '9') or '-' or '+' or '.' or 'e' or 'E') _at++;
            var text = Encoding.UTF8.GetString(_bytes[start.._at]);
            return double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out var number) && double.IsFinite(number) ? number : throw Broken();
        }

        private string ReadText()
        {
            StringBuilder? text = null;
            while (true)
            {
                var start = _at;
                while (Next() is not ('"' or '\\')) { }
                var run = Encoding.UTF8.GetString(_bytes[start..(_at - 1)]);
                if (_bytes.At(_at - 1) == '"') return text?.Append(run).ToString() ?? run;
                (text ??= new StringBuilder()).Append(run).Append(ReadEscape());
            }
        }

        private char ReadEscape()
        {
            var letter = Next();
            if (letter == 'u') return (char)((ReadHexDigit() << 12) | (ReadHexDigit() << 8) | (ReadHexDigit() << 4) | ReadHexDigit());
            var at = "\"\\/bfnrt".IndexOf(letter);
            return at >= 0 ? "\"\\/\b\f\n\r\t"[at] : throw Broken();
        }

        private int ReadHexDigit() => Next() is var digit && Uri.IsHexDigit(digit) ? Uri.FromHex(digit) : throw Broken();

        private char Next() => _at < _bytes.Length ? (char)_bytes.At(_at++) : throw Broken();

        private void SkipSpace()
        {
            while (_at < _bytes.Length && (char)_bytes.At(_at) is ' ' or '\t' or '\n' or '\r') _at++;
        }

        private bool TakeMark(char mark)
        {
            SkipSpace();
            if (_at == _bytes.Length || _bytes.At(_at) != mark) return false;
            _at++;
            return true;
        }

        private bool TakeWord(string word)
        {
            for (var at = 0; at < word.Length; at++)
            {
                if (_at + at == _bytes.Length || _bytes.At(_at + at) != word[at]) return false;
            }
            _at += word.Length;
            return true;
        }

        private void Expect(char mark)
        {
            if (!TakeMark(mark)) throw Broken();
        }

        private readonly FormatException Broken() => new($"The JSON is broken at byte {_at}.");
    }
}
