using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class ScoreEntry : Person
    {
        public ScoreEntry(Value json) : base(json) { }

        public int Rank => (int)Json["rank"];

        public double Score => (double)Json["score"];
    }

    public sealed class ScorePage : Shape
    {
        public ScorePage(Value json) : base(json) { }

        public string Board => Json["board"].Text;

        public string Period => Json["period"].Text;

        /// <summary>Seconds since 1970, or null on an all-time board.</summary>
        public double? StartsAt => (double?)Json["startsAt"];

        public double? EndsAt => (double?)Json["endsAt"];

        public int Total => (int)Json["total"];

        public IReadOnlyList<ScoreEntry> Entries => Json["entries"].ToArray(each => new ScoreEntry(each));

        public ScoreEntry? Me => Json["me"].IsNull ? null : new ScoreEntry(Json["me"]);
    }

    public sealed partial class Client
    {
        /// <summary>With the board's name.</summary>
        public event Action<string> ScoresChanged { add => Listen("scoresChanged", value, data => data["board"].Text); remove => Unlisten("scoresChanged", value); }

        /// <summary><c>select</c> is "top", "around" or "friends". <c>watch</c> asks for one <see cref="ScoresChanged"/>.</summary>
        public async Task<ScorePage> GetScoresAsync(
            string? board = null, string? select = null, int? limit = null, int? offset = null, int? ago = null, bool? watch = null, CancellationToken cancellation = default) =>
            new ScorePage(await RequestAsync("getScores", Value.Given(("board", board), ("select", select), ("limit", limit), ("offset", offset), ("ago", ago), ("watch", watch)), cancellation));
    }
}
