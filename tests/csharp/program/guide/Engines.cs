// Stands in for the engines, so that the compiler checks how the guide's samples use the client. They are never run.

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public static GameObject Instantiate(GameObject original) => original;

        public static void Destroy(GameObject target) { }
    }

    public class GameObject
    {
        public Transform transform = new();
    }

    public class Transform
    {
        public Vector3 position;
    }

    public struct Vector3
    {
        public Vector3(float x, float y, float z) { }
    }

    public static class Debug
    {
        public static void LogException(System.Exception error) { }
    }
}

namespace Godot
{
    public class Label
    {
        public string Text { get; set; } = "";

        public virtual void _Ready() { }

        public virtual void _ExitTree() { }
    }

    public static class GD
    {
        public static void PushError(string message) { }
    }
}
