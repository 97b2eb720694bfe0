using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Reynard;

internal static partial class Checks
{
    private static void RunPending() => ((GameLoop)SynchronizationContext.Current).RunPending();

    private static Value Note(string text) => Value.Map(("text", text));

    public static async Task CallbacksRunOnTheGamesThread()
    {
        var (network, game, threads) = (new Network(), Environment.CurrentManagedThreadId, new SortedDictionary<string, int>());
        void Ran(string what) => threads[what] = Environment.CurrentManagedThreadId;
        var room = await NewHerdAsync(new ConnectOptions { Transport = network.Dial });
        room.OnMessage("noted", _ => Ran("message"));
        room.PublicMessage += _ => Ran("event");
        room.Entities("/sheep").Added += _ => Ran("entity");
        room.Client.Error += _ => Ran("error");
        room.Client.StatusChanged += status => Ran(status.ToString());
        network.Cut();
        room.Send("bite");
        await room.CallAsync("breed", Value.Map(("count", 1)));
        room.Send("bite");
        await room.PublicMessageAsync("Hello");
        await room.CallAsync("note", Note("a")).ContinueWith(_ => Ran("task"), TaskContinuationOptions.ExecuteSynchronously);
        await UntilAsync(() => threads.Count == 7);
        Expect(true, threads.Values.All(id => id == game));
    }

    public static async Task AnotherThreadIsRefused()
    {
        var room = await NewHerdAsync();
        await FailsAsync<InvalidOperationException>(Task.Run(() => room.Send("note", Note("a"))));
        await FailsAsync<InvalidOperationException>(Task.Run(() => room.CallAsync("note", Note("b"))));
        Expect(true, (await FailsAsync<InvalidOperationException>(Task.Run(() => Client.ConnectAsync(_url)))).Message.Contains("GameLoop"));
        Expect(Value.List("c"), await room.CallAsync("note", Note("c")));
    }

    public static async Task AListenerThatThrowsIsLoggedAndStopsNothing()
    {
        var (room, heard) = (await NewHerdAsync(), "");
        room.OnMessage("noted", _ => throw new DivideByZeroException());
        room.OnMessage("noted", text => heard = text.Text);
        await room.CallAsync("note", Note("a"));
        Expect(("a", typeof(DivideByZeroException)), (heard, Logged.Single().GetType()));
        Logged.Clear();
    }

    public static async Task RefusalsAreTyped()
    {
        var room = await NewHerdAsync();
        var own = await FailsAsync<RefusalException>(room.CallAsync("bite"));
        Expect(("muzzled", "The dog cannot bite."), (own.Code, own.Message));
        Expect(RefusalCodes.NoSuchRoom, (await FailsAsync<RefusalException>(room.Client.JoinRoomAsync("Nowhere"))).Code);
        var pending = room.CallAsync("bite");
        await room.Client.CloseAsync();
        Expect(RefusalCodes.ConnectionClosed, (await FailsAsync<RefusalException>(pending)).Code);
        await FailsAsync<ArgumentException>(Client.ConnectAsync("localhost:1"));
    }

    public static async Task CancellingWithdrawsWhatHasNotGoneAndOnlyStopsWaitingForTheRest()
    {
        var (network, written, queued) = (new Network(), new CancellationTokenSource(), new CancellationTokenSource());
        var room = await NewHerdAsync(new ConnectOptions { Transport = network.Dial });
        await FailsAsync<OperationCanceledException>(room.CallAsync("note", Note("early"), cancellation: new CancellationToken(true)));

        network.IsHolding = true;
        var call = room.CallAsync("note", Note("written"), cancellation: written.Token);
        await Task.Run(written.Cancel);
        Expect(written.Token, (await FailsAsync<OperationCanceledException>(call)).CancellationToken);
        network.Release();
        await room.CallAsync("note", Note("next"));

        network.IsHolding = true;
        network.Cut();
        await UntilAsync(() => room.Client.Status == ClientStatus.Reconnecting);
        call = room.CallAsync("note", Note("queued"), cancellation: queued.Token);
        var last = room.CallAsync("note", Note("last"));
        queued.Cancel();
        await FailsAsync<OperationCanceledException>(call);
        network.Release();
        Expect(Value.List("written", "next", "last"), await last);
    }

    public static async Task ConnectingCanBeCancelled()
    {
        var (transport, source) = (new ScriptedTransport(), new CancellationTokenSource());
        var connecting = Client.ConnectAsync(_url, new ConnectOptions { Transport = () => transport }, source.Token);
        source.Cancel();
        await FailsAsync<OperationCanceledException>(connecting);
        Expect(true, transport.IsClosed);
    }

    // It awaits nothing, so no other thread can have had a part.
    public static void AReplacedTransportAndClockNeedNoThread()
    {
        var (clock, transports) = (new ManualClock(), new List<ScriptedTransport>());
        var room = ScriptedRoom(clock, transports);
        Expect("wss://game.invalid/play/ws", transports[0].Url!.ToString());

        var heard = 0;
        room.OnMessage("hello", _ => heard++);
        transports[0].Say("{'msg': 'hello', 'room': 1}");
        Expect(0, heard);
        RunPending();
        Expect(1, heard);

        for (var second = 0; transports.Count == 1 && second < 30; second++)
        {
            clock.Advance(1);
            RunPending();
        }
        Expect(("ping", true, ClientStatus.Reconnecting), (transports[0].Sent[^1]["op"].Text, transports[0].IsAborted, room.Client.Status));
        transports[1].Listener.Opened();
        RunPending();
        Expect(Value.Map(("resumeToken", "t"), ("seen", 3)), transports[1].Sent[0]["data"]);
    }

    public static void ABrokenMessageClosesTheClient()
    {
        foreach (var broken in new[] { "", "{", "[]", "\u0002\u0001\u0000\u0000\u007f", "{'event': 'patch', 'room': 1, 'data': [{'op': 'remove', 'path': '/a'}]}" })
        {
            var transports = new List<ScriptedTransport>();
            var client = ScriptedRoom(new ManualClock(), transports).Client;
            transports[0].Say(broken);
            RunPending();
            Expect((RefusalCodes.ConnectionLost, 1), (client.CloseReason?.Code, Logged.Count));
            Logged.Clear();
        }
    }

    public static async Task AFailureToConnectGivesItsCause()
    {
        // Bound but not listening, so it refuses every connection.
        using var nobody = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        nobody.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        var refusal = await FailsAsync<RefusalException>(Client.ConnectAsync($"http://{nobody.LocalEndPoint}"));
        Expect((RefusalCodes.ConnectionFailed, true), (refusal.Code, refusal.Message.Contains(refusal.InnerException!.GetBaseException().Message.Trim())));
    }

    public static async Task APauseOfTheGameRunsOutNoTimeout()
    {
        var (clock, transports) = (new ManualClock(), new List<ScriptedTransport> { new() });
        var connecting = ConnectAsync(_url, new ConnectOptions { Transport = () => transports[0], Clock = clock });
        clock.Advance(60);
        transports[0].Listener.Opened();
        Expect(ClientStatus.Connected, (await connecting).Status);

        (clock, transports) = (new ManualClock(), new List<ScriptedTransport>());
        var client = ScriptedRoom(clock, transports).Client;
        void StayOffline(double step, int steps)
        {
            while (steps-- > 0)
            {
                transports[^1].Listener.Closed(1006);
                clock.Advance(step);
                RunPending();
            }
        }
        StayOffline(3600, 1);
        StayOffline(3600, 1);
        StayOffline(1, 110);
        Expect(ClientStatus.Reconnecting, client.Status);
        StayOffline(1, 20);
        Expect(RefusalCodes.ReconnectTimeout, client.CloseReason?.Code);
    }

    public static void MessagesKeepTheirOrderWhenACallbackRunsTheLoop()
    {
        var (transports, heard) = (new List<ScriptedTransport>(), new List<int>());
        var room = ScriptedRoom(new ManualClock(), transports);
        void Say(int number) => transports[0].Say($"{{'msg': 'count', 'room': 1, 'data': {number}}}");
        room.OnMessage("count", number =>
        {
            if (number == 1) Say(3);
            RunPending();
            heard.Add((int)number);
        });
        Say(1);
        Say(2);
        RunPending();
        Expect("1 2 3", string.Join(" ", heard));

        async Task AwaitAndRunAsync()
        {
            await room.CallAsync("any");
            Say(5);
            RunPending();
            heard.Add(6);
        }
        _ = AwaitAndRunAsync();
        transports[0].Say("{'re': 2, 'ok': null}");
        Say(4);
        RunPending();
        Expect("1 2 3 4 5 6", string.Join(" ", heard));
    }

    public static async Task ARequestThatIsTooDeepFailsAndDoesNotHang()
    {
        var client = (await NewHerdAsync()).Client;
        async Task NoteAsync(int depth) => await client.CallAsync("note", Enumerable.Range(0, depth).Aggregate(Value.Null, (inner, _) => Value.List(inner)));
        Expect(RefusalCodes.BadRequest, (await FailsAsync<RefusalException>(NoteAsync(255))).Code);
        await FailsAsync<ArgumentException>(NoteAsync(256));
        await FailsAsync<ArgumentException>(NoteAsync(100_000));
    }

    private static Room ScriptedRoom(ManualClock clock, List<ScriptedTransport> transports)
    {
        ITransport Dial()
        {
            transports.Add(new ScriptedTransport());
            return transports[^1];
        }
        var connecting = ConnectAsync("https://game.invalid/play/", new ConnectOptions { Transport = Dial, Clock = clock });
        transports[0].Listener.Opened();
        for (var frame = 0; frame < 5; frame++) RunPending();
        Expect(true, connecting.IsCompleted);
        _ = connecting.Result.LoginAsync("zone");
        transports[0].Say("{'re': 1, 'ok': {'user': {'id': 1}, 'resumeToken': 't'}}");
        transports[0].Say("{'event': 'roomJoined', 'room': 1, 'data': {'id': 1, 'name': 'Room'}}");
        RunPending();
        return connecting.Result.Room!;
    }
}
