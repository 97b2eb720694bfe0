using System.Collections.Generic;
using System.Threading.Tasks;
using Reynard;

// docs/guides/csharp.md quotes these.
internal static partial class Checks
{
    public static async Task TheGuidesFirstSampleDraws()
    {
        var (url, log) = (_demoUrl, new List<string>());
        using var client = await Client.ConnectAsync(url);
        await client.LoginAsync("pixel", "Ada");
        var room = await client.JoinRoomAsync("Gallery");

        room.UserEntered += user => log.Add($"{user.Name} is here");
        room.OnMessage("upd", pixel => log.Add($"Column {(int)pixel["x"]} changed"));
        await room.CallAsync("upd", Value.Map(("on", true), ("x", 3), ("y", 4)));

        try
        {
            await room.CallAsync("fly");
        }
        catch (RefusalException refusal) when (refusal.Code == RefusalCodes.UnknownCommand)
        {
            log.Add(refusal.Code);
        }
        Expect("Column 3 changed, unknownCommand", string.Join(", ", log));
    }

    public static async Task TheGuidesTypedSamplePlaysArena()
    {
        var client = await LogInAsync(_demoUrl, Arena.Zone.Name);
        var room = (await client.JoinMeAsync())!;
        var arena = new Arena.Arena(room);
        var number = arena.InputSteer(dx: 1, dy: 0);
        await UntilAsync(() => room.LastInput == number);
        Expect(true, arena.State!["blobs"].Has(client.User!.Key));
    }
}
