// Carries out the conformance suite's orders on the C# client. See docs/contributing/conformance.md.

using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Threading.Tasks;
using Reynard;

internal static class Driver
{
    private const BindingFlags AnyCase = BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase;

    private static readonly List<object> Objects = new();
    private static readonly Dictionary<long, Action> Unsubscribes = new();
    private static readonly StreamWriter Output = new(Console.OpenStandardOutput()) { AutoFlush = true };

    public static async Task RunAsync()
    {
        var (input, bytes, unread) = (Console.OpenStandardInput(), new byte[1 << 20], new List<byte>());
        // Orders that came in one write begin together, with no message from a server between them.
        for (int count; (count = await Task.Run(() => input.Read(bytes, 0, bytes.Length))) > 0;)
        {
            unread.AddRange(new ArraySegment<byte>(bytes, 0, count));
            for (int end; (end = unread.IndexOf((byte)'\n')) >= 0; unread.RemoveRange(0, end + 1))
            {
                Answer(Value.Parse(Encoding.UTF8.GetString(unread.GetRange(0, end).ToArray())));
            }
        }
    }

    private static async void Answer(Value order)
    {
        try
        {
            var result = CarryOut(order);
            if (result is Task task)
            {
                await task;
                result = task.GetType().GetProperty("Result")?.GetValue(task);
            }
            var isVoid = order["do"] == "call" && Find(order, "Async")?.ReturnType == typeof(Task);
            Print(order, "ok", isVoid ? Value.Null : Encode(result));
        }
        catch (Exception error)
        {
            Print(order, error is RefusalException ? "refused" : "failed", error is RefusalException ? Encode(error) : error.ToString());
        }
    }

    private static object? CarryOut(Value order)
    {
        switch (order["do"].Text)
        {
            case "connect":
                var options = new ConnectOptions { Log = error => Environment.FailFast(error.ToString()) };
                foreach (var key in order["options"].Keys)
                {
                    var property = typeof(ConnectOptions).GetProperty(key, AnyCase);
                    property.SetValue(options, Decode(order["options"][key], property.PropertyType));
                }
                return Client.ConnectAsync(order["url"].Text, options);
            case "get":
                return Get(order);
            case "call":
                return Call(order);
            case "listen":
                Unsubscribes[(long)order["id"]] = Listen(order);
                return null;
            default:
                Unsubscribes[(long)order["listener"]]();
                return null;
        }
    }

    private static object TargetOf(Value order) => Objects[(int)order["target"]["$object"]];

    private static object? Get(Value order) => TargetOf(order).GetType().GetProperty(order["name"].Text, AnyCase).GetValue(TargetOf(order));

    private static MethodInfo? Find(Value order, string suffix) => TargetOf(order).GetType().GetMethod(order["name"].Text + suffix, AnyCase);

    private static object? Call(Value order)
    {
        var (method, args, options) = (Find(order, "Async") ?? Find(order, "")!, order["args"], order["options"]);
        var parameters = method.GetParameters();
        if (options.Keys.Except(parameters.Select(each => each.Name).Append("code")).Any()) throw new ArgumentException($"Not all of {options} are options.");
        var given = parameters.Select((each, at) =>
            at < args.Count ? Decode(args[at], each.ParameterType)
            : options.Has(each.Name) ? Decode(options[each.Name], each.ParameterType)
            : at == 0 && options.Has("code") ? RoomRef.WithCode(options["code"].Text)
            : each.DefaultValue);
        return method.Invoke(TargetOf(order), given.ToArray());
    }

    private static Action Listen(Value order)
    {
        var (source, room, name) = ((EventSource)TargetOf(order), TargetOf(order) as Room, (string?)order["args"][0] ?? "");
        void Hear(params Value[] heard) => Print(order, "heard", order["read"].IsNull ? Value.List(heard) : Value.List(Encode(Get(order["read"]))));
        if (order["name"] == "on" && source.GetType().GetEvent(name, AnyCase) is { } typed)
        {
            Action<object?> hear = data => Hear(name == "roomLeft" ? Value.Map(("reason", (string?)data)) : Encode(data));
            var handler = typed.EventHandlerType == typeof(Action) ? new Action(() => hear(null))
                : name == "statusChanged" ? new Action<ClientStatus>(status => hear(status))
                : Delegate.CreateDelegate(typed.EventHandlerType, hear.Target, hear.Method);
            typed.AddEventHandler(source, handler);
            return () => typed.RemoveEventHandler(source, handler);
        }
        var subscription = order["name"].Text switch
        {
            "on" => source.On(name, (data, _) => Hear(data)),
            "onMessage" => source.OnMessage(name, data => Hear(data)),
            "onState" => room!.OnState(name, part => Hear(part)),
            "onMatch" => room!.OnMatch(match => Hear(Encode(match))),
            "onAdd" => room!.OnAdd(name, (item, key) => Hear(item, key)),
            "onChange" => room!.OnChange(name, (item, key, before) => Hear(item, key, before)),
            "onRemove" => room!.OnRemove(name, (item, key) => Hear(item, key)),
            var other => throw new ArgumentException($"There is no {other}."),
        };
        return subscription.Dispose;
    }

    private static object? Decode(Value value, Type type)
    {
        if (type == typeof(Value)) return value;
        if (type == typeof(RoomRef)) return value.Has("$object") ? (Room)Objects[(int)value["$object"]] : value.Kind == ValueKind.Text ? (RoomRef)value.Text : (long)value;
        if (value.IsNull || value.Kind == ValueKind.Text) return (string?)value;
        return value.Kind == ValueKind.Bool ? (bool)value : Convert.ChangeType((double)value, Nullable.GetUnderlyingType(type) ?? type, null);
    }

    private static Value Encode(object? thing)
    {
        if (thing is EventSource && !Objects.Contains(thing)) Objects.Add(thing);
        // Each property is read, so that one which does not fit what the server sends fails the scenario.
        foreach (var property in (thing as Shape)?.GetType().GetProperties() ?? Array.Empty<PropertyInfo>()) Encode(property.GetValue(thing));
        return thing switch
        {
            null => Value.Null,
            Value value => value,
            Shape shape => shape.Json,
            string text => text,
            bool truth => truth,
            ClientStatus status => status.ToString().ToLowerInvariant(),
            EventSource => Value.Map(("$object", Objects.IndexOf(thing))),
            RefusalException refusal => Value.Map(("code", refusal.Code), ("message", refusal.Message)),
            IEnumerable<Room> rooms => Value.Map(rooms.Select(room => ($"{room.Id}", Encode(room))).ToArray()),
            IEnumerable<Member> users => Value.Map(users.Select(user => ($"{user.Id}", Encode(user))).ToArray()),
            IEnumerable items => Value.ListOf(items.Cast<object>(), Encode),
            _ => Convert.ToDouble(thing, null),
        };
    }

    private static void Print(Value order, string key, Value value) => Output.WriteLine(Value.Map(("id", order["id"]), (key, value)).ToString());
}
