using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Reynard;

/// <summary>Each public method without parameters is a check. Its outcome is printed as a line of JSON, for test_client.py.</summary>
internal static partial class Checks
{
    private static readonly List<Client> Clients = new();
    private static readonly List<Exception> Logged = new();
    private static string _url = "", _demoUrl = "";

    public static async Task RunAsync(string url, string demoUrl)
    {
        (_url, _demoUrl) = (url, demoUrl);
        foreach (var check in typeof(Checks).GetMethods(BindingFlags.Public | BindingFlags.Static).Where(each => each.GetParameters().Length == 0))
        {
            string? fault = null;
            try
            {
                var running = check.Invoke(null, null) as Task ?? Task.CompletedTask;
                Expect(running, await Task.WhenAny(running, Task.Delay(90_000)));
                await running;
                Expect("", string.Join("\n", Logged));
            }
            catch (Exception error)
            {
                fault = error.ToString();
            }
            Clients.ForEach(client => client.Dispose());
            Clients.Clear();
            Logged.Clear();
            Console.WriteLine(Value.Map(("check", check.Name), ("fault", fault)));
        }
    }

    private static void Expect<T>(T expected, T actual)
    {
        if (!Equals(expected, actual)) throw new InvalidOperationException($"Expected {expected}, but found {actual}.");
    }

    private static T Throws<T>(Action action)
        where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            return error;
        }
        throw new InvalidOperationException($"Expected {typeof(T)}.");
    }

    private static async Task<T> FailsAsync<T>(Task task)
        where T : Exception
    {
        await Task.WhenAny(task);
        return Throws<T>(task.GetAwaiter().GetResult);
    }

    private static async Task UntilAsync(Func<bool> condition)
    {
        for (var tries = 0; !condition(); tries++)
        {
            if (tries == 3000) throw new TimeoutException("It never came true.");
            await Task.Delay(10);
        }
    }

    private static async Task<Client> ConnectAsync(string url, ConnectOptions? options = null)
    {
        (options ??= new ConnectOptions()).Log = Logged.Add;
        var client = await Client.ConnectAsync(url, options);
        Clients.Add(client);
        return client;
    }

    private static async Task<Client> LogInAsync(string url, string zone, ConnectOptions? options = null)
    {
        var client = await ConnectAsync(url, options);
        await client.LoginAsync(zone, "U" + Guid.NewGuid().ToString("N")[..10]);
        return client;
    }

    private static async Task<Room> NewHerdAsync(ConnectOptions? options = null)
    {
        var client = await LogInAsync(_url, "farm", options);
        var room = await client.JoinRoomAsync(await client.CreateRoomAsync(client.User!.Name, extension: "herd"));
        await UntilAsync(() => !room.State.IsNull);
        return room;
    }
}
