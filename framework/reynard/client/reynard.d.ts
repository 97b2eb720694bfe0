// The Reynard client, generated from framework/js/src by `make js`. Do not edit.
/** A value whose shape the server or the game decides. */
type Untyped = any;

declare const clientEvents: unique symbol;
declare const roomEvents: unique symbol;
/** A subclass gives Client its methods, and names the events that only a client hears. */
declare abstract class ClientCalls<Events = object> {
    readonly [clientEvents]: Events;
}
/** A subclass gives Room its methods, and names the events that a room hears too. */
declare abstract class RoomCalls<Events = object> {
    readonly [roomEvents]: Events;
}

interface MatchSeat {
    /** During a match, its index in `seats`. Afterwards it is nobody else's until the next match starts. */
    number: number;
    key: string;
    name: string;
    team: number | null;
    isReady: boolean;
    isAway: boolean;
    /** Whether a bot plays it now. */
    isBot: boolean;
    hasLeft: boolean;
}
interface MatchStanding extends Pick<MatchSeat, "number" | "key" | "name" | "team"> {
    /** From 1, and shared by those who drew. Null in a match that was abandoned. */
    place: number | null;
    score: number | null;
    /** The new one, once the match has been rated. */
    rating: number | null;
    ratingChange: number | null;
}
interface MatchResult {
    /** The best first. */
    standings: MatchStanding[];
    isForfeit: boolean;
    isAbandoned: boolean;
    isRated: boolean;
    details: Untyped;
    /** Null for somebody who was not in that match. */
    me: MatchStanding | null;
}
interface Match {
    phase: "waiting" | "playing" | "over";
    /** How many matches have started in this room. */
    number: number;
    start: "ready" | "host" | "full" | "manual";
    minPlayers: number;
    maxPlayers: number;
    /** Whether bots make up the number to `minPlayers`. */
    fillSeats: boolean;
    hostKey: string | null;
    /** When a countdown ends, in seconds by the server's clock. */
    startsAt: number | null;
    seats: MatchSeat[];
    /** Of the last match, until the next one starts. */
    result: MatchResult | null;
    /** Null for somebody who only watches. */
    me: MatchSeat | null;
    isHost: boolean;
}
/** A match as every member is sent it. */
type SharedMatch = Omit<Match, "me" | "isHost" | "result"> & {
    result: Omit<MatchResult, "me"> | null;
};
declare class MatchCalls extends ClientCalls {
    /** Says whether the user is ready for the room's match. */
    setReady(this: Client, isReady?: boolean, options?: {
        room?: RoomRef;
    }): Promise<void>;
    /** Starts the match. It is for the host of a match whose `start` is "host". */
    startMatch(this: Client, options?: {
        room?: RoomRef;
    }): Promise<void>;
    /** Asks to play again once the match is over. */
    rematch(this: Client, options?: {
        room?: RoomRef;
    }): Promise<void>;
}
interface MatchEvents {
    /** The whole match, as every member is sent it. `onMatch` is easier to use. */
    matchChanged: SharedMatch | null;
}
declare class RoomMatchCalls extends RoomCalls<MatchEvents> {
    /** The client's method, for this room. */
    setReady(this: Room, isReady?: boolean): Promise<void>;
    /** The client's method, for this room. */
    startMatch(this: Room): Promise<void>;
    /** The client's method, for this room. */
    rematch(this: Room): Promise<void>;
    /** Calls the listener with `room.match`: at once if there is one, and after each change. */
    onMatch(this: Room, listener: (match: Match, room: Room) => void): Unsubscribe;
}

/** What an extension takes and sends. */
interface ExtensionSchema {
    /** By name: `{ data, result }`, and `isInput: true` for a tick input. */
    commands: object;
    /** By name, their data. */
    messages: object;
}
interface RoomSchema extends ExtensionSchema {
    view: unknown;
}
interface ZoneSchema extends ExtensionSchema {
    /** The schema of the rooms that a user joins. */
    room: RoomSchema;
    /** The schemas of the rooms whose names are known. */
    rooms?: object;
    /** The schemas of the rooms of matchmaking's games. */
    games?: object;
}
type IfUntyped<Schema, Then, Else> = 0 extends 1 & Schema ? Then : Else;
type Field<Holder, Key> = Key extends keyof Holder ? Holder[Key] : never;
type Command<Schema extends ExtensionSchema, Name> = Field<Schema["commands"], Name>;
type CommandName<Schema extends ExtensionSchema> = keyof Schema["commands"] & string;
type InputName<Schema extends ExtensionSchema> = IfUntyped<Schema, string, {
    [Name in CommandName<Schema>]: Command<Schema, Name> extends {
        isInput: true;
    } ? Name : never;
}[CommandName<Schema>]>;
type MessageName<Schema extends ExtensionSchema> = keyof Schema["messages"] & string;
/** The arguments after a command's name. `data` may be left out if all of its keys may. */
type CommandArguments<Schema extends ExtensionSchema, Name, Options> = IfUntyped<Schema, [
    data?: object,
    options?: Options
], Record<never, never> extends Field<Command<Schema, Name>, "data"> ? [data?: Field<Command<Schema, Name>, "data">, options?: Options] : [data: Field<Command<Schema, Name>, "data">, options?: Options]>;
/** `Fallback` is what the caller has named, as in `call<number>("count")`. */
type CommandResult<Schema extends ExtensionSchema, Name, Fallback = Untyped> = IfUntyped<Schema, Fallback, Field<Command<Schema, Name>, "result">>;
type MessageData<Schema extends ExtensionSchema, Name, Fallback = Untyped> = IfUntyped<Schema, Fallback, Field<Schema["messages"], Name>>;
type ViewOf<Schema extends RoomSchema, Fallback = Untyped> = IfUntyped<Schema, Fallback, Schema["view"]>;
type RoomOf<Schema extends ZoneSchema> = Schema["room"];
/** The schema of the room or game of that name. */
type RoomCalled<Schema extends ZoneSchema, List extends "rooms" | "games", Name> = IfUntyped<Schema, Untyped, Name extends keyof Schema[List] ? Extract<Schema[List][Name], RoomSchema> : Schema["room"]>;
type Step<Value, Key extends string> = Value extends readonly unknown[] ? Key extends keyof Value & `${number}` ? Value[Key] : Key extends `${number}` ? Value[number] : never : Value extends object ? Key extends keyof Value ? Value[Key] : Key extends `${infer Index extends keyof Value & number}` ? Value[Index] : never : never;
type Descend<Value, Path extends string> = unknown extends Value ? Value : Path extends `${string}~${string}` ? Untyped : Path extends `${infer Key}/${infer Rest}` ? Descend<Next<Value, Key>, Rest> : Next<Value, Path>;
type Next<Value, Key extends string> = string extends Key ? string extends keyof NonNullable<Value> ? Step<Value, Key> : Untyped : Step<Value, Key>;
/** The part of the view at a JSON pointer. It is `never` if the view has no such part. */
type PartOf<Schema extends RoomSchema, Path extends string, Fallback = Untyped> = IfUntyped<Schema, Fallback, string extends Path ? Fallback : Path extends `/${infer Rest}` ? Descend<Schema["view"], Rest> : Path extends "" ? Schema["view"] : never>;
/** An item of the map at a JSON pointer. */
type ItemOf<Schema extends RoomSchema, Path extends string, Fallback = Untyped> = IfUntyped<Schema, Fallback, string extends Path ? Fallback : ValueIn<NonNullable<PartOf<Schema, Path>>>>;
type ValueIn<Part> = IfUntyped<Part, Untyped, Part extends object ? Exclude<Part[keyof Part], undefined> : unknown>;
/** A JSON pointer that the view has. */
type PathIn<Schema extends RoomSchema, Path extends string> = Path & ([PartOf<Schema, Path>] extends [never] ? "a path that the view has" : unknown);

interface Room<Schema extends RoomSchema = Untyped> extends FeatureRoomCalls {
}
/** One stay in a room. It lasts through a resume; joining the same room again gives a new object. */
declare class Room<Schema extends RoomSchema = Untyped> implements Omit<RoomInfo, "codeVersion"> {
    #private;
    readonly id: number;
    readonly name: string;
    /** With which others join a private room. A listed room has none. */
    readonly code: string | undefined;
    readonly group: string;
    readonly isGame: boolean;
    readonly isLimbo: boolean;
    readonly hasPassword: boolean;
    readonly isLocked: boolean;
    readonly ownerId: number | null;
    /** Without the spectators. In a limbo room, the counts stay as they were at the join. */
    readonly userCount: number;
    readonly maxUsers: number;
    readonly spectatorCount: number;
    readonly maxSpectators: number;
    /**
     * The members by id, spectators included. A limbo room shows only the user. A change makes a new member object, so
     * read it from here again.
     */
    readonly users: ReadonlyMap<number, Member>;
    /** The room's variables. Other clients may have chosen them, so check their types. */
    readonly variables: Variables;
    /** The user's view of the room, or null until it comes. Each change makes a new value; don't modify it. */
    readonly state: ViewOf<Schema> | null;
    /** Null unless the room's extension declares a match. Each change makes a new value. */
    readonly match: Match | null;
    /** False once the user has left. */
    readonly joined: boolean;
    /** Ticks a second. Null if the room does not tick, and until the view comes. */
    readonly tickRate: number | null;
    /** The moment that `state` shows, by the server's clock. Null if the view is not timed. */
    readonly time: number | null;
    /** The number of the user's last input whose effect is in `state`. It is 0 at first and after a reset. */
    readonly lastInput: number;
    /** The moment that the player is being shown, which calls and inputs carry. An `Interpolation` sets it. */
    seenAt: number | null;
    /** This client's own entry in `users`. */
    get me(): Member | null;
    /** Runs a command of the room's extension and gives what it returns. */
    call<Result = Untyped, Name extends CommandName<Schema> = CommandName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, {
        ext?: string;
    }>): Promise<CommandResult<Schema, Name, Result>>;
    /** Runs a command without asking for an answer. The server's refusal goes to the client's `error` event. */
    send<Name extends CommandName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, {
        ext?: string;
    }>): void;
    /**
     * Sends a tick input, and gives its number. While the client is reconnecting, and after the user has left the room,
     * it sends nothing and gives null.
     */
    input<Name extends InputName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, never>): number | null;
    /** The client's method, for this room. */
    publicMessage(text: string, options?: {
        params?: Params;
    }): Promise<void>;
    /** The client's method, for this room. */
    setDisplayName(displayName: string | null): Promise<void>;
    /** Leaves this room. */
    leave(): Promise<void>;
    /** Listens to one of the `RoomEvents`, from this room only. */
    on<Event extends keyof RoomEvents>(event: Event, listener: (data: RoomEvents[Event], room: Room<Schema>) => void): Unsubscribe;
    /** Listens to an extension's message, from this room only. */
    onMessage<Data = Untyped, Name extends MessageName<Schema> = MessageName<Schema>>(name: Name, listener: (data: MessageData<Schema, Name, Data>, room: Room<Schema>) => void): Unsubscribe;
    /** Calls the listener with the view: at once if it has come, and after each change. */
    onState<View = Untyped>(listener: (view: ViewOf<Schema, View>, room: Room<Schema>) => void): Unsubscribe;
    /**
     * The same for the part at a JSON pointer, such as "/scores/0". A part that is missing is undefined.
     * Within a key, write `~0` for `~` and `~1` for `/`.
     */
    onState<Part = Untyped, Path extends string = string>(path: PathIn<Schema, Path>, listener: (part: PartOf<Schema, Path, Part> | undefined, room: Room<Schema>) => void): Unsubscribe;
    /**
     * Calls `listener(item, key)` for each item of the map at `path`: at once for those that are there, then for new
     * ones. What is missing, or is not a map, counts as an empty one.
     */
    onAdd<Item = Untyped, Path extends string = string>(path: PathIn<Schema, Path>, listener: (item: ItemOf<Schema, Path, Item>, key: string) => void): Unsubscribe;
    /** Calls the listener for each item that has stayed in the map, and differs. */
    onChange<Item = Untyped, Path extends string = string>(path: PathIn<Schema, Path>, listener: (item: ItemOf<Schema, Path, Item>, key: string, before: ItemOf<Schema, Path, Item>) => void): Unsubscribe;
    /** Calls the listener for each item that has left the map, as it last was. */
    onRemove<Item = Untyped, Path extends string = string>(path: PathIn<Schema, Path>, listener: (item: ItemOf<Schema, Path, Item>, key: string) => void): Unsubscribe;
}

type Role = "guest" | "user" | "moderator" | "admin";
/** Values that a client may have chosen: check their types. Each change makes a new object; don't modify it. */
type Variables = Readonly<Record<string, unknown>>;
/** Values to set, where null deletes. */
type Changes = Readonly<Record<string, unknown>>;
/** A game's own data, beside a login or a chat message. */
type Params = Record<string, unknown>;
interface User {
    id: number;
    name: string;
    /** How game state names the user. */
    key: string;
    role: Role;
}
interface Person {
    key: string;
    name: string;
}
interface Member extends User {
    /** The name to show in this room. It is `name` unless the seat has one of its own. */
    displayName: string;
    /** From 1 for the players of a game room. */
    playerId: number | null;
    isSpectator: boolean;
    /** The connection has dropped, and the seat is being kept. */
    isAway: boolean;
    isBot: boolean;
    variables: Variables;
}
interface RoomInfo {
    id: number;
    name: string;
    group: string;
    isGame: boolean;
    isLimbo: boolean;
    hasPassword: boolean;
    isLocked: boolean;
    ownerId: number | null;
    /** Without the spectators. */
    userCount: number;
    maxUsers: number;
    spectatorCount: number;
    maxSpectators: number;
    /** Only for a room whose extension declares a match. */
    matchPhase?: "waiting" | "playing" | "over";
    /** Of the room's extension, if it has one. */
    codeVersion: string | null;
    /** Only an unlisted room has one. */
    code?: string;
}
interface RoomList {
    rooms: RoomInfo[];
    /** The `after` of the next page. */
    next: number | null;
}
interface CreateRoomOptions {
    maxUsers?: number;
    maxSpectators?: number;
    isGame?: boolean;
    password?: string;
    group?: string;
    /** One of the zone's `roomExtensions`. */
    extension?: string;
    /** With false, outsiders cannot see the room, and enter it by its `code`. */
    isListed?: boolean;
}
interface JoinRoomOptions {
    /** The name that others see in this room. */
    displayName?: string;
    /** The room's. */
    password?: string;
    /** Only in a game room. */
    asSpectator?: boolean;
    /** True, the default, leaves the room last joined. False leaves none, and an id leaves that room. */
    leave?: boolean | number;
}
interface MyRooms extends RoomList {
    rooms: (RoomInfo & {
        variables: Variables;
    })[];
}
/** A room, its id or its name. */
type RoomRef = Room | RoomInfo | number | string;
/** Only `closed` is final. Later releases may add other values. */
type Status = "connected" | "reconnecting" | "closed" | (string & {});
type Unsubscribe = () => void;

interface UserInfo extends Person {
    role: Role;
    /** Seconds since 1970; null for a guest. */
    createdAt: number | null;
    profile: Variables;
}
declare class AccountCalls extends ClientCalls {
    /** Makes an account, and logs in to it. With a guest's token, it has that guest's key. */
    register(this: Client, zone: string, nick: string, password: string, options?: {
        guestToken?: string | null;
    }): Promise<User>;
    /** Makes an account of the guest who is logged in, under their name. They stay where they are. */
    registerGuest(this: Client, password: string): Promise<User>;
    /** Revokes every token, and gives a new one. */
    changePassword(this: Client, password: string, newPassword: string): Promise<string>;
    /** Without `token`, revokes all of the account's. */
    revokeToken(this: Client, options?: {
        token?: string;
    }): Promise<void>;
    /** For the header `Authorization: Bearer`. It lasts while this session stays on its node. */
    getRouteToken(this: Client): Promise<{
        zone: string;
        token: string;
    }>;
    /** Looks a user up; by default, oneself. */
    finger(this: Client, options?: {
        name?: string;
    }): Promise<UserInfo>;
    /** Sets these fields of the account's profile, where null deletes, and gives the whole profile. */
    setProfile(this: Client, profile: Changes): Promise<Variables>;
    /** Changes an account's role. */
    setRole(this: Client, name: string, role: Exclude<Role, "guest">): Promise<void>;
}

interface Friend extends Person {
    isOnline: boolean;
    variables: Variables;
}
interface FriendList {
    friends: Friend[];
    requests: Person[];
    blocked: Person[];
    /** One's own friend variables. */
    variables: Variables;
}
interface FriendEvents {
    /** A friend is new, has come or gone, or has new variables. */
    friendChanged: Friend;
    /** They have left the user's list. */
    friendRemoved: Person;
    /** They ask to be the user's friend. */
    friendRequest: Person;
    /** Their request has been answered or withdrawn. */
    friendRequestEnded: Person;
}
declare class FriendCalls extends ClientCalls<FriendEvents> {
    /** Gives the friends, the open requests and those who are blocked. Call it again after a `reset`. */
    getFriends(this: Client): Promise<FriendList>;
    /** Adds the account, or asks it if the zone needs permission. */
    addFriend(this: Client, name: string): Promise<void>;
    /** Accepts or declines that account's request. */
    answerFriendRequest(this: Client, name: string, accept: boolean): Promise<void>;
    /** Removes a friend, or withdraws a request. */
    removeFriend(this: Client, name: string): Promise<void>;
    /** The ids of the rooms that a friend is in. */
    locateFriend(this: Client, name: string | number): Promise<number[]>;
    /** Blocks a user, or unblocks them if `isBlocked` is false. */
    setBlocked(this: Client, name: string, options?: {
        isBlocked?: boolean;
    }): Promise<void>;
    /** Sets the variables that friends see, where null deletes. */
    setFriendVariables(this: Client, variables: Changes): Promise<void>;
}

/** The values that a room's variables must have. */
type Where = Readonly<Record<string, string | number | boolean>>;
interface FoundRoom extends RoomInfo {
    variables: Variables;
}
interface FoundRooms {
    rooms: FoundRoom[];
    next: number | null;
}
interface RoomVariableOptions {
    /** A variable that exists keeps its owner and its flags. */
    keepOwner?: boolean;
    /** Only their owner may write them. */
    isPrivate?: boolean;
    /** They stay until their owner leaves the zone, and not only the room. */
    isPersistent?: boolean;
}
interface FindRoomsOptions {
    group?: string;
    hasSpace?: boolean;
    limit?: number;
    /** The `next` of the page before. */
    after?: number | null;
}
interface VariableEvents {
    /** `user` is the sender. */
    objectMessage: {
        user: User;
        object: unknown;
    };
    /** Null is a variable that has gone. */
    roomVariables: {
        changes: Changes;
    };
    /** `user` is an id. Heard by the client, and by each room that has that user in `users`. */
    userVariables: {
        user: number;
        changes: Changes;
    };
}
declare class VariableCalls extends ClientCalls {
    /** Sets the user's own variables, where null deletes. */
    setUserVariables(this: Client, variables: Changes): Promise<void>;
    /** Sets a room's variables, where null deletes. */
    setRoomVariables(this: Client, variables: Changes, options?: RoomVariableOptions & {
        room?: RoomRef;
    }): Promise<void>;
    /** Sends any data to members of a room. `to` holds their names or ids, and the default is all the others. */
    objectMessage(this: Client, object: unknown, options?: {
        room?: RoomRef;
        to?: (string | number)[];
    }): Promise<void>;
    /** Gives a page of the rooms whose variables have these values. */
    findRooms(this: Client, where: Where, options?: FindRoomsOptions): Promise<FoundRooms>;
}
declare class VariableRoomCalls extends RoomCalls<VariableEvents> {
    /** The client's method, for this room. */
    setRoomVariables(this: Room, variables: Changes, options?: RoomVariableOptions): Promise<void>;
    /** The client's method, for this room. */
    objectMessage(this: Room, object: unknown, options?: {
        to?: (string | number)[];
    }): Promise<void>;
}

interface Invitation {
    id: number;
    /** The sender. */
    user: User;
    room: RoomInfo;
    /** Until it expires. */
    seconds: number;
}
interface ChangeRoomOptions {
    isLocked?: boolean;
    maxUsers?: number;
    maxSpectators?: number;
}
interface CreateGameOptions {
    /** Without it, others enter with the room's `code`. */
    isListed?: boolean;
    /** Values from the game's `choices`. */
    where?: Where;
    maxPlayers?: number;
    asSpectator?: boolean;
    displayName?: string;
}
interface ListedGame extends RoomInfo {
    /** Whether a stranger can join as a player. */
    isOpen: boolean;
    players: {
        name: string;
        isBot: boolean;
    }[];
    where: Where;
}
interface QueuePlace {
    game: string;
    /** Waited so far. */
    seconds: number;
}
interface MatchmakingEvents {
    /** For those who have called `getGames` with `watch`. */
    gamesChanged: {
        game: string;
        games: ListedGame[];
    };
    /** The user has begun to wait. It comes again after a reset or a reload of the page. */
    queueEntered: QueuePlace;
    /** The wait has ended. After `matched`, a `roomJoined` follows. The reason may also be an error code. */
    queueLeft: {
        game: string;
        reason: "matched" | "left" | "closed" | "partyChanged" | (string & {});
    };
    /** Somebody invites the user to a room. */
    invitation: Invitation;
    /** Both the sender and the invited user hear it. */
    invitationEnded: {
        id: number;
        outcome: "accepted" | "declined" | "expired" | "cancelled";
    };
}
declare class MatchmakingCalls extends ClientCalls<MatchmakingEvents> {
    /** Joins the game's oldest open room, or a new one. */
    quickJoin<Schema extends ZoneSchema, Game extends string>(this: Client<Schema>, game: Game, options?: {
        where?: Where;
        displayName?: string;
    }): Promise<Room<RoomCalled<Schema, "games", Game>>>;
    /** Makes a room of that game, and joins it as its owner. */
    createGame<Schema extends ZoneSchema, Game extends string>(this: Client<Schema>, game: Game, options?: CreateGameOptions): Promise<Room<RoomCalled<Schema, "games", Game>>>;
    /** With `watch`, the event `gamesChanged` brings each new list, until this is called with `watch: false`. */
    getGames(this: Client, game: string, options?: {
        watch?: boolean;
    }): Promise<ListedGame[]>;
    /** Waits for players of a similar rating. The event `queueLeft` tells how the wait has ended. */
    enterQueue(this: Client, game: string): Promise<void>;
    /** Gives the user's place in the queue, or null. Call it again after a `reset`. */
    getQueue(this: Client): Promise<QueuePlace | null>;
    /** Stops waiting for a game. */
    leaveQueue(this: Client): Promise<void>;
    /** Invites a user to a room. They get the event `invitation`. */
    invite(this: Client, name: string, options?: {
        room?: RoomRef;
    }): Promise<Invitation>;
    /** Gives the room that has been joined, or null after declining. */
    answerInvitation<Schema extends ZoneSchema>(this: Client<Schema>, id: number, accept: boolean, options?: {
        asSpectator?: boolean;
    }): Promise<Room<RoomOf<Schema>> | null>;
    /** Locks, unlocks or resizes a room, and gives its description. */
    changeRoom(this: Client, options: ChangeRoomOptions & {
        room?: RoomRef;
    }): Promise<RoomInfo>;
    /** Puts a user out of a room. */
    kickFromRoom(this: Client, name: string, options?: {
        room?: RoomRef;
    }): Promise<void>;
}
declare class MatchmakingRoomCalls extends RoomCalls {
    /** The client's method, for this room. */
    invite(this: Room, name: string): Promise<Invitation>;
    /** The client's method, for this room. */
    changeRoom(this: Room, options: ChangeRoomOptions): Promise<RoomInfo>;
    /** The client's method, for this room. */
    kickFromRoom(this: Room, name: string): Promise<void>;
}

interface Sanction {
    id: string;
    kind: "ban" | "mute";
    name: string | null;
    byAddress: boolean;
    guestsOnly: boolean;
    reason: string;
    /** The moderator's name; null for an extension. */
    by: string | null;
    /** Seconds since 1970. */
    since: number;
    until: number | null;
}
interface SanctionList {
    sanctions: Sanction[];
    next: string | null;
}
interface SanctionOptions {
    reason?: string;
    /** The default is for ever. */
    seconds?: number | null;
    /** Covers the user's address too. They must be online. */
    byAddress?: boolean;
}
interface ModerationEvents {
    /** `user` is null for the server. */
    announcement: {
        user: User | null;
        text: string;
    };
    /** The user may not chat until then, in seconds since 1970, or for ever. */
    muted: {
        reason: string;
        until: number | null;
    };
    /** The user's last mute has been lifted or has run out. */
    unmuted: Record<string, never>;
}
declare class ModerationCalls extends ClientCalls<ModerationEvents> {
    /** Disconnects the user. */
    kick(this: Client, name: string, options?: {
        reason?: string;
    }): Promise<void>;
    /** Keeps a user out for `seconds`, or for ever. */
    ban(this: Client, name: string, options?: SanctionOptions): Promise<Sanction>;
    /** Keeps a user from chatting for `seconds`, or for ever. */
    mute(this: Client, name: string, options?: SanctionOptions): Promise<Sanction>;
    /** Gives a page of the bans and mutes. */
    getSanctions(this: Client, options?: {
        after?: string | null;
    }): Promise<SanctionList>;
    /** Ends a ban or a mute. */
    liftSanction(this: Client, id: string): Promise<void>;
    /** To the zone, or with one of the options to a user, a room or every zone. */
    announce(this: Client, text: string, options?: {
        name?: string;
        room?: RoomRef;
        everywhere?: boolean;
    }): Promise<void>;
}
declare class ModerationRoomCalls extends RoomCalls {
    /** The client's method, for this room. */
    announce(this: Room, text: string): Promise<void>;
}

interface Party {
    id: string;
    leaderKey: string;
    /** The leader first. */
    members: {
        key: string;
        name: string;
    }[];
    invited: {
        key: string;
        name: string;
    }[];
}
interface PartyInvitation {
    id: string;
    /** The sender. */
    user: User;
    /** Until it expires. */
    seconds: number;
}
interface PartyEvents {
    /** `party` is null for somebody who is no longer in it. */
    partyChanged: {
        party: Party | null;
    };
    /** Somebody invites the user to a party. */
    partyInvitation: PartyInvitation;
    /** That invitation is no longer open. */
    partyInvitationEnded: {
        id: string;
    };
}
declare class PartyCalls extends ClientCalls<PartyEvents> {
    /** Gives the user's party, or null. Call it again after a `reset`. */
    getParty(this: Client): Promise<Party | null>;
    /** Invites a user to the party, and makes one if there is none. */
    inviteToParty(this: Client, name: string): Promise<Party>;
    /** Gives the party that has been joined, or null after declining. */
    answerPartyInvitation(this: Client, id: string, accept: boolean): Promise<Party | null>;
    /** Leaves the user's party. */
    leaveParty(this: Client): Promise<void>;
    /** Puts a member out of the party, or takes back an invitation. */
    kickFromParty(this: Client, name: string): Promise<void>;
}

interface Standing extends Person {
    rating: number;
    matches: number;
}
interface RankedStanding extends Standing {
    rank: number;
}
interface Leaderboard {
    entries: RankedStanding[];
    next: string | null;
}
interface RatingEvents {
    /** The user's own rating has changed. */
    ratingChanged: Standing & {
        board: string;
        change: number;
    };
    /** Comes once after `getLeaderboard` with `watch`. */
    leaderboardChanged: {
        board: string;
    };
}
declare class RatingCalls extends ClientCalls<RatingEvents> {
    /** Gives a user's rating; by default, one's own. */
    getRating(this: Client, options?: {
        name?: string;
        board?: string;
    }): Promise<Standing>;
    /** Gives a page of the best ratings. `watch` asks for one `leaderboardChanged`, when the board next changes. */
    getLeaderboard(this: Client, options?: {
        board?: string;
        limit?: number;
        after?: string | null;
        watch?: boolean;
    }): Promise<Leaderboard>;
}

interface ScoreEntry extends Person {
    rank: number;
    score: number;
}
interface ScorePage {
    board: string;
    period: string;
    /** Seconds since 1970, or null on an all-time board. */
    startsAt: number | null;
    endsAt: number | null;
    total: number;
    entries: ScoreEntry[];
    me: ScoreEntry | null;
}
interface ScoreQuery {
    board?: string;
    /** The best, which is the default, or the user's neighbours, or the user and their friends. */
    select?: "top" | "around" | "friends";
    limit?: number;
    /** How many entries to skip. */
    offset?: number;
    /** Periods back from the present one. */
    ago?: number;
    /** Asks for one `scoresChanged`, when the board next changes. */
    watch?: boolean;
}
interface ScoreEvents {
    /** Comes once after `getScores` with `watch`, when the board changes or its period ends. */
    scoresChanged: {
        board: string;
    };
}
declare class ScoreCalls extends ClientCalls<ScoreEvents> {
    /** Gives a page of a score board. `watch` asks for one `scoresChanged`, when the board next changes. */
    getScores(this: Client, options?: ScoreQuery): Promise<ScorePage>;
}

type features_AccountCalls = AccountCalls;
declare const features_AccountCalls: typeof AccountCalls;
type features_ChangeRoomOptions = ChangeRoomOptions;
type features_CreateGameOptions = CreateGameOptions;
type features_FindRoomsOptions = FindRoomsOptions;
type features_FoundRoom = FoundRoom;
type features_FoundRooms = FoundRooms;
type features_Friend = Friend;
type features_FriendCalls = FriendCalls;
declare const features_FriendCalls: typeof FriendCalls;
type features_FriendList = FriendList;
type features_Invitation = Invitation;
type features_Leaderboard = Leaderboard;
type features_ListedGame = ListedGame;
type features_Match = Match;
type features_MatchCalls = MatchCalls;
declare const features_MatchCalls: typeof MatchCalls;
type features_MatchResult = MatchResult;
type features_MatchSeat = MatchSeat;
type features_MatchStanding = MatchStanding;
type features_MatchmakingCalls = MatchmakingCalls;
declare const features_MatchmakingCalls: typeof MatchmakingCalls;
type features_MatchmakingRoomCalls = MatchmakingRoomCalls;
declare const features_MatchmakingRoomCalls: typeof MatchmakingRoomCalls;
type features_ModerationCalls = ModerationCalls;
declare const features_ModerationCalls: typeof ModerationCalls;
type features_ModerationRoomCalls = ModerationRoomCalls;
declare const features_ModerationRoomCalls: typeof ModerationRoomCalls;
type features_Party = Party;
type features_PartyCalls = PartyCalls;
declare const features_PartyCalls: typeof PartyCalls;
type features_PartyInvitation = PartyInvitation;
type features_QueuePlace = QueuePlace;
type features_RankedStanding = RankedStanding;
type features_RatingCalls = RatingCalls;
declare const features_RatingCalls: typeof RatingCalls;
type features_RoomMatchCalls = RoomMatchCalls;
declare const features_RoomMatchCalls: typeof RoomMatchCalls;
type features_RoomVariableOptions = RoomVariableOptions;
type features_Sanction = Sanction;
type features_SanctionList = SanctionList;
type features_SanctionOptions = SanctionOptions;
type features_ScoreCalls = ScoreCalls;
declare const features_ScoreCalls: typeof ScoreCalls;
type features_ScoreEntry = ScoreEntry;
type features_ScorePage = ScorePage;
type features_ScoreQuery = ScoreQuery;
type features_SharedMatch = SharedMatch;
type features_Standing = Standing;
type features_UserInfo = UserInfo;
type features_VariableCalls = VariableCalls;
declare const features_VariableCalls: typeof VariableCalls;
type features_VariableRoomCalls = VariableRoomCalls;
declare const features_VariableRoomCalls: typeof VariableRoomCalls;
type features_Where = Where;
declare namespace features {
  export { features_AccountCalls as AccountCalls, features_FriendCalls as FriendCalls, features_MatchCalls as MatchCalls, features_MatchmakingCalls as MatchmakingCalls, features_MatchmakingRoomCalls as MatchmakingRoomCalls, features_ModerationCalls as ModerationCalls, features_ModerationRoomCalls as ModerationRoomCalls, features_PartyCalls as PartyCalls, features_RatingCalls as RatingCalls, features_RoomMatchCalls as RoomMatchCalls, features_ScoreCalls as ScoreCalls, features_VariableCalls as VariableCalls, features_VariableRoomCalls as VariableRoomCalls };
  export type { features_ChangeRoomOptions as ChangeRoomOptions, features_CreateGameOptions as CreateGameOptions, features_FindRoomsOptions as FindRoomsOptions, features_FoundRoom as FoundRoom, features_FoundRooms as FoundRooms, features_Friend as Friend, features_FriendList as FriendList, features_Invitation as Invitation, features_Leaderboard as Leaderboard, features_ListedGame as ListedGame, features_Match as Match, features_MatchResult as MatchResult, features_MatchSeat as MatchSeat, features_MatchStanding as MatchStanding, features_Party as Party, features_PartyInvitation as PartyInvitation, features_QueuePlace as QueuePlace, features_RankedStanding as RankedStanding, features_RoomVariableOptions as RoomVariableOptions, features_Sanction as Sanction, features_SanctionList as SanctionList, features_SanctionOptions as SanctionOptions, features_ScoreEntry as ScoreEntry, features_ScorePage as ScorePage, features_ScoreQuery as ScoreQuery, features_SharedMatch as SharedMatch, features_Standing as Standing, features_UserInfo as UserInfo, features_Where as Where };
}

type Calls = (typeof features)[keyof typeof features]["prototype"];
type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void ? All : never;
type Having<Mark extends symbol, Each = Calls> = Each extends unknown ? (Mark extends keyof Each ? Each : never) : never;
type FeatureClientCalls = AllOf<Having<typeof clientEvents>>;
type FeatureRoomCalls = AllOf<Having<typeof roomEvents>>;
type FeatureClientEvents = FeatureClientCalls[typeof clientEvents];
type FeatureRoomEvents = FeatureRoomCalls[typeof roomEvents];

/** A "no" from the server, or from the client when the connection fails. Its `message` is for people. */
declare class Refusal extends Error {
    /** What a program acts on, such as `roomFull`. */
    readonly code: string;
    constructor(code: string, message: string);
}

interface Operation {
    op: "add" | "remove" | "replace";
    path: string;
    value?: Untyped;
}

interface RoomEvents extends FeatureRoomEvents {
    /** The user is no longer in the room. */
    roomLeft: {
        reason: "left" | "moved" | "destroyed" | "loggedOut" | "kicked" | "idle" | "reset" | (string & {});
    };
    /** The room has been locked, unlocked or resized, or has lost its owner. */
    roomChanged: RoomInfo;
    /** Somebody else has joined. */
    userEntered: Member;
    /** Somebody else has left. */
    userLeft: Omit<Member, "variables"> & {
        isKicked?: true;
    };
    /** A member has become a spectator or a player. */
    userSwitched: Omit<Member, "variables">;
    /** A member has a new `displayName`. */
    displayNameChanged: Omit<Member, "variables">;
    /** A member's connection has dropped, and their seat is being kept. */
    userAway: Omit<Member, "variables">;
    /** That member has resumed. */
    userBack: Omit<Member, "variables">;
    /** A whole view. `onState` is easier to use. */
    state: Untyped;
    /** Changes to the view. `state` and `patch` are also heard for compact updates. */
    patch: Operation[];
    /** The session has resumed, but messages were lost. Fetch again whatever is not in a view. */
    reset: null;
    /** A line of chat. The sender hears it too. */
    publicMessage: {
        user: User;
        text: string;
        params?: Params;
    };
    /** Heard by the client, and by each room that has that user in `users`. */
    roleChanged: User;
}
interface ClientEvents extends RoomEvents, FeatureClientEvents {
    /** The user has joined a room. Add the room's listeners here to hear what it sends on entry. */
    roomJoined: RoomInfo & {
        users: Member[];
        variables: Variables;
    };
    /** A line of chat for this user alone. `user` is the sender. */
    privateMessage: {
        user: User;
        text: string;
        params?: Params;
    };
    /** An extension has sent the list. */
    roomList: RoomList;
    /** For those who have called `getRoomList` with `watch`. */
    roomListChanged: {
        added: RoomInfo[];
        changed: RoomInfo[];
        removed: number[];
    };
    /** The user has logged out, or an extension has logged them out. */
    loggedOut: null;
    /** The nodes of the cluster have changed. The client keeps track of them by itself. */
    cluster: {
        urls: string[];
        lease: number;
    };
    /** The server is about to end the session. */
    disconnected: {
        code: string;
        message: string;
    };
    /** The new `status`. */
    statusChanged: Status;
    /** A `send` has been refused. With no listener, that is logged. */
    error: Refusal;
}

interface ConnectOptions {
    /**
     * The default, `auto`, is WebSocket, and HTTP polling where that does not get through. Finding out costs `connect`
     * one round trip, which `websocket` saves. Polling retries a failed request after pauses from 0.1 to 0.8 s, and
     * counts five failures in a row as a drop. A send without a response within `connectTimeout` has failed.
     */
    transport?: "auto" | "websocket" | "polling";
    /** The WebSocket class to use in place of the global one. */
    WebSocket?: new (url: string) => unknown;
    /** Seconds to wait for the connection. The default is 10. */
    connectTimeout?: number;
    /** Seconds of silence before the server is pinged, and again before it is given up. The default is 10. */
    heartbeatInterval?: number;
    /**
     * Whether to resume the session after a drop, with random pauses that grow to 5 s. If false, a drop closes the
     * client. The default is true.
     */
    reconnect?: boolean;
    /** Seconds after a drop at which to stop trying. The default is 120, or as long as one of the rooms waits. */
    reconnectTimeout?: number;
    /** How many requests may wait for a connection. Further ones fail with `busy`. The default is 500. */
    maxQueuedRequests?: number;
    /** Keeps the user's seats when the page goes, for `resume` to take up. The default is false. */
    surviveReload?: boolean;
    /** Has the browser remember the guest, so that a later visit is the same `user.key`. The default is false. */
    rememberGuest?: boolean;
}
type TransportName = "websocket" | "polling";

interface CallOptions {
    room?: RoomRef;
    /** The zone extension to prefer. */
    ext?: string;
}
interface LoginOptions {
    /** For an account. */
    password?: string;
    /** An account's `client.token` of an earlier login, in place of its name and password. */
    token?: string;
    /** For the zone's `loginRequest` handler. */
    params?: Params;
    /** With `rememberGuest`, null asks for a new guest. */
    guestToken?: string | null;
    /** If false, an account that is in the zone already, even away, is refused with `alreadyConnected`. */
    takeOver?: boolean;
}
interface Client<Schema extends ZoneSchema = Untyped> extends FeatureClientCalls {
}
/**
 * One session with a server, made by `connect`. It outlives a dropped connection.
 *
 * Every promise rejects with a `Refusal`, and has no time limit of its own. A `room` option is a room, its id or its
 * name, and defaults to the room last joined.
 */
declare class Client<Schema extends ZoneSchema = Untyped> {
    #private;
    /** `connected`, `reconnecting` or `closed`. Only `closed` is final. Allow for other values. */
    readonly status: Status;
    /** Why the client closed. Null while it lasts, and after `close`. */
    readonly closeReason: Refusal | null;
    /** Null when not logged in. */
    readonly user: User | null;
    /**
     * The account's token, for a later `login`. Registering, logging in and `changePassword` set it. It outlasts the
     * client's closing. Revoking it clears it, and so does a logout, which does not revoke it.
     */
    readonly token: string | null;
    /** With which a later `login` or `register` is the same guest. It outlasts a logout and the client's closing. */
    readonly guestToken: string | null;
    /** The user's own variables. A reset leaves them as they were if the user is in no room. */
    readonly variables: Variables;
    /** The rooms that the user is in, by id. */
    readonly rooms: ReadonlyMap<number, Room<RoomOf<Schema>>>;
    /** The room last joined, of those that the user is still in. */
    get room(): Room<RoomOf<Schema>> | null;
    /** How the client is connected, or last was. */
    get transport(): TransportName;
    /** The server's clock now, in seconds since 1970. Null until a timed view or `syncClock` has had it measured. */
    get serverTime(): number | null;
    /** In seconds: the median of the last seven measurements. `serverTime` goes by the quickest of them. */
    get roundTripTime(): number | null;
    /**
     * Measures `serverTime` and `roundTripTime`. In a room with timed updates, the client does that by itself: at the
     * first, then every 2 s while they come, and after a resume.
     */
    syncClock(): Promise<void>;
    /**
     * Enters a zone: as a guest, or with `password` or `token` as an account. A guest without a `nick` is given one.
     * `params` go to the zone's `loginRequest` handler. A drop before the answer closes the client.
     */
    login(zone: string, nick?: string, options?: LoginOptions): Promise<User>;
    /** Leaves the zone. The client stays open for another `login`. */
    logout(): Promise<void>;
    /** Asks the game for a seat. Gives null if it has not seated the user yet. */
    joinMe(): Promise<Room<RoomOf<Schema>> | null>;
    /** Gives a page of the zone's rooms. With `watch`, the event `roomListChanged` follows each change. */
    getRoomList(options?: {
        group?: string | null;
        limit?: number;
        after?: number | null;
        watch?: boolean;
    }): Promise<RoomList>;
    /** The rooms that hold a seat for the user. */
    getMyRooms(options?: {
        limit?: number;
        after?: number | null;
    }): Promise<MyRooms>;
    /** Creates a room without joining it. An unlisted one may have the name "". */
    createRoom(name: string, options?: CreateRoomOptions): Promise<RoomInfo>;
    /**
     * Joins a room by its name or id, or a private one by `{code}`. Leaves the room last joined, unless `leave` is false
     * or the id of another room to leave.
     */
    joinRoom<Ref extends RoomRef | {
        code: string;
    }>(room: Ref, options?: JoinRoomOptions): Promise<Room<RoomCalled<Schema, "rooms", Ref>>>;
    /** Sets the name that others see in a room. Null goes back to the user's own name. */
    setDisplayName(displayName: string | null, { room }?: {
        room?: RoomRef;
    }): Promise<void>;
    /** Leaves a room, by default the one last joined. */
    leaveRoom(room?: RoomRef): Promise<void>;
    /** Gives up playing in a game room, and stays to watch. */
    switchToSpectator(room?: RoomRef): Promise<Member>;
    /** Takes a free player's place in a game room. */
    switchToPlayer(room?: RoomRef): Promise<Member>;
    /** Says something to everyone in a room, the sender included. `params` travel with the text. */
    publicMessage(text: string, { room, params }?: {
        room?: RoomRef;
        params?: Params;
    }): Promise<void>;
    /** Says something to the user with that name or id. */
    privateMessage(to: string | number, text: string, { params }?: {
        params?: Params;
    }): Promise<void>;
    /**
     * Runs an extension's command and gives what it returns. It goes to the room's extension if that has the command,
     * and otherwise to the zone's. `ext` names the zone extension to prefer.
     */
    call<Result = Untyped, Name extends CommandName<Schema> = CommandName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, CallOptions>): Promise<CommandResult<Schema, Name, Result>>;
    /**
     * Runs a command without asking for an answer. The server's refusal goes to the `error` event. A command that has a
     * packed layout is sent packed, if its room is a `Room` or the default and it carries no `ext` or `seenAt`.
     */
    send<Name extends CommandName<Schema>>(cmd: Name, ...rest: CommandArguments<Schema, Name, CallOptions>): void;
    /**
     * The global `fetch`, for an HTTP route of the zone, as this user. `json` becomes the body. It gives the response
     * whatever its status.
     */
    fetch(path: string, { json, ...init }?: RequestInit & {
        json?: unknown;
    }): Promise<Response>;
    /** Makes any request of the protocol, and gives its answer. */
    request<Result = Untyped>(op: string, data?: object): Promise<Result>;
    /**
     * Listens to one of the `ClientEvents` or `RoomEvents`. The listener gets the data, and the `Room` or null. It runs
     * after `user`, `rooms`, `users` and `state` have been updated. If it throws, that is logged and the others still
     * run.
     */
    on<Event extends keyof ClientEvents>(event: Event, listener: (data: ClientEvents[Event], room: Room<RoomOf<Schema>> | null) => void): Unsubscribe;
    /** Listens to an extension's message, from any room or none. */
    onMessage<Data = Untyped, Name extends MessageName<Schema> = MessageName<Schema>>(name: Name, listener: (data: MessageData<Schema, Name, Data>, room: Room<RoomOf<Schema>> | null) => void): Unsubscribe;
    /** Leaves the server for good. Pending requests fail with `connectionClosed`. */
    close(): Promise<void>;
}

/** Shows each announcement in a banner of the class `reynard-announcement`. Gives a function that stops that. */
declare function showAnnouncements(client: Client): () => void;

/** Connects to a server, by default the one that this module came from. Rejects with the code `connectionFailed`. */
declare function connect<Schema extends ZoneSchema = Untyped>(url?: string | URL, options?: ConnectOptions): Promise<Client<Schema>>;
declare function connect<Schema extends ZoneSchema = Untyped>(options: ConnectOptions): Promise<Client<Schema>>;
/**
 * Continues the session of the page that this one has replaced, if that one connected with `surviveReload`. Gives a
 * client that is logged in and in its rooms, or null if there is no session to continue.
 *
 * The client has the members, the variables, the views and `token`. Its rooms are there from the start, so it hears
 * neither `roomJoined` nor `reset` for them. Of the messages in between it gets the private ones and the open
 * invitations, which wait for their first listener. The session passes through `sessionStorage`, so it reaches only
 * the same path in the same tab.
 */
declare function resume<Schema extends ZoneSchema = Untyped>(url?: string | URL, options?: ConnectOptions): Promise<Client<Schema> | null>;
declare function resume<Schema extends ZoneSchema = Untyped>(options: ConnectOptions): Promise<Client<Schema> | null>;

/** Smooths positions that come now and then. Times are in milliseconds, as from `performance.now()`. */
declare class Glide<Position extends object = Record<string, number>> {
    #private;
    /**
     * `seconds` is how long each move takes. A little more than the gap between positions hides their jitter. The
     * default is 0.1.
     */
    constructor(seconds?: number);
    /**
     * Sets off in a straight line from where it is now. The object's numbers glide. The first position is taken at once.
     */
    moveTo(position: Position, now?: number): void;
    /** Goes there at once. */
    jumpTo(position: Position): void;
    /** Where it is, or null before the first position. It stops at the last, and never guesses beyond. */
    at(now?: number): Position | null;
}

/** The link that invites others to the unlisted room with that code. By default it leads to this page. */
declare function invitationLink(code: string, page?: string | URL): string;
/** The code in an invitation link, by default in this page's URL. Null if there is none. */
declare function invitationCode(link?: string | URL): string | null;

export { Client, Glide, Refusal, Room, connect, invitationCode, invitationLink, resume, showAnnouncements };
export type { ChangeRoomOptions, Changes, ClientEvents, CommandArguments, CommandName, CommandResult, ConnectOptions, CreateGameOptions, CreateRoomOptions, ExtensionSchema, FindRoomsOptions, FoundRoom, FoundRooms, Friend, FriendList, InputName, Invitation, ItemOf, JoinRoomOptions, Leaderboard, ListedGame, Match, MatchResult, MatchSeat, MatchStanding, Member, MessageData, MessageName, MyRooms, Params, PartOf, Party, PartyInvitation, PathIn, Person, QueuePlace, RankedStanding, Role, RoomCalled, RoomEvents, RoomInfo, RoomList, RoomOf, RoomRef, RoomSchema, RoomVariableOptions, Sanction, SanctionList, SanctionOptions, ScoreEntry, ScorePage, ScoreQuery, SharedMatch, Standing, Status, Unsubscribe, User, UserInfo, Variables, ViewOf, Where, ZoneSchema };
