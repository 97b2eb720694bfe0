using System.Collections.Generic;
using System.Threading.Tasks;
using Reynard;

// docs/guides/csharp.md quotes the lines that are not indented.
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

    public static async Task TheGuidesTypedSampleDrawsInTheDemo()
    {
        var client = await LogInAsync(_demoUrl, Pixel.Zone.Name);
        var (room, drawn) = ((await client.JoinMeAsync())!, Value.Null);
        client.OnMessage("upd", pixel => drawn = pixel);

var board = new Pixel.Board(room);
await board.UpdAsync(on: true, x: 3, y: 4);

        Expect(Value.Map(("on", true), ("x", 3), ("y", 4)), drawn);
    }

    public static async Task TheGuidesPredictionMovesTheDog()
    {
        var room = await NewHerdAsync();

var dogs = room.Entities("/dogs");
var prediction = new Prediction<double>(
    room,
    command: "run",
    select: () => dogs.Find("rex"),
    step: (dog, by, dt) => dog["x"] = (double)dog["x"] + by,
    write: by => Value.Map(("by", by)));

        await UntilAsync(() => (double)prediction.Update(1)!["x"] > 0 && (double)dogs.Find("rex")!["x"] > 0);
    }
}
