namespace Reynard
{
    /// <summary>A room, its id or its name. The default is the room last joined.</summary>
    public readonly struct RoomRef
    {
        private RoomRef(Value idOrName, string? code = null) => (IdOrName, Code) = (idOrName, code);

        internal Value IdOrName { get; }

        /// <summary>An unlisted room that has been left opens only to this.</summary>
        internal string? Code { get; }

        public static implicit operator RoomRef(long id) => new(id);

        public static implicit operator RoomRef(string name) => new(name);

        public static implicit operator RoomRef(Room room) => new(room.Id, room.Code);

        public static implicit operator RoomRef(RoomInfo room) => new(room.Id, room.Code);

        /// <summary>For joining an unlisted room.</summary>
        public static RoomRef WithCode(string code) => new(Value.Null, code);
    }
}
