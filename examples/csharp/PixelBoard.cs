// Plays the demo's pixel board from a terminal:
//
//     dotnet run --project examples/csharp -- http://localhost:8080 Ada

using System;
using System.Linq;
using System.Threading.Tasks;
using Reynard;

try
{
    // Every callback runs on this thread, so nothing here needs a lock.
    GameLoop.Run(() => PlayAsync(args.ElementAtOrDefault(0) ?? "http://localhost:8080", args.ElementAtOrDefault(1)));
    return 0;
}
catch (Exception error) when (error is RefusalException or ArgumentException)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

static async Task PlayAsync(string url, string? name)
{
    var client = await Client.ConnectAsync(url);
    client.StatusChanged += status => Console.WriteLine(client.CloseReason?.Message ?? status.ToString());
    client.OnMessage("upd", pixel => Console.WriteLine($"{pixel["x"]} {pixel["y"]} is {((bool)pixel["on"] ? "on" : "off")}"));
    client.OnMessage("grid", Show);
    client.UserEntered += user => Console.WriteLine($"{user.Name} has come");
    // After a short drop the missed pixels come by themselves. After a long one, they are gone.
    client.Reset += () => client.Send("grid");

    await client.LoginAsync("pixel", name);
    var room = await client.JoinMeAsync();
    Console.WriteLine($"You are in {room?.Name}. Type X Y to draw, X Y off to erase, or show.");

    while (await Task.Run(Console.ReadLine) is { } line && client.Status != ClientStatus.Closed)
    {
        try
        {
            await ObeyAsync(client, line.Split(' ', StringSplitOptions.RemoveEmptyEntries));
        }
        catch (RefusalException refusal)
        {
            Console.WriteLine(refusal.Message);
        }
    }
    await client.CloseAsync();
}

static async Task ObeyAsync(Client client, string[] words)
{
    if (words is ["show"])
    {
        await client.CallAsync("grid");
    }
    else if (words is [_, _] or [_, _, "off"] && int.TryParse(words[0], out var x) && int.TryParse(words[1], out var y))
    {
        await client.CallAsync("upd", Value.Map(("x", x), ("y", y), ("on", words.Length == 2)));
    }
    else
    {
        Console.WriteLine("Type X Y, X Y off, or show.");
    }
}

static void Show(Value grid)
{
    foreach (var row in grid["cells"].Text.Chunk((int)grid["width"]))
    {
        Console.WriteLine(new string(row).Replace('0', '.').Replace('1', '#'));
    }
}
