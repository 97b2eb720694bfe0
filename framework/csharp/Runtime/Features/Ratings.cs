using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public class Standing : Person
    {
        public Standing(Value json) : base(json) { }

        public double Rating => (double)Json["rating"];

        public int Matches => (int)Json["matches"];
    }

    public sealed class RankedStanding : Standing
    {
        public RankedStanding(Value json) : base(json) { }

        public int Rank => (int)Json["rank"];
    }

    public sealed class RatingChange : Standing
    {
        public RatingChange(Value json) : base(json) { }

        public string Board => Json["board"].Text;

        public double Change => (double)Json["change"];
    }

    public sealed class Leaderboard : Shape
    {
        public Leaderboard(Value json) : base(json) { }

        public IReadOnlyList<RankedStanding> Entries => Json["entries"].ToArray(each => new RankedStanding(each));

        public string? Next => (string?)Json["next"];
    }

    public sealed partial class Client
    {
        public event Action<RatingChange> RatingChanged { add => Listen("ratingChanged", value, data => new RatingChange(data)); remove => Unlisten("ratingChanged", value); }

        /// <summary>With the board's name.</summary>
        public event Action<string> LeaderboardChanged { add => Listen("leaderboardChanged", value, data => data["board"].Text); remove => Unlisten("leaderboardChanged", value); }

        public async Task<Standing> GetRatingAsync(string? name = null, string? board = null, CancellationToken cancellation = default) =>
            new Standing(await RequestAsync("getRating", Value.Given(("name", name), ("board", board)), cancellation));

        /// <summary><c>watch</c> asks for one <see cref="LeaderboardChanged"/>, when the board next changes.</summary>
        public async Task<Leaderboard> GetLeaderboardAsync(
            string? board = null, int? limit = null, string? after = null, bool? watch = null, CancellationToken cancellation = default) =>
            new Leaderboard(await RequestAsync("getLeaderboard", Value.Given(("board", board), ("limit", limit), ("after", after), ("watch", watch)), cancellation));
    }
}
