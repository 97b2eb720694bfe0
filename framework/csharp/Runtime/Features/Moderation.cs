using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class Sanction : Shape
    {
        public Sanction(Value json) : base(json) { }

        public string Id => Json["id"].Text;

        /// <summary>"ban" or "mute".</summary>
        public string Kind => Json["kind"].Text;

        public string? Name => (string?)Json["name"];

        public bool ByAddress => (bool)Json["byAddress"];

        public bool GuestsOnly => (bool)Json["guestsOnly"];

        public string Reason => Json["reason"].Text;

        /// <summary>The moderator's name, or null for an extension.</summary>
        public string? By => (string?)Json["by"];

        /// <summary>Seconds since 1970.</summary>
        public double Since => (double)Json["since"];

        public double? Until => (double?)Json["until"];
    }

    public sealed class SanctionList : Shape
    {
        public SanctionList(Value json) : base(json) { }

        public IReadOnlyList<Sanction> Sanctions => Json["sanctions"].ToArray(each => new Sanction(each));

        public string? Next => (string?)Json["next"];
    }

    public sealed class Announcement : Shape
    {
        public Announcement(Value json) : base(json) { }

        /// <summary>Null for the server.</summary>
        public User? User => Json["user"].IsNull ? null : new User(Json["user"]);

        public string Text => Json["text"].Text;
    }

    public sealed class Mute : Shape
    {
        public Mute(Value json) : base(json) { }

        public string Reason => Json["reason"].Text;

        public double? Until => (double?)Json["until"];
    }

    public sealed partial class Client
    {
        public event Action<Announcement> Announcement { add => Listen("announcement", value, data => new Announcement(data)); remove => Unlisten("announcement", value); }

        public event Action<Mute> Muted { add => Listen("muted", value, data => new Mute(data)); remove => Unlisten("muted", value); }

        public event Action Unmuted { add => Listen("unmuted", value); remove => Unlisten("unmuted", value); }

        /// <summary>Disconnects the user.</summary>
        public Task KickAsync(string name, string? reason = null, CancellationToken cancellation = default) =>
            RequestAsync("kick", Value.Given(("name", name), ("reason", reason)), cancellation);

        /// <summary>Without <c>seconds</c>, it is for ever.</summary>
        public async Task<Sanction> BanAsync(
            string name, string? reason = null, double? seconds = null, bool? byAddress = null, CancellationToken cancellation = default) =>
            new Sanction(await RequestAsync("ban", Value.Given(("name", name), ("reason", reason), ("seconds", seconds), ("byAddress", byAddress)), cancellation));

        public async Task<Sanction> MuteAsync(
            string name, string? reason = null, double? seconds = null, bool? byAddress = null, CancellationToken cancellation = default) =>
            new Sanction(await RequestAsync("mute", Value.Given(("name", name), ("reason", reason), ("seconds", seconds), ("byAddress", byAddress)), cancellation));

        public async Task<SanctionList> GetSanctionsAsync(string? after = null, CancellationToken cancellation = default) =>
            new SanctionList(await RequestAsync("getSanctions", Value.Given(("after", after)), cancellation));

        public Task LiftSanctionAsync(string id, CancellationToken cancellation = default) =>
            RequestAsync("liftSanction", Value.Given(("id", id)), cancellation);

        /// <summary>To the zone, or else to a user, a room or every zone.</summary>
        public Task AnnounceAsync(
            string text, string? name = null, RoomRef room = default, bool? everywhere = null, CancellationToken cancellation = default) =>
            RequestAsync("announce", Value.Given(("text", text), ("name", name), ("room", room.IdOrName), ("everywhere", everywhere)), cancellation);
    }

    public sealed partial class Room
    {
        public Task AnnounceAsync(string text, CancellationToken cancellation = default) =>
            Client.AnnounceAsync(text, null, this, null, cancellation);
    }
}
