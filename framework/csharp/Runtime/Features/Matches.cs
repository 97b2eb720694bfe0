using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class MatchSeat : Person
    {
        public MatchSeat(Value json) : base(json) { }

        public int Number => (int)Json["number"];

        public int? Team => (int?)Json["team"];

        public bool IsReady => (bool)Json["isReady"];

        public bool IsAway => (bool)Json["isAway"];

        /// <summary>Whether a bot plays it now.</summary>
        public bool IsBot => (bool)Json["isBot"];

        public bool HasLeft => (bool)Json["hasLeft"];
    }

    public sealed class MatchStanding : Person
    {
        public MatchStanding(Value json) : base(json) { }

        public int Number => (int)Json["number"];

        public int? Team => (int?)Json["team"];

        /// <summary>From 1, and shared by those who drew. Null in a match that was abandoned.</summary>
        public int? Place => (int?)Json["place"];

        public double? Score => (double?)Json["score"];

        /// <summary>The new one, once the match has been rated.</summary>
        public double? Rating => (double?)Json["rating"];

        public double? RatingChange => (double?)Json["ratingChange"];
    }

    public sealed class MatchResult : Shape
    {
        public MatchResult(Value json) : base(json) { }

        /// <summary>The best first.</summary>
        public IReadOnlyList<MatchStanding> Standings => Json["standings"].ToArray(each => new MatchStanding(each));

        public bool IsForfeit => (bool)Json["isForfeit"];

        public bool IsAbandoned => (bool)Json["isAbandoned"];

        public bool IsRated => (bool)Json["isRated"];

        public Value Details => Json["details"];

        /// <summary>Null for somebody who was not in that match.</summary>
        public MatchStanding? Me => Json["me"].IsNull ? null : new MatchStanding(Json["me"]);
    }

    public sealed class Match : Shape
    {
        public Match(Value json) : base(json) { }

        /// <summary>"waiting", "playing" or "over".</summary>
        public string Phase => Json["phase"].Text;

        /// <summary>How many matches have started in this room.</summary>
        public int Number => (int)Json["number"];

        /// <summary>"ready", "host", "full" or "manual".</summary>
        public string Start => Json["start"].Text;

        public int MinPlayers => (int)Json["minPlayers"];

        public int MaxPlayers => (int)Json["maxPlayers"];

        /// <summary>Whether bots make up the number to <see cref="MinPlayers"/>.</summary>
        public bool FillSeats => (bool)Json["fillSeats"];

        public string? HostKey => (string?)Json["hostKey"];

        /// <summary>When a countdown ends, by the server's clock.</summary>
        public double? StartsAt => (double?)Json["startsAt"];

        public IReadOnlyList<MatchSeat> Seats => Json["seats"].ToArray(each => new MatchSeat(each));

        /// <summary>Of the last match, until the next one starts.</summary>
        public MatchResult? Result => Json["result"].IsNull ? null : new MatchResult(Json["result"]);

        /// <summary>Null for somebody who only watches.</summary>
        public MatchSeat? Me => Json["me"].IsNull ? null : new MatchSeat(Json["me"]);

        public bool IsHost => (bool)Json["isHost"];
    }

    public sealed partial class Client
    {
        public Task SetReadyAsync(bool isReady = true, RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("setReady", Value.Given(("isReady", isReady), ("room", room.IdOrName)), cancellation);

        /// <summary>For the host of a match whose start is "host".</summary>
        public Task StartMatchAsync(RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("startMatch", Value.Given(("room", room.IdOrName)), cancellation);

        public Task RematchAsync(RoomRef room = default, CancellationToken cancellation = default) =>
            RequestAsync("rematch", Value.Given(("room", room.IdOrName)), cancellation);
    }

    public sealed partial class Room
    {
        public Task SetReadyAsync(bool isReady = true, CancellationToken cancellation = default) =>
            Client.SetReadyAsync(isReady, this, cancellation);

        /// <summary>For the host of a match whose start is "host".</summary>
        public Task StartMatchAsync(CancellationToken cancellation = default) =>
            Client.StartMatchAsync(this, cancellation);

        public Task RematchAsync(CancellationToken cancellation = default) =>
            Client.RematchAsync(this, cancellation);
    }
}
