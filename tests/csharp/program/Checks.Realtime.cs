using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Reynard;

internal static partial class Checks
{
    // On .NET, by all threads. Mono can only tell what the game's thread has allocated.
    private static readonly Func<bool, long> Allocated = typeof(GC).GetMethod("GetTotalAllocatedBytes") is { } total
        ? (Func<bool, long>)total.CreateDelegate(typeof(Func<bool, long>))
        : _ => GC.GetAllocatedBytesForCurrentThread();

    public static async Task ReadingEntityUpdatesAllocatesNothing()
    {
        const int Sheep = 50, Span = 70;
        var room = await NewHerdAsync();
        using var interpolation = new Interpolation(room);
        var (sheep, shown) = (room.Entities("/sheep"), interpolation.Entities("/sheep"));
        var (spans, steady) = (new List<(long Bytes, int Changes)>(20), new TaskCompletionSource<bool>());
        var (updates, changes, sum, before) = (0, 0, 0.0, Allocated(true));
        sheep.Changed += each => changes++;
        room.Updated += _ =>
        {
            interpolation.Update();
            foreach (var each in shown) sum += (double)each["x"] + (double)each["y"] + each["name"].Text.Length;
            if (++updates % Span != 0) return;
            // The buffers grow in the first span, and once more if a busy machine makes a burst.
            spans.Add((Allocated(true) - before, changes));
            if (spans[^1].Bytes == 0 || spans.Count == 10) steady.TrySetResult(true);
            (before, changes) = (Allocated(true), 0);
        };
        await room.CallAsync("breed", Value.Map(("count", Sheep)));
        await steady.Task;
        Console.Error.WriteLine($"Bytes and changes in each {Span} updates: {string.Join(" ", spans)}");
        Expect((true, true), (spans[0].Bytes > 0, sum > 0));
        Expect((0L, Sheep * Span), spans[^1]);
    }

    public static async Task AnEntityIsOneObjectFromAddedToRemoved()
    {
        var (network, log) = (new Network(), new List<string>());
        var room = await NewHerdAsync(new ConnectOptions { Transport = network.Dial });
        await room.CallAsync("breed", Value.Map(("count", 1)));
        await UntilAsync(() => room.State["sheep"].Count == 1);
        var (sheep, changes) = (room.Entities("/sheep"), 0);
        sheep.Added += each => log.Add($"added {each.Tag = each.Key}");
        sheep.Changed += each => changes++;
        sheep.Removed += each => log.Add($"removed {each.Tag}");
        network.Cut();
        await room.CallAsync("breed", Value.Map(("count", 2)));
        await UntilAsync(() => sheep.Count == 2 && changes > 3);
        Expect(room.State["sheep"]["1"], sheep.Find("1")!.ToValue());
        await room.CallAsync("breed", Value.Map(("count", 0)));
        await UntilAsync(() => sheep.Count == 0);
        Expect("added 0, added 1, removed 0, removed 1", string.Join(", ", log));
    }

    public static void InterpolationMakesUnevenUpdatesSteady()
    {
        // In milliseconds. The entity moves one unit in each, and every other update is 40 late.
        foreach (var tick in new[] { 50, 1000 })
        {
            var (clock, transports) = (new ManualClock(), new List<ScriptedTransport>());
            var room = ScriptedRoom(clock, transports);
            using var interpolation = new Interpolation(room);
            var (shown, last, next) = (interpolation.Entities("/dots"), 0.0, 0);
            for (var now = 0; now < 8000; now += 10, clock.Advance(0.01))
            {
                if (now == (next * tick) + (next % 2 * 40))
                {
                    var x = next++ * tick;
                    transports[0].Say($"{{'event': 'state', 'room': 1, 'time': {100_000 + x}e-3, 'tickRate': {1000 / tick}, 'data': {{'dots': {{'a': {{'x': {x}}}}}}}}}");
                }
                RunPending();
                interpolation.Update();
                var place = (double)shown.Find("a")!["x"];
                if (now > 4000) Expect((10.0, tick + 40.0 + 20), (Math.Round(place - last), Math.Round(now - place)));
                Expect(Math.Round(place), Math.Round((room.SeenAt!.Value - 100) * 1000));
                last = place;
            }
            room.Input("shoot");
            Expect(room.SeenAt, (double?)transports[0].Sent[^1]["seenAt"]);
        }
    }

    public static async Task PredictionRunsAheadAndIsCorrectedGradually()
    {
        var (network, clock) = (new Network(), new ManualClock());
        var room = await NewHerdAsync(new ConnectOptions { Transport = network.Dial, Clock = clock });
        var dogs = room.Entities("/dogs");
        // It does not know of the wall at 10.
        using var prediction = new Prediction<double>(room, "run", () => dogs.Find("rex"), (dog, by, dt) => dog["x"] = (double)dog["x"] + by, by => Value.Map(("by", by)));
        var sent = 0;
        prediction.OnInput = (_, _) => sent++;
        double Frame(double seconds, double by)
        {
            clock.Advance(seconds);
            return Math.Round((double)prediction.Update(by)!["x"], 3);
        }

        network.IsHolding = true;
        Expect((0.0, 2.0, 6.0, 14.0), (Frame(0, 4), Frame(0.5 / 30, 4), Frame(1.0 / 30, 4), Frame(2.0 / 30, 4)));
        Expect((3, 0.0), (sent, (double)dogs.Find("rex")!["x"]));
        network.Release();
        await UntilAsync(() => room.LastInput == 3);
        Expect((10.0, 14.0), ((double)dogs.Find("rex")!["x"], Frame(0, 0)));
        Expect(Math.Round(10 + (4 / Math.E), 3), Frame(prediction.SmoothTime, 0));
        Expect(10.0, Enumerable.Range(0, 5).Select(_ => Frame(0.2, 0)).ToArray()[^1]);
    }
}
