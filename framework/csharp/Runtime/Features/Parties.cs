using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class Party : Shape
    {
        public Party(Value json) : base(json) { }

        public string Id => Json["id"].Text;

        public string LeaderKey => Json["leaderKey"].Text;

        /// <summary>The leader first.</summary>
        public IReadOnlyList<Person> Members => Json["members"].ToArray(each => new Person(each));

        public IReadOnlyList<Person> Invited => Json["invited"].ToArray(each => new Person(each));
    }

    public sealed class PartyInvitation : Shape
    {
        public PartyInvitation(Value json) : base(json) { }

        public string Id => Json["id"].Text;

        /// <summary>The sender.</summary>
        public User User => new User(Json["user"]);

        /// <summary>Until it expires.</summary>
        public double Seconds => (double)Json["seconds"];
    }

    public sealed partial class Client
    {
        public event Action<Party?> PartyChanged { add => Listen("partyChanged", value, data => data["party"].IsNull ? null : new Party(data["party"])); remove => Unlisten("partyChanged", value); }

        public event Action<PartyInvitation> PartyInvitation { add => Listen("partyInvitation", value, data => new PartyInvitation(data)); remove => Unlisten("partyInvitation", value); }

        /// <summary>With the invitation's id.</summary>
        public event Action<string> PartyInvitationEnded { add => Listen("partyInvitationEnded", value, data => data["id"].Text); remove => Unlisten("partyInvitationEnded", value); }

        public async Task<Party?> GetPartyAsync(CancellationToken cancellation = default) =>
            await RequestAsync("getParty", default, cancellation) is { IsNull: false } found ? new Party(found) : null;

        /// <summary>Makes a party if the user has none.</summary>
        public async Task<Party> InviteToPartyAsync(string name, CancellationToken cancellation = default) =>
            new Party(await RequestAsync("inviteToParty", Value.Given(("name", name)), cancellation));

        /// <summary>Gives the party that has been joined, or null after declining.</summary>
        public async Task<Party?> AnswerPartyInvitationAsync(string id, bool accept, CancellationToken cancellation = default) =>
            await RequestAsync("answerPartyInvitation", Value.Given(("id", id), ("accept", accept)), cancellation) is { IsNull: false } found ? new Party(found) : null;

        public Task LeavePartyAsync(CancellationToken cancellation = default) =>
            RequestAsync("leaveParty", default, cancellation);

        /// <summary>Also takes back an invitation.</summary>
        public Task KickFromPartyAsync(string name, CancellationToken cancellation = default) =>
            RequestAsync("kickFromParty", Value.Given(("name", name)), cancellation);
    }
}
