using System;
using System.Collections;
using System.Globalization;
using System.Linq;
using System.Threading.Tasks;
using Reynard;

// `make csharp` has `reynard types` write the namespaces that these use.
internal static partial class Checks
{
    public static void ValuesAreJsonInAnyCulture()
    {
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        (culture.NumberFormat.NumberDecimalSeparator, culture.NumberFormat.NegativeSign) = (",", "\u2212");
        CultureInfo.CurrentCulture = culture;
        var value = Value.Map(("a\"\\\n", Value.List(-1.5, 9007199254740992, 0.1m, true, Value.Null, "🦊")));
        Expect("{\"a\\\"\\\\\\u000a\":[-1.5,9007199254740992,0.1,true,null,\"🦊\"]}", value.ToString());
        Expect(value, Value.Parse(value.ToString()));
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Throws<OverflowException>(() => Value.List(9007199254740993));
        Throws<ArgumentException>(() => Value.List(double.NaN).ToString());
        Throws<InvalidCastException>(() => _ = (int)value["missing"]);
        foreach (var broken in new[] { "", "[1,]", "{\"a\"}", "\"\\x\"", "1 2", "1e999", new string('[', 5000) }) Throws<FormatException>(() => Value.Parse(broken));
    }

    public static async Task GeneratedCallsFitTheWire()
    {
        var client = await LogInAsync(_url, Casino.Zone.Name);
        var (dice, rolled) = (new Casino.Dice(await client.JoinRoomAsync("dice")), 0L);
        dice.OnRolled(sides => rolled = sides);
        Expect((20L, 20L, "playing"), (await dice.RollAsync(20), rolled, dice.State!.Phase));
        var bet = await dice.PlaceBetAsync(new(Value.Parse("{\"chips\": 1, \"side\": {\"chips\": 2}}")));
        Expect((1L, "♥", 2L), (bet.Chips, bet.Suit, bet.Side!.Chips));
        ReadAll(await dice.EverythingAsync());
        Expect(3L, await new Casino.Zone(client).CountAsync());

        var pond = new Casino.Pond(await client.QuickJoinAsync("pond"));
        var splash = 0.0;
        pond.OnSplash(message => splash = message.X);
        var number = pond.InputSwim(0.5);
        await UntilAsync(() => pond.Room.LastInput == number && splash == 1);
        Expect((true, 3L), (pond.State!.Fish["1"].X >= 0.5, pond.State.Fish["1"].Size));
    }

    public static async Task GeneratedCodeTakesAwkwardNames()
    {
        var client = await LogInAsync(_url, System2.Zone.Name);
        var room = new System2.Room2((await client.JoinMeAsync())!);
        var keys = System2.Keys.Create(1, 2, 3, 4, new[] { 5L });
        var echo = await room.ClassAsync(@int: 1, @event: "e", cancellation2: true, json2: keys);
        Expect(Value.List(1, "e", true, keys, 7), echo.Json);
        Expect(Value.Null, (await room.ClassAsync(1, "e", true, keys, result2: null as long?)).Json[4]);
        ReadAll(echo);
        Expect(0, (await room.GetTreeAsync2())[0].Children[0].Children.Length);

        var said = "";
        room.OnSayHi(system => said = system!.Task.Json2);
        var bytes = await room.GetTreeAsync(new(room.State!), System2.MidDotArgument.Create(new byte[] { 1, 255 }, 6, aB: 7));
        Expect(("255 1", "two"), (string.Join(" ", bytes), said));
    }

    public static async Task GeneratedCallsPlayArena()
    {
        var client = await LogInAsync(_demoUrl, Arena.Zone.Name);
        var arena = new Arena.Arena((await client.JoinMeAsync())!);
        var number = arena.InputSteer(dx: 1, dy: 0);
        await UntilAsync(() => arena.Room.LastInput == number);
        Expect(true, arena.State!["blobs"].Has(client.User!.Key));
    }

    // A property throws if it does not fit what the server has sent.
    private static void ReadAll(object? thing)
    {
        var parts = thing switch
        {
            Shape => thing.GetType().GetProperties().Select(property => property.GetValue(thing)),
            IDictionary map => map.Values.Cast<object>(),
            Array items => items.Cast<object>(),
            _ => Enumerable.Empty<object>(),
        };
        foreach (var part in parts) ReadAll(part);
    }
}
