using System.Threading;
using System.Threading.Tasks;

namespace Reynard
{
    internal static class Tasks
    {
        /// <summary>For a request whose failure the game hears of in another way.</summary>
        public static async void IgnoreRefusal(this Task task)
        {
            try
            {
                await task;
            }
            catch (RefusalException)
            {
            }
        }

        /// <summary>Stops the waiting, and not the task.</summary>
        public static async Task UnlessCancelled(this Task task, CancellationToken cancellation)
        {
            var cancelled = new TaskCompletionSource<bool>();
            using var registration = cancellation.Register(() => cancelled.TrySetCanceled(cancellation));
            await await Task.WhenAny(task, cancelled.Task);
        }
    }
}
