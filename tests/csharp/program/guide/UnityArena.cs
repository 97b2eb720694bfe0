using System.Threading;
using Reynard;
using UnityEngine;

public class UnityArena : MonoBehaviour
{
    public GameObject prefab = null!;
    private Client? client;
    private Interpolation? playback;
    private readonly CancellationTokenSource destroyed = new();

    private async void Start()
    {
        client = await Client.ConnectAsync("http://localhost:8080", new ConnectOptions { Log = Debug.LogException }, destroyed.Token);
        await client.LoginAsync("arena");
        playback = new Interpolation((await client.JoinMeAsync())!);
        var blobs = playback.Entities("/blobs");
        blobs.Added += blob => Place(blob, (GameObject)(blob.Tag = Instantiate(prefab)));
        blobs.Changed += blob => Place(blob, (GameObject)blob.Tag!);
        blobs.Removed += blob => Destroy((GameObject)blob.Tag!);
    }

    private static void Place(Entity blob, GameObject sprite) =>
        sprite.transform.position = new Vector3((float)blob["x"], (float)blob["y"], 0);

    private void Update() => playback?.Update();

    private void OnDestroy()
    {
        destroyed.Cancel();
        client?.Dispose();
    }
}
