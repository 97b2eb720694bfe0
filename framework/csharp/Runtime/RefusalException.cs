using System;

namespace Reynard
{
    /// <summary>A "no" from the server, or from the client when the connection fails.</summary>
    public sealed class RefusalException : Exception
    {
        public RefusalException(string code, string message, Exception? cause = null) : base(message, cause) => Code = code;

        /// <summary>One of <see cref="RefusalCodes"/>, or a feature's or the game's own.</summary>
        public string Code { get; }

        public override string ToString() => $"[{Code}] {base.ToString()}";

        internal static RefusalException From(Value reason) => new(reason["code"].Text, reason["message"].Text);

        internal static RefusalException Lost(string message = "The connection was lost.", Exception? cause = null) =>
            new(RefusalCodes.ConnectionLost, message, cause);
    }

    public static class RefusalCodes
    {
        public const string AlreadyInRoom = "alreadyInRoom";
        public const string AlreadyLoggedIn = "alreadyLoggedIn";
        public const string BadName = "badName";
        public const string BadRequest = "badRequest";
        public const string BadToken = "badToken";
        public const string Banned = "banned";
        public const string Busy = "busy";
        public const string Conflict = "conflict";
        public const string ConnectionClosed = "connectionClosed";
        public const string ConnectionFailed = "connectionFailed";
        public const string ConnectionLost = "connectionLost";
        public const string InternalError = "internalError";
        public const string Kicked = "kicked";
        public const string LoginRefused = "loginRefused";
        public const string MatchUnderWay = "matchUnderWay";
        public const string NameTaken = "nameTaken";
        public const string NoMatch = "noMatch";
        public const string NoSession = "noSession";
        public const string NoSuchRoom = "noSuchRoom";
        public const string NoSuchUser = "noSuchUser";
        public const string NoSuchZone = "noSuchZone";
        public const string NotAllowed = "notAllowed";
        public const string NotEligible = "notEligible";
        public const string NotGameRoom = "notGameRoom";
        public const string NotHost = "notHost";
        public const string NotInRoom = "notInRoom";
        public const string NotLoggedIn = "notLoggedIn";
        public const string NotPlaying = "notPlaying";
        public const string NotSeated = "notSeated";
        public const string OutcomeUnknown = "outcomeUnknown";
        public const string PlayerAway = "playerAway";
        public const string ReconnectTimeout = "reconnectTimeout";
        public const string RepeatedRequest = "repeatedRequest";
        public const string Replaced = "replaced";
        public const string RoomElsewhere = "roomElsewhere";
        public const string RoomFull = "roomFull";
        public const string RoomLocked = "roomLocked";
        public const string ServerStopped = "serverStopped";
        public const string StoreUnavailable = "storeUnavailable";
        public const string TakenOver = "takenOver";
        public const string TooFewPlayers = "tooFewPlayers";
        public const string TooManyConnections = "tooManyConnections";
        public const string TooManyRooms = "tooManyRooms";
        public const string Unavailable = "unavailable";
        public const string UnknownCommand = "unknownCommand";
        public const string WrongPassword = "wrongPassword";
        public const string ZoneFull = "zoneFull";
    }
}
