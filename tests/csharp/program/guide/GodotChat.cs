using System.Threading;
using Godot;
using Reynard;

public partial class GodotChat : Label
{
    private Client? client;
    private readonly CancellationTokenSource exited = new();

    public override async void _Ready()
    {
        client = await Client.ConnectAsync("http://localhost:8080", new ConnectOptions { Log = error => GD.PushError(error.ToString()) }, exited.Token);
        client.PublicMessage += message => Text += $"{message.User.Name}: {message.Text}\n";
        await client.LoginAsync("lobby");
        await client.JoinMeAsync();
        await client.PublicMessageAsync("Hello from Godot");
    }

    public override void _ExitTree()
    {
        exited.Cancel();
        client?.Dispose();
    }
}
