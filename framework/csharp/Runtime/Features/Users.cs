using System;
using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public class Person : Shape
    {
        public Person(Value json) : base(json) { }

        /// <summary>How game state names the user.</summary>
        public string Key => Json["key"].Text;

        public string Name => Json["name"].Text;
    }

    public class User : Person
    {
        public User(Value json) : base(json) { }

        public long Id => (long)Json["id"];

        /// <summary>"guest", "user", "moderator" or "admin".</summary>
        public string Role => Json["role"].Text;
    }

    public sealed partial class Client
    {
        public event Action LoggedOut { add => Listen("loggedOut", value); remove => Unlisten("loggedOut", value); }

        public async Task<User> LoginAsync(
            string zone, string? nick = null, string? password = null, string? token = null, string? guestToken = null, Value @params = default, bool? takeOver = null, CancellationToken cancellation = default) =>
            new User((await RequestAsync("login", Value.Given(("zone", zone), ("nick", nick), ("password", password), ("token", token), ("guestToken", guestToken), ("params", @params), ("takeOver", takeOver)), cancellation))["user"]);

        public Task LogoutAsync(CancellationToken cancellation = default) =>
            RequestAsync("logout", default, cancellation);
    }

    public abstract partial class EventSource
    {
        public event Action<User> RoleChanged { add => Listen("roleChanged", value, data => new User(data)); remove => Unlisten("roleChanged", value); }

        /// <summary>The session has resumed, but messages were lost. Fetch again whatever is not in a view.</summary>
        public event Action Reset { add => Listen("reset", value); remove => Unlisten("reset", value); }
    }
}
