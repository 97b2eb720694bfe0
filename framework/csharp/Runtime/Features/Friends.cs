using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class FriendInfo : Person
    {
        public FriendInfo(Value json) : base(json) { }

        public bool IsOnline => (bool)Json["isOnline"];

        public Value Variables => Json["variables"];
    }

    public sealed class FriendList : Shape
    {
        public FriendList(Value json) : base(json) { }

        public IReadOnlyList<FriendInfo> Friends => Json["friends"].ToArray(each => new FriendInfo(each));

        public IReadOnlyList<Person> Requests => Json["requests"].ToArray(each => new Person(each));

        public IReadOnlyList<Person> Blocked => Json["blocked"].ToArray(each => new Person(each));

        /// <summary>One's own friend variables.</summary>
        public Value Variables => Json["variables"];
    }

    public sealed partial class Client
    {
        public event Action<FriendInfo> FriendChanged { add => Listen("friendChanged", value, data => new FriendInfo(data)); remove => Unlisten("friendChanged", value); }

        public event Action<Person> FriendRemoved { add => Listen("friendRemoved", value, data => new Person(data)); remove => Unlisten("friendRemoved", value); }

        public event Action<Person> FriendRequest { add => Listen("friendRequest", value, data => new Person(data)); remove => Unlisten("friendRequest", value); }

        public event Action<Person> FriendRequestEnded { add => Listen("friendRequestEnded", value, data => new Person(data)); remove => Unlisten("friendRequestEnded", value); }

        public async Task<FriendList> GetFriendsAsync(CancellationToken cancellation = default) =>
            new FriendList(await RequestAsync("getFriends", default, cancellation));

        /// <summary>Adds the account, or asks it if the zone needs permission.</summary>
        public Task AddFriendAsync(string name, CancellationToken cancellation = default) =>
            RequestAsync("addFriend", Value.Given(("name", name)), cancellation);

        public Task AnswerFriendRequestAsync(string name, bool accept, CancellationToken cancellation = default) =>
            RequestAsync("answerFriendRequest", Value.Given(("name", name), ("accept", accept)), cancellation);

        /// <summary>It also withdraws a request.</summary>
        public Task RemoveFriendAsync(string name, CancellationToken cancellation = default) =>
            RequestAsync("removeFriend", Value.Given(("name", name)), cancellation);

        /// <summary>The ids of the rooms that a friend is in.</summary>
        public async Task<IReadOnlyList<long>> LocateFriendAsync(Value name, CancellationToken cancellation = default) =>
            (await RequestAsync("locateFriend", Value.Given(("name", name)), cancellation)).ToArray(each => (long)each);

        public Task SetBlockedAsync(string name, bool isBlocked = true, CancellationToken cancellation = default) =>
            RequestAsync("setBlocked", Value.Given(("name", name), ("isBlocked", isBlocked)), cancellation);

        public Task SetFriendVariablesAsync(Value variables, CancellationToken cancellation = default) =>
            RequestAsync("setFriendVariables", Value.Given(("variables", variables)), cancellation);
    }
}
