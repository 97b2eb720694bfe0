using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    public sealed class UserInfo : Person
    {
        public UserInfo(Value json) : base(json) { }

        public string Role => Json["role"].Text;

        /// <summary>Seconds since 1970, or null for a guest.</summary>
        public double? CreatedAt => (double?)Json["createdAt"];

        public Value Profile => Json["profile"];
    }

    public sealed class RouteToken : Shape
    {
        public RouteToken(Value json) : base(json) { }

        public string Zone => Json["zone"].Text;

        public string Token => Json["token"].Text;
    }

    public sealed partial class Client
    {
        /// <summary>Makes an account, and logs in to it. With a guest's token, it has that guest's key.</summary>
        public async Task<User> RegisterAsync(string zone, string nick, string password, string? guestToken = null, CancellationToken cancellation = default) =>
            new User((await RequestAsync("register", Value.Given(("zone", zone), ("nick", nick), ("password", password), ("guestToken", guestToken)), cancellation))["user"]);

        /// <summary>Makes an account of the guest who is logged in, under their name. They stay where they are.</summary>
        public async Task<User> RegisterGuestAsync(string password, CancellationToken cancellation = default) =>
            new User((await RequestAsync("registerGuest", Value.Given(("password", password)), cancellation))["user"]);

        /// <summary>Revokes every token, and gives a new one.</summary>
        public async Task<string> ChangePasswordAsync(string password, string newPassword, CancellationToken cancellation = default) =>
            (await RequestAsync("changePassword", Value.Given(("password", password), ("newPassword", newPassword)), cancellation))["token"].Text;

        /// <summary>Without a token, revokes all of the account's.</summary>
        public Task RevokeTokenAsync(string? token = null, CancellationToken cancellation = default) =>
            RequestAsync("revokeToken", Value.Given(("token", token)), cancellation);

        /// <summary>For the header <c>Authorization: Bearer</c>. It lasts while this session stays on its node.</summary>
        public async Task<RouteToken> GetRouteTokenAsync(CancellationToken cancellation = default) =>
            new RouteToken(await RequestAsync("getRouteToken", default, cancellation));

        /// <summary>Looks a user up; by default, oneself.</summary>
        public async Task<UserInfo> FingerAsync(string? name = null, CancellationToken cancellation = default) =>
            new UserInfo(await RequestAsync("finger", Value.Given(("name", name)), cancellation));

        /// <summary>Gives the whole profile.</summary>
        public Task<Value> SetProfileAsync(Value profile, CancellationToken cancellation = default) =>
            RequestAsync("setProfile", Value.Given(("profile", profile)), cancellation);

        public Task SetRoleAsync(string name, string role, CancellationToken cancellation = default) =>
            RequestAsync("setRole", Value.Given(("name", name), ("role", role)), cancellation);
    }
}
