// The Reynard client, generated from framework/js/src by `make js`. Do not edit.
// Where the server is. A proxy may put it under any path.
// A game's page is at SERVER/ZONE/.
let defaultServer = "..";
function setDefaultServer(url) {
    defaultServer = url;
}
/** A path that ends in a slash is the server's root. Any other is that of its WebSocket. */
function socketUrlOf(url) {
    const page = globalThis.location?.href;
    if (!url && !page)
        throw new TypeError("Outside a browser, connect needs the server's URL.");
    const target = new URL(url || defaultServer, page);
    target.protocol = target.protocol.replace("http", "ws");
    if (target.pathname.endsWith("/"))
        target.pathname += "ws";
    return target.href;
}
/** Where the server's HTTP paths begin, with a slash at the end. */
function rootUrlOf(socketUrl) {
    const { origin, pathname } = new URL(socketUrl);
    return `${origin.replace("ws", "http")}${pathname.replace(/\/ws$/, "")}/`;
}
function pollUrlOf(socketUrl) {
    return `${rootUrlOf(socketUrl)}poll/`;
}

/** Shows each announcement in a banner of the class `reynard-announcement`. Gives a function that stops that. */
function showAnnouncements(client) {
    return client.on("announcement", ({ text }) => {
        document.querySelector(".reynard-announcement")?.remove();
        const banner = Object.assign(document.createElement("div"), { className: "reynard-announcement", role: "alert" });
        banner.style.cssText = `position: fixed; inset: 0 0 auto; z-index: 9999; display: flex; gap: 1em; align-items: start;
      justify-content: center; max-height: 40vh; overflow: auto; overflow-wrap: anywhere; padding: .7em 1em;
      background: #fde68a; color: #1c1917; font: 600 16px/1.4 system-ui, sans-serif`;
        const close = Object.assign(document.createElement("button"), { ariaLabel: "Dismiss", onclick: () => banner.remove() });
        close.style.cssText = "all: unset; outline: revert; flex: none; padding: 0 .5em; cursor: pointer";
        close.append("✕");
        banner.append(text, close);
        document.body.append(banner);
    });
}

const ignore = () => { };
/** In seconds. */
const now = () => performance.now() / 1000;
/** Waits for the work, but no longer than that. */
async function waitAtMost(seconds, work) {
    let timer;
    await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, seconds * 1000)))]);
    clearTimeout(timer);
}

const CLOCK_SAMPLES = { first: 3, kept: 7 };
const CLOCK_INTERVAL = 2;
// The server's clock. It has no timer. Timed updates prompt it, so it rests when they do.
class ServerClock {
    roundTripTime = null;
    #offset = null;
    #askTime;
    #samples = [];
    #measuring = null;
    #measuredAt = -Infinity;
    constructor(askTime) {
        this.#askTime = askTime;
    }
    get time() {
        return this.#offset === null ? null : now() + this.#offset;
    }
    measure() {
        return (this.#measuring ??= this.#takeSamples().finally(() => ([this.#measuring, this.#measuredAt] = [null, now()])));
    }
    refresh() {
        if (!this.#measuring && now() - this.#measuredAt >= CLOCK_INTERVAL)
            this.measure().catch(ignore);
    }
    // A new connection may take another way to another node, and this device may have slept.
    restart() {
        this.#samples = [];
        if (this.#offset !== null)
            this.measure().catch(ignore);
    }
    async #takeSamples() {
        do {
            const [samples, sentAt] = [this.#samples, now()];
            const time = await this.#askTime().catch((error) => (error.code === "outcomeUnknown" ? null : Promise.reject(error)));
            if (time === null || samples !== this.#samples)
                continue;
            samples.push({ trip: now() - sentAt, offset: time - (sentAt + now()) / 2 });
            if (samples.length > CLOCK_SAMPLES.kept)
                samples.shift();
            // The quickest trip has waited least in either direction.
            const sorted = [...samples].sort((a, b) => a.trip - b.trip);
            [this.#offset, this.roundTripTime] = [sorted[0].offset, sorted[sorted.length >> 1].trip];
        } while (this.#samples.length < CLOCK_SAMPLES.first);
    }
}

// What a client and its rooms share. Symbols keep these members out of the public API.
// Members of Room.
const apply = Symbol("apply");
const deliver = Symbol("deliver");
const end = Symbol("end");
const clientOf = Symbol("client");
const layouts = Symbol("layouts");
const abandonAfter = Symbol("abandonAfter");
const decoder = Symbol("decoder");
const noteTiming = Symbol("noteTiming");
const stamp = Symbol("stamp");
// Members of Client.
const tell = Symbol("tell");
const roomFor = Symbol("roomFor");
const idOrName = (room) => (typeof room === "object" ? room?.id : room);
/** Gives a new object. Only `changes` can hold null, since that is no variable's value. */
const merged = (variables, changes) => Object.fromEntries(Object.entries({ ...variables, ...changes }).filter(([, value]) => value !== null));

// What a feature's module is made of. The methods of its classes are copied to Client and Room.
/** A subclass gives Client its methods, and names the events that only a client hears. */
class ClientCalls {
}
/** A subclass gives Room its methods, and names the events that a room hears too. */
class RoomCalls {
}
/** Makes a request of these keys and the caller's options. An answer of null becomes undefined. */
async function ask(client, op, keys, options) {
    if (typeof (options ?? {}) !== "object")
        throw new TypeError(`The optional keys of ${op} go in an object.`);
    const data = { ...options, ...keys };
    return (await client.request(op, { ...data, room: idOrName(data.room) })) ?? undefined;
}

class AccountCalls extends ClientCalls {
    /** Makes an account, and logs in to it. With a guest's token, it has that guest's key. */
    async register(zone, nick, password, options) {
        return (await ask(this, "register", { zone, nick, password }, options))?.user;
    }
    /** Makes an account of the guest who is logged in, under their name. They stay where they are. */
    async registerGuest(password) {
        return (await ask(this, "registerGuest", { password }))?.user;
    }
    /** Revokes every token, and gives a new one. */
    async changePassword(password, newPassword) {
        return (await ask(this, "changePassword", { password, newPassword }))?.token;
    }
    /** Without `token`, revokes all of the account's. */
    revokeToken(options) {
        return ask(this, "revokeToken", {}, options);
    }
    /** For the header `Authorization: Bearer`. It lasts while this session stays on its node. */
    getRouteToken() {
        return ask(this, "getRouteToken", {});
    }
    /** Looks a user up; by default, oneself. */
    finger(options) {
        return ask(this, "finger", {}, options);
    }
    /** Sets these fields of the account's profile, where null deletes, and gives the whole profile. */
    setProfile(profile) {
        return ask(this, "setProfile", { profile });
    }
    /** Changes an account's role. */
    setRole(name, role) {
        return ask(this, "setRole", { name, role });
    }
}

class FriendCalls extends ClientCalls {
    /** Gives the friends, the open requests and those who are blocked. Call it again after a `reset`. */
    getFriends() {
        return ask(this, "getFriends", {});
    }
    /** Adds the account, or asks it if the zone needs permission. */
    addFriend(name) {
        return ask(this, "addFriend", { name });
    }
    /** Accepts or declines that account's request. */
    answerFriendRequest(name, accept) {
        return ask(this, "answerFriendRequest", { name, accept });
    }
    /** Removes a friend, or withdraws a request. */
    removeFriend(name) {
        return ask(this, "removeFriend", { name });
    }
    /** The ids of the rooms that a friend is in. */
    locateFriend(name) {
        return ask(this, "locateFriend", { name });
    }
    /** Blocks a user, or unblocks them if `isBlocked` is false. */
    setBlocked(name, options) {
        return ask(this, "setBlocked", { name }, options);
    }
    /** Sets the variables that friends see, where null deletes. */
    setFriendVariables(variables) {
        return ask(this, "setFriendVariables", { variables });
    }
}

/** A listener that fails is reported, and stops nothing else. */
function notify(name, listener, data, room) {
    const report = (error) => console.error(`A listener for ${name} failed:`, error);
    try {
        const result = listener(data, room);
        if (result instanceof Promise)
            result.catch(report);
    }
    catch (error) {
        report(error);
    }
}
class Listeners {
    #byName = new Map();
    add(name, listener) {
        if (typeof listener !== "function")
            throw new TypeError(`The listener for ${name} is not a function.`);
        const entry = { listener };
        const entries = this.#byName.get(name) ?? new Set();
        this.#byName.set(name, entries.add(entry));
        return () => {
            if (entries.delete(entry) && !entries.size)
                this.#byName.delete(name);
        };
    }
    has(name) {
        return this.#byName.has(name);
    }
    emit(name, data, room = null) {
        const entries = this.#byName.get(name);
        if (!entries)
            return;
        for (const entry of [...entries])
            if (entries.has(entry))
                notify(name, entry.listener, data, room);
    }
}

class MatchCalls extends ClientCalls {
    /** Says whether the user is ready for the room's match. */
    setReady(isReady = true, options) {
        return ask(this, "setReady", { isReady }, options);
    }
    /** Starts the match. It is for the host of a match whose `start` is "host". */
    startMatch(options) {
        return ask(this, "startMatch", {}, options);
    }
    /** Asks to play again once the match is over. */
    rematch(options) {
        return ask(this, "rematch", {}, options);
    }
}
class RoomMatchCalls extends RoomCalls {
    /** The client's method, for this room. */
    setReady(isReady = true) {
        return this[clientOf].setReady(isReady, { room: this });
    }
    /** The client's method, for this room. */
    startMatch() {
        return this[clientOf].startMatch({ room: this });
    }
    /** The client's method, for this room. */
    rematch() {
        return this[clientOf].rematch({ room: this });
    }
    /** Calls the listener with `room.match`: at once if there is one, and after each change. */
    onMatch(listener) {
        if (typeof listener !== "function")
            throw new TypeError("The listener for the match is not a function.");
        const show = () => {
            if (this.match)
                notify("the match", listener, this.match, this);
        };
        const ends = [this.on("matchChanged", show), this.on("reset", show)];
        show();
        return () => ends.forEach((end) => end());
    }
}

class MatchmakingCalls extends ClientCalls {
    /** Joins the game's oldest open room, or a new one. */
    async quickJoin(game, options) {
        const joined = await ask(this, "quickJoin", { game }, options);
        return joined && this[roomFor](joined);
    }
    /** Makes a room of that game, and joins it as its owner. */
    async createGame(game, options) {
        const joined = await ask(this, "createGame", { game }, options);
        return joined && this[roomFor](joined);
    }
    /** With `watch`, the event `gamesChanged` brings each new list, until this is called with `watch: false`. */
    async getGames(game, options) {
        return (await ask(this, "getGames", { game }, options))?.games;
    }
    /** Waits for players of a similar rating. The event `queueLeft` tells how the wait has ended. */
    enterQueue(game) {
        return ask(this, "enterQueue", { game });
    }
    /** Gives the user's place in the queue, or null. Call it again after a `reset`. */
    getQueue() {
        return ask(this, "getQueue", {});
    }
    /** Stops waiting for a game. */
    leaveQueue() {
        return ask(this, "leaveQueue", {});
    }
    /** Invites a user to a room. They get the event `invitation`. */
    invite(name, options) {
        return ask(this, "invite", { name }, options);
    }
    /** Gives the room that has been joined, or null after declining. */
    async answerInvitation(id, accept, options) {
        const joined = await ask(this, "answerInvitation", { id, accept }, options);
        return joined ? this[roomFor](joined) : null;
    }
    /** Locks, unlocks or resizes a room, and gives its description. */
    changeRoom(options) {
        return ask(this, "changeRoom", {}, options);
    }
    /** Puts a user out of a room. */
    kickFromRoom(name, options) {
        return ask(this, "kickFromRoom", { name }, options);
    }
}
class MatchmakingRoomCalls extends RoomCalls {
    /** The client's method, for this room. */
    invite(name) {
        return ask(this[clientOf], "invite", { name, room: this });
    }
    /** The client's method, for this room. */
    changeRoom(options) {
        return ask(this[clientOf], "changeRoom", { room: this }, options);
    }
    /** The client's method, for this room. */
    kickFromRoom(name) {
        return ask(this[clientOf], "kickFromRoom", { name, room: this });
    }
}

class ModerationCalls extends ClientCalls {
    /** Disconnects the user. */
    kick(name, options) {
        return ask(this, "kick", { name }, options);
    }
    /** Keeps a user out for `seconds`, or for ever. */
    ban(name, options) {
        return ask(this, "ban", { name }, options);
    }
    /** Keeps a user from chatting for `seconds`, or for ever. */
    mute(name, options) {
        return ask(this, "mute", { name }, options);
    }
    /** Gives a page of the bans and mutes. */
    getSanctions(options) {
        return ask(this, "getSanctions", {}, options);
    }
    /** Ends a ban or a mute. */
    liftSanction(id) {
        return ask(this, "liftSanction", { id });
    }
    /** To the zone, or with one of the options to a user, a room or every zone. */
    announce(text, options) {
        return ask(this, "announce", { text }, options);
    }
}
class ModerationRoomCalls extends RoomCalls {
    /** The client's method, for this room. */
    announce(text) {
        return ask(this[clientOf], "announce", { text, room: this });
    }
}

class PartyCalls extends ClientCalls {
    /** Gives the user's party, or null. Call it again after a `reset`. */
    getParty() {
        return ask(this, "getParty", {});
    }
    /** Invites a user to the party, and makes one if there is none. */
    inviteToParty(name) {
        return ask(this, "inviteToParty", { name });
    }
    /** Gives the party that has been joined, or null after declining. */
    answerPartyInvitation(id, accept) {
        return ask(this, "answerPartyInvitation", { id, accept });
    }
    /** Leaves the user's party. */
    leaveParty() {
        return ask(this, "leaveParty", {});
    }
    /** Puts a member out of the party, or takes back an invitation. */
    kickFromParty(name) {
        return ask(this, "kickFromParty", { name });
    }
}

class RatingCalls extends ClientCalls {
    /** Gives a user's rating; by default, one's own. */
    getRating(options) {
        return ask(this, "getRating", {}, options);
    }
    /** Gives a page of the best ratings. `watch` asks for one `leaderboardChanged`, when the board next changes. */
    getLeaderboard(options) {
        return ask(this, "getLeaderboard", {}, options);
    }
}

class ScoreCalls extends ClientCalls {
    /** Gives a page of a score board. `watch` asks for one `scoresChanged`, when the board next changes. */
    getScores(options) {
        return ask(this, "getScores", {}, options);
    }
}

class VariableCalls extends ClientCalls {
    /** Sets the user's own variables, where null deletes. */
    setUserVariables(variables) {
        return ask(this, "setUserVariables", { variables });
    }
    /** Sets a room's variables, where null deletes. */
    setRoomVariables(variables, options) {
        return ask(this, "setRoomVariables", { variables }, options);
    }
    /** Sends any data to members of a room. `to` holds their names or ids, and the default is all the others. */
    objectMessage(object, options) {
        return ask(this, "objectMessage", { object }, options);
    }
    /** Gives a page of the rooms whose variables have these values. */
    findRooms(where, options) {
        return ask(this, "findRooms", { where }, options);
    }
}
class VariableRoomCalls extends RoomCalls {
    /** The client's method, for this room. */
    setRoomVariables(variables, options) {
        return ask(this[clientOf], "setRoomVariables", { variables, room: this }, options);
    }
    /** The client's method, for this room. */
    objectMessage(object, options) {
        return ask(this[clientOf], "objectMessage", { object, room: this }, options);
    }
}

// One line for each feature. Its module exports only types, and subclasses of ClientCalls and RoomCalls.

var features = /*#__PURE__*/Object.freeze({
    __proto__: null,
    AccountCalls: AccountCalls,
    FriendCalls: FriendCalls,
    MatchCalls: MatchCalls,
    MatchmakingCalls: MatchmakingCalls,
    MatchmakingRoomCalls: MatchmakingRoomCalls,
    ModerationCalls: ModerationCalls,
    ModerationRoomCalls: ModerationRoomCalls,
    PartyCalls: PartyCalls,
    RatingCalls: RatingCalls,
    RoomMatchCalls: RoomMatchCalls,
    ScoreCalls: ScoreCalls,
    VariableCalls: VariableCalls,
    VariableRoomCalls: VariableRoomCalls
});

// Gathers the features' methods and events, for the compiler and at run time.
/** Copies the members of every feature's subclass of `kind`. */
function installFeatures(prototype, kind) {
    for (const { prototype: calls } of Object.values(features)) {
        if (!(calls instanceof kind))
            continue;
        for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(calls))) {
            if (name !== "constructor")
                Object.defineProperty(prototype, name, member);
        }
    }
}

// Messages and commands of a few numbers, in the binary layouts that a room has declared.
const PACKED_MARK = 0xc1;
const PACKED_HEADER = 4;
const FIELD_KINDS = { byte: ["Uint8", 1], short: ["Int16", 2], int: ["Int32", 4], float: ["Float32", 4] };
const tagOf = (room) => room.id % 65536;
function* fieldsOf(layout) {
    let offset = PACKED_HEADER;
    for (const [name, kind] of layout.fields) {
        const [type, size] = FIELD_KINDS[kind];
        yield { name, type, offset, next: (offset += size) };
    }
}
function unpack(bytes, rooms) {
    const room = rooms.find((each) => tagOf(each) === bytes.getUint16(2));
    const layout = room?.[layouts].find(({ type }) => type === bytes.getUint8(1));
    if (!room || !layout)
        throw new Error("A packed message has no layout.");
    const entries = [...fieldsOf(layout)].map(({ name, type, offset }) => [name, bytes[`get${type}`](offset)]);
    return { msg: layout.name, room: room.id, data: Object.fromEntries(entries) };
}
// Gives nothing if it must go in the ordinary form, where the server will say what is wrong with it.
function pack(room, rooms, cmd, data) {
    const layout = room.joined && room[layouts].find(({ name }) => name === cmd);
    if (!layout || rooms.some((each) => each !== room && tagOf(each) === tagOf(room)))
        return;
    const fields = [...fieldsOf(layout)];
    if (Object.keys(data ?? {}).length !== fields.length)
        return;
    const bytes = new DataView(new ArrayBuffer(fields.at(-1)?.next ?? PACKED_HEADER));
    bytes.setUint16(0, PACKED_MARK * 256 + layout.type);
    bytes.setUint16(2, tagOf(room));
    for (const { name, type, offset } of fields) {
        const value = data[name];
        if (typeof value !== "number")
            return;
        bytes[`set${type}`](offset, value);
        const kept = bytes[`get${type}`](offset);
        if (type === "Float32" ? !Number.isFinite(kept) : kept !== value)
            return;
    }
    return bytes.buffer;
}

/** A "no" from the server, or from the client when the connection fails. Its `message` is for people. */
class Refusal extends Error {
    /** What a program acts on, such as `roomFull`. */
    code;
    constructor(code, message) {
        super(message);
        this.name = "Refusal";
        this.code = code;
    }
}
const refusalFrom = ({ code, message }) => new Refusal(code, message);
const lost = (message = "The connection was lost.") => new Refusal("connectionLost", message);

/** Every member is sent the same, so what is their own is found here. */
function matchFor(key, shared) {
    if (!shared)
        return null;
    const { result, seats, hostKey } = shared;
    return {
        ...shared,
        result: result && { ...result, me: result.standings.find((each) => each.key === key) ?? null },
        me: seats.find((seat) => seat.key === key && !seat.hasLeft) ?? null,
        isHost: hostKey === key,
    };
}

// Looks into views, and compares them.
const isContainer = (value) => typeof value === "object" && value !== null;
// Only own keys are data, and an array's `length` is not.
const holds = (value, key) => isContainer(value) && Object.prototype.propertyIsEnumerable.call(value, key);
function splitPointer(path) {
    if (typeof path !== "string" || /^[^/]/.test(path))
        throw new TypeError(`A path starts with a slash: "/${path}".`);
    return path.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}
function isSame(a, b) {
    if (a === b)
        return true;
    if (!isContainer(a) || !isContainer(b) || Array.isArray(a) !== Array.isArray(b))
        return false;
    const [keys, others] = [Object.keys(a), Object.keys(b)];
    return keys.length === others.length && keys.every((key, index) => key === others[index] && isSame(a[key], b[key]));
}
const keysOnlyIn = (map, other) => Object.keys(map).filter((key) => !holds(other, key));
const addedItems = (before, after) => keysOnlyIn(after, before).map((key) => [after[key], key]);
const removedItems = (before, after) => addedItems(after, before);
const changedItems = (before, after) => Object.keys(after)
    .filter((key) => holds(before, key) && !isSame(before[key], after[key]))
    .map((key) => [after[key], key, before[key]]);

// Gives a new view, which shares its untouched parts with the old.
function applyPatch(view, operations) {
    const holder = { view };
    const copies = new Set();
    // An assignment to `__proto__` would change the prototype.
    const put = (object, key, value) => Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
    for (const { op, path, value } of operations) {
        const misfit = () => new Error(`Cannot ${op} at "${path}".`);
        let [parent, key] = [holder, "view"];
        for (const step of splitPointer(path)) {
            if (!holds(parent, key) || !isContainer(parent[key]))
                throw misfit();
            let child = parent[key];
            if (!copies.has(child)) {
                child = Array.isArray(child) ? [...child] : { ...child };
                copies.add(child);
                put(parent, key, child);
            }
            [parent, key] = [child, Array.isArray(child) && step === "-" ? String(child.length) : step];
        }
        const isList = Array.isArray(parent);
        if (op === "add" ? isList && !(/^\d+$/.test(key) && Number(key) <= parent.length) : !holds(parent, key))
            throw misfit();
        if (op === "add" && isList)
            parent.splice(Number(key), 0, value);
        else if (op === "add" || op === "replace")
            put(parent, key, value);
        else if (op === "remove" && isList)
            parent.splice(Number(key), 1);
        else if (op === "remove")
            delete parent[key];
        else
            throw misfit();
    }
    return holder.view;
}

// Decodes the binary updates of a view that holds entities.
const WHOLE_VIEW = 2;
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
// Numbers go up to 2^53, and the bit operators stop at 2^32. So this is all arithmetic.
const toSigned = (number) => (number % 2 ? -(number + 1) / 2 : number / 2);
const pointerStep = (key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
class ByteReader {
    offset = 0;
    #bytes;
    constructor(bytes) {
        this.#bytes = bytes;
    }
    number() {
        for (let [sum, weight] = [0, 1];; weight *= 128) {
            const byte = this.#bytes.getUint8(this.offset++);
            sum += (byte % 128) * weight;
            if (byte < 128)
                return sum;
        }
    }
    float() {
        this.offset += 8;
        return this.#bytes.getFloat64(this.offset - 8);
    }
    text(length = this.number()) {
        this.offset += length;
        return utf8.decode(new Uint8Array(this.#bytes.buffer, this.offset - length, length));
    }
}
// One map of entities. For each field of each item it keeps the last count, to which a difference is added.
class EntityDecoder {
    #layout;
    #items = new Map();
    constructor(layout) {
        this.#layout = layout;
    }
    *operations(reader) {
        const { path, fields } = this.#layout;
        for (let count = reader.number(); count > 0; count -= 1) {
            const id = reader.number();
            yield { op: "remove", path: this.#item(id).path };
            this.#items.delete(id);
        }
        const length = reader.number();
        for (const end = reader.offset + length; reader.offset < end;) {
            const head = reader.number();
            const [id, mask] = [Math.floor(head / 2 ** fields.length), head % 2 ** fields.length];
            if (!mask)
                this.#items.set(id, { path: path + pointerStep(reader.text()), counts: [], steps: [] });
            const item = this.#item(id);
            const values = fields.flatMap((name, at) => (!mask || (mask >> at) & 1 ? [[name, this.#value(reader, item, at, mask && reader.number())]] : []));
            if (mask)
                for (const [name, value] of values)
                    yield { op: "replace", path: item.path + pointerStep(name), value };
            else
                yield { op: "add", path: item.path, value: Object.fromEntries(values) };
        }
    }
    #item(id) {
        const item = this.#items.get(id);
        if (!item)
            throw new Error(`There is no entity ${id}.`);
        return item;
    }
    #value(reader, { counts, steps }, at, difference) {
        if (difference) {
            counts[at] += toSigned(difference);
        }
        else {
            const head = reader.number();
            const [kind, rest] = [head % 4, Math.floor(head / 4)];
            if (kind === 2)
                return reader.float();
            if (kind === 3)
                return JSON.parse(reader.text(rest));
            [counts[at], steps[at]] = [toSigned(rest), kind === 1 ? this.#layout.steps[at] : [1, 1]];
        }
        return (counts[at] * steps[at][0]) / steps[at][1];
    }
}
// Turns one room's compact updates into the `state` and `patch` events that they stand for.
class CompactDecoder {
    #milliseconds = 0;
    #input = 0;
    #maps;
    decode(reader, isWhole) {
        if (isWhole)
            this.#milliseconds = this.#input = 0;
        const time = (this.#milliseconds += toSigned(reader.number())) / 1000;
        const input = (this.#input += toSigned(reader.number()));
        const text = JSON.parse(reader.text() || "[]");
        if (isWhole)
            this.#maps = text.entities.map((layout) => new EntityDecoder(layout));
        if (!this.#maps)
            throw new Error("A compact update came before the whole view.");
        const operations = this.#maps.flatMap((map) => [...map.operations(reader)]);
        if (!isWhole)
            return { event: "patch", data: [...text, ...operations], time, input };
        return { event: "state", data: applyPatch(text.view, operations), time, input, tickRate: text.tickRate };
    }
}
function expand(bytes, decoderOf) {
    const reader = new ByteReader(bytes);
    const [kind, room] = [reader.number(), reader.number()];
    const update = decoderOf(room)?.decode(reader, kind === WHOLE_VIEW);
    return update ? { ...update, room, isCompact: true } : {};
}

const REPORT_INTERVAL = 0.25;
const ROOM_KEYS = [
    ...["id", "name", "code", "group", "isGame", "isLimbo", "hasPassword", "isLocked", "ownerId"],
    ...["userCount", "maxUsers", "spectatorCount", "maxSpectators"],
];
const MEMBER_EVENTS = ["userEntered", "userSwitched", "userAway", "userBack", "userLeft", "displayNameChanged"];
/** One stay in a room. It lasts through a resume; joining the same room again gives a new object. */
class Room {
    #users = new Map();
    id;
    name;
    /** With which others join a private room. A listed room has none. */
    code;
    group;
    isGame;
    isLimbo;
    hasPassword;
    isLocked;
    ownerId;
    /** Without the spectators. In a limbo room, the counts stay as they were at the join. */
    userCount;
    maxUsers;
    spectatorCount;
    maxSpectators;
    /**
     * The members by id, spectators included. A limbo room shows only the user. A change makes a new member object, so
     * read it from here again.
     */
    users = this.#users;
    /** The room's variables. Other clients may have chosen them, so check their types. */
    variables = {};
    /** The user's view of the room, or null until it comes. Each change makes a new value; don't modify it. */
    state = null;
    /** Null unless the room's extension declares a match. Each change makes a new value. */
    match = null;
    /** False once the user has left. */
    joined = true;
    /** Ticks a second. Null if the room does not tick, and until the view comes. */
    tickRate = null;
    /** The moment that `state` shows, by the server's clock. Null if the view is not timed. */
    time = null;
    /** The number of the user's last input whose effect is in `state`. It is 0 at first and after a reset. */
    lastInput = 0;
    /** The moment that the player is being shown, which calls and inputs carry. An `Interpolation` sets it. */
    seenAt = null;
    #inputCount = 0;
    #reportedTime = -Infinity;
    #userId;
    #hasState = false;
    #listeners = { event: new Listeners(), msg: new Listeners(), view: new Listeners() };
    static {
        installFeatures(this.prototype, RoomCalls);
    }
    /** @internal */
    constructor(client, info) {
        Object.defineProperty(this, clientOf, { value: client });
        Object.defineProperty(this, layouts, { value: [], writable: true });
        Object.defineProperty(this, abandonAfter, { value: 0, writable: true });
        Object.defineProperty(this, decoder, { value: new CompactDecoder() });
        this.#userId = client.user?.id;
        this[apply]("roomJoined", info);
    }
    get #writable() {
        return this;
    }
    /** This client's own entry in `users`. */
    get me() {
        return this.users.get(this.#userId) ?? null;
    }
    call(cmd, data, { ext } = {}) {
        return this[clientOf].call(cmd, data, { room: this, ext });
    }
    send(cmd, data, { ext } = {}) {
        this[clientOf].send(cmd, data, { room: this, ext });
    }
    input(cmd, ...[data]) {
        // It would be stale by the time that the connection is back.
        if (!this.joined || this[clientOf].status !== "connected")
            return null;
        const number = ++this.#inputCount;
        this[clientOf][tell]({ op: "call", cmd, room: this.id, data, number, seenAt: this[stamp]() });
        return number;
    }
    /** The client's method, for this room. */
    publicMessage(text, options = {}) {
        return this[clientOf].publicMessage(text, { ...options, room: this });
    }
    /** The client's method, for this room. */
    setDisplayName(displayName) {
        return this[clientOf].setDisplayName(displayName, { room: this });
    }
    /** Leaves this room. */
    leave() {
        return this[clientOf].leaveRoom(this);
    }
    /** Listens to one of the `RoomEvents`, from this room only. */
    on(event, listener) {
        return this.#listeners.event.add(event, listener);
    }
    /** Listens to an extension's message, from this room only. */
    onMessage(name, listener) {
        return this.#listeners.msg.add(name, listener);
    }
    onState(path, listener) {
        if (typeof path === "function")
            return this.onState("", path);
        if (typeof listener !== "function")
            throw new TypeError("The listener for the state is not a function.");
        const steps = splitPointer(path);
        let last = Symbol("nothing yet");
        const check = () => {
            const before = last;
            last = steps.reduce((value, step) => (holds(value, step) ? value[step] : undefined), this.state);
            if (!isSame(before, last))
                notify("the state", listener, last, this);
        };
        const unsubscribe = this.#listeners.view.add("changed", check);
        if (this.#hasState)
            check();
        return unsubscribe;
    }
    /**
     * Calls `listener(item, key)` for each item of the map at `path`: at once for those that are there, then for new
     * ones. What is missing, or is not a map, counts as an empty one.
     */
    onAdd(path, listener) {
        return this.#onItems(path, listener, addedItems);
    }
    /** Calls the listener for each item that has stayed in the map, and differs. */
    onChange(path, listener) {
        return this.#onItems(path, listener, changedItems);
    }
    /** Calls the listener for each item that has left the map, as it last was. */
    onRemove(path, listener) {
        return this.#onItems(path, listener, removedItems);
    }
    #onItems(path, listener, compare) {
        if (typeof listener !== "function")
            throw new TypeError(`The listener for ${path} is not a function.`);
        let [last, isListening] = [{}, true];
        const unsubscribe = this.onState(path, (part) => {
            const before = last;
            last = isContainer(part) && !Array.isArray(part) ? part : {};
            for (const values of compare(before, last))
                if (isListening)
                    notify(path, () => listener(...values));
        });
        return () => {
            isListening = false;
            unsubscribe();
        };
    }
    /** @internal Gives the `seenAt` of a call, which also tells the server how far this client has read. */
    [stamp]() {
        if (this.seenAt === null)
            return undefined;
        this.#reportedTime = Math.max(this.#reportedTime, this.seenAt);
        return this.seenAt;
    }
    /** @internal */
    [noteTiming]({ event, input = 0, isCompact, ...message }) {
        const { time = null, tickRate = null } = message;
        [this.#writable.time, this.#writable.lastInput] = [time, input];
        // After a second login, the count goes on from the first one's.
        this.#inputCount = Math.max(this.#inputCount, input);
        if (event === "state")
            this.#writable.tickRate = tickRate;
        if (time === null || (event === "patch" && time < this.#reportedTime + REPORT_INTERVAL))
            return;
        this.#reportedTime = time;
        const compact = (!isCompact && this[clientOf].transport === "websocket") || undefined;
        this[clientOf][tell]({ op: "viewSeen", data: { room: this.id, time, compact } });
    }
    /** @internal */
    [apply](event, data) {
        const [room, users] = [this.#writable, this.#users];
        if (event === "roomJoined" || event === "roomChanged")
            for (const key of ROOM_KEYS)
                Object.assign(room, { [key]: data[key] });
        if (event === "roomJoined") {
            room.variables = data.variables ?? {};
            this[layouts] = [];
            this[abandonAfter] = data.abandonAfter ?? 0;
            users.clear();
            for (const member of data.users ?? [])
                users.set(member.id, member);
            room.match = matchFor(this.me?.key, data.match);
        }
        else if (event === "matchChanged") {
            room.match = matchFor(this.me?.key, data);
        }
        else if (event === "packed") {
            this[layouts] = data;
        }
        else if (event === "roomVariables") {
            room.variables = merged(this.variables, data.changes);
        }
        else if (event === "userVariables") {
            const member = users.get(data.user);
            if (member)
                users.set(member.id, { ...member, variables: merged(member.variables, data.changes) });
        }
        else if (event === "roleChanged") {
            const member = users.get(data.id);
            if (member)
                users.set(data.id, { ...member, role: data.role });
        }
        else if (event === "state" || event === "patch") {
            room.state = event === "state" ? data : applyPatch(this.state, data);
            this.#hasState = true;
            this.#listeners.view.emit("changed");
        }
        else if (MEMBER_EVENTS.includes(event)) {
            if (event === "userLeft")
                users.delete(data.id);
            else
                users.set(data.id, { ...users.get(data.id), ...data }); // Only an arrival has `variables`.
            if (this.isLimbo)
                return;
            room.spectatorCount = [...this.users.values()].filter((user) => user.isSpectator).length;
            room.userCount = this.users.size - this.spectatorCount;
        }
    }
    /** @internal */
    [deliver](kind, name, data) {
        this.#listeners[kind].emit(name, data, this);
    }
    /** @internal */
    [end]() {
        this.#writable.joined = false;
    }
}

// Remembers guests in the browser. Each open tab is another one, and a new tab takes up one whose tab has closed.
const ANSWER_TIME = 300;
const LAST_IN_TAB = "reynard last guest";
/** Holds `name` against other tabs. With `isMine`, it waits for the page that this one has replaced to let go. */
function lock(name, isMine) {
    // Plain HTTP, as at a party on a home network, has no Web Locks.
    if (!navigator.locks)
        return lockByAsking(name, isMine);
    return new Promise((resolve) => {
        const keep = (held) => (held ? new Promise((release) => resolve(release)) : resolve(null));
        navigator.locks.request(name, { ifAvailable: !isMine }, keep).catch(() => resolve(null));
    });
}
function lockByAsking(name, isMine) {
    const channel = new BroadcastChannel(name);
    return new Promise((resolve) => {
        const timer = setTimeout(take, isMine ? 0 : ANSWER_TIME);
        function take() {
            channel.onmessage = ({ data }) => data === "free?" && channel.postMessage("held");
            resolve(() => channel.close());
        }
        if (isMine)
            return take();
        // Also when another tab asks at the same time: two new guests are better than one in two tabs.
        channel.onmessage = () => {
            clearTimeout(timer);
            channel.close();
            resolve(null);
        };
        channel.postMessage("free?");
    });
}
/** One client's hold on a remembered guest. Where storage is blocked, it remembers nobody. */
class GuestMemory {
    #url;
    #lock = null;
    /** The storage key of the guest whom this client holds. */
    held = null;
    constructor(url) {
        this.#url = url;
    }
    #prefix(zone) {
        return `reynard guest ${JSON.stringify([this.#url, zone])} `;
    }
    /** The token of a guest whom no other tab holds: one of that name, or else this tab's last, or else the latest. */
    async take(zone, nick) {
        void this.release();
        for (const [item, { guestToken }] of this.#candidates(zone, nick?.trim().toLowerCase())) {
            if (await (this.#lock = lock(item, false))) {
                this.held = item;
                return guestToken;
            }
        }
        return undefined;
    }
    #candidates(zone, name) {
        try {
            const items = Object.keys(localStorage).filter((item) => item.startsWith(this.#prefix(zone)));
            const guests = items.map((item) => [item, JSON.parse(localStorage[item])]);
            const last = sessionStorage.getItem(LAST_IN_TAB);
            const rank = ([item, guest]) => (guest.name.toLowerCase() === name ? 2 : Number(item === last));
            return guests.sort((one, other) => rank(other) - rank(one) || other[1].usedAt - one[1].usedAt);
        }
        catch {
            return [];
        }
    }
    remember(zone, { key, name }, guestToken) {
        const item = this.#prefix(zone) + key;
        // First, so that no other tab finds it free.
        this.hold(item);
        try {
            localStorage.setItem(item, JSON.stringify({ name, guestToken, usedAt: Date.now() }));
            sessionStorage.setItem(LAST_IN_TAB, item);
        }
        catch {
            // Blocked or full.
        }
    }
    hold(item) {
        if (item === this.held || !globalThis.document)
            return;
        void this.release();
        [this.held, this.#lock] = [item, lock(item, true)];
    }
    /** For a guest who has registered, or whose token is refused. */
    forget() {
        if (this.held)
            localStorage.removeItem(this.held);
        void this.release();
    }
    release() {
        const pending = this.#lock;
        this.held = this.#lock = null;
        return Promise.resolve(pending).then((release) => (release ?? ignore)());
    }
}

const garbled = () => lost("The server sent something that is not a Reynard message.");
// A transport is one connection. It carries whole messages and knows nothing of their meaning. It calls
// `onEnd(reason, isFinal)` at most once, never after `close` or `abandon`, and delivers nothing afterwards.
class Transport {
    hasEnded = false;
    hasOpened = false;
    hasReceived = false;
    fellSilent = false;
    #owner;
    #heartbeat;
    #quietBeats = 0;
    constructor(owner) {
        this.#owner = owner;
    }
    drop(reason, isFinal = false) {
        if (this.hasEnded)
            return;
        this.abandon();
        this.#owner.onEnd(reason, isFinal);
    }
    dropAsSilent(reason) {
        this.fellSilent = true;
        this.drop(reason);
    }
    abandon() {
        // Not 1000, which tells the server that the user has left on purpose.
        this.#stop(4000);
    }
    async close() {
        if (this.hasEnded)
            return;
        // A dead server never confirms it.
        await waitAtMost(2, this.#stop(1000));
    }
    opened(interval) {
        if (this.hasEnded)
            return;
        this.hasOpened = true;
        this.watch(interval);
        this.#owner.onOpen();
    }
    // Counts beats rather than time, so a throttled or suspended tab doesn't take its own sleep for a dead server.
    watch(interval) {
        clearInterval(this.#heartbeat);
        this.#heartbeat = setInterval(() => {
            this.#quietBeats += 1;
            if (this.#quietBeats === 2)
                this.#owner.onQuiet();
            if (this.#quietBeats === 4)
                this.dropAsSilent(lost("The server has stopped answering."));
        }, interval * 500);
    }
    received(frame) {
        if (this.hasEnded)
            return;
        [this.hasReceived, this.#quietBeats] = [true, 0];
        try {
            this.#owner.onMessage(typeof frame === "string" ? JSON.parse(frame) : { bytes: new DataView(frame) });
        }
        catch (error) {
            console.error("Could not follow the server:", error);
            this.drop(garbled(), true);
        }
    }
    #stop(code) {
        this.hasEnded = true;
        clearInterval(this.#heartbeat);
        return this.hangUp(code);
    }
}
function closeReason(code) {
    if (code === 1012)
        return [new Refusal("serverStopped", "The server has stopped."), false];
    if (code === 1009)
        return [lost("A message was too large."), true];
    return [lost(), code === 1002 || code === 1007];
}

const POLLING_TRIES = 5;
// In UTF-16 units, and so at most 12 kB: far below what a server takes in one request.
const BATCH_LENGTH = 4000;
// Anything else is not the server's, such as the sign-in page of a wireless network.
const RESPONSES = { open: /^[\w-]{32}\n$/, receive: /^(open|closed \d+)\n/, send: /^$/ };
const isFinal = (error) => error instanceof Refusal && "isFinal" in error;
class PollingTransport extends Transport {
    name = "polling";
    #url;
    #id;
    #outbox = [];
    #sends = 0;
    #sending = null;
    #batchLength = BATCH_LENGTH;
    #patience;
    #stopped = new AbortController();
    constructor({ url, connectTimeout, heartbeatInterval }, owner, openingTries) {
        super(owner);
        [this.#url, this.#patience] = [pollUrlOf(url), connectTimeout * 1000];
        this.#listen(heartbeatInterval, openingTries).catch((error) => this.#fail(error));
    }
    get isOpen() {
        return this.hasOpened && !this.hasEnded;
    }
    send(frame) {
        this.#outbox.push(frame);
        this.#sending ??= this.#sendAll().catch((error) => this.#fail(error));
    }
    async hangUp(code) {
        // As on a socket, what was sent before a deliberate close still arrives.
        if (code === 1000 && this.#sending)
            await waitAtMost(1, this.#sending);
        this.#stopped.abort();
        await this.#sayGoodbye(code);
    }
    #sayGoodbye(code) {
        if (!this.#id)
            return;
        const options = { method: "POST", body: `${this.#id} ${code}`, keepalive: true, signal: AbortSignal.timeout(2000) };
        return fetch(`${this.#url}close`, options).catch(ignore);
    }
    async #listen(heartbeatInterval, openingTries) {
        this.#id = (await this.#post("open", "", openingTries)).trim();
        this.opened(heartbeatInterval);
        for (let seen = 0; !this.hasEnded;) {
            // Each line ends in a newline, so a last one without it has been cut short, and comes again.
            const [status, ...frames] = (await this.#post("receive", `${this.#id} ${seen}`)).split("\n").slice(0, -1);
            seen += frames.length;
            // One turn each, as on a socket.
            for (const frame of frames)
                await this.received(frame);
            if (status !== "open")
                this.drop(...closeReason(Number(status?.split(" ")[1])));
        }
    }
    async #sendAll() {
        // What is sent in one go shares a request.
        await null;
        while (this.#outbox.length) {
            let [count, length] = [1, this.#outbox[0].length];
            while (count < this.#outbox.length && (length += this.#outbox[count].length + 1) <= this.#batchLength)
                count += 1;
            try {
                await this.#post("send", [`${this.#id} ${this.#sends + 1}`, ...this.#outbox.slice(0, count)].join("\n"));
                this.#outbox.splice(0, count);
                this.#sends += 1;
            }
            catch (error) {
                // This server takes less at once.
                if (!isFinal(error) || count === 1)
                    throw error;
                this.#batchLength /= 4;
            }
        }
        this.#sending = null;
    }
    // The server applies a repeated request once, so any failure can be retried.
    async #post(verb, body, tries = POLLING_TRIES) {
        for (let failures = 1;; failures += 1) {
            let status;
            // A poll may wait, and the heartbeat watches it. Nothing else would notice a send that hangs.
            const attempt = new AbortController();
            const giveUp = () => attempt.abort();
            const timer = verb === "send" ? setTimeout(giveUp, this.#patience) : undefined;
            this.#stopped.signal.addEventListener("abort", giveUp);
            try {
                if (this.#stopped.signal.aborted)
                    giveUp();
                const response = await fetch(this.#url + verb, { method: "POST", body, cache: "no-store", signal: attempt.signal });
                status = response.status;
                const text = await response.text();
                if (status === (verb === "send" ? 204 : 200) && RESPONSES[verb].test(text))
                    return text;
            }
            catch {
                status = null;
            }
            finally {
                clearTimeout(timer);
                this.#stopped.signal.removeEventListener("abort", giveUp);
            }
            if (status === 410 || this.hasEnded)
                throw lost();
            if (status === 413)
                throw Object.assign(lost("A message was too large."), { isFinal: true });
            if (failures >= tries) {
                const cause = status ? `with status ${status}` : "without a response";
                throw new Refusal("pollingFailed", `${failures} requests in a row to ${this.#url} failed, the last ${cause}.`);
            }
            await new Promise((resolve) => setTimeout(resolve, 50 * 2 ** failures));
        }
    }
    #fail(error) {
        this.drop(error instanceof Refusal ? error : lost(), isFinal(error));
    }
}

class WebSocketTransport extends Transport {
    name = "websocket";
    #socket;
    #closed;
    constructor({ url, WebSocket: Socket, heartbeatInterval }, owner) {
        super(owner);
        let socket;
        try {
            socket = this.#socket = new Socket(url);
        }
        catch {
            // There is none, or the page's policy forbids it.
            queueMicrotask(() => this.drop(lost()));
            return;
        }
        socket.binaryType = "arraybuffer";
        this.#closed = new Promise((resolve) => socket.addEventListener("close", resolve));
        socket.addEventListener("open", () => this.opened(heartbeatInterval));
        // Node 20 hands over several frames in one go, and whoever awaits a page of rooms must get it before later changes.
        let turn = Promise.resolve();
        socket.addEventListener("message", ({ data }) => (turn = turn.then(() => this.received(data))));
        socket.addEventListener("close", ({ code }) => turn.then(() => this.drop(...closeReason(code))));
        // Some implementations report a failure to connect only as an error.
        socket.addEventListener("error", () => this.hasOpened || this.drop(lost()));
    }
    get isOpen() {
        return !this.hasEnded && this.#socket?.readyState === 1;
    }
    send(frame, packed) {
        this.#socket?.send(packed ?? frame);
    }
    hangUp(code) {
        this.#socket?.close(code);
        return this.#closed;
    }
}

// The messages of the protocol, as they are once decoded.
const LOGIN_OPS = ["login", "register"];

// Passes a session from one page to the next in the same tab.
const LEAVING_TIME = 2;
// The games of one server share an origin, and so a tab's storage.
const handoverKey = ({ url }) => `reynard ${url} ${location.pathname}`;
// Tokens are in storage only between two pages. So a duplicated tab has none, and can't take the seat of the first.
function takeHandover(settings) {
    try {
        const stored = sessionStorage.getItem(handoverKey(settings));
        sessionStorage.removeItem(handoverKey(settings));
        return JSON.parse(stored ?? "null");
    }
    catch {
        return null; // Storage is blocked, or this is not a browser.
    }
}
function leaveHandover(settings, handover) {
    if (!handover)
        return false;
    try {
        sessionStorage.setItem(handoverKey(settings), JSON.stringify(handover));
        return true;
    }
    catch {
        return false;
    }
}
/** Leaves the handover for the next page when this one goes, and tells `onHidden` whether that has worked. */
function handOverOnLeaving(settings, handover, onHidden, signal) {
    let timer;
    const beforeUnload = () => {
        clearTimeout(timer);
        // The page may stay after all, as it does for a download.
        if (leaveHandover(settings, handover()))
            timer = setTimeout(() => takeHandover(settings), LEAVING_TIME * 1000);
    };
    const pageHide = () => {
        clearTimeout(timer);
        onHidden(leaveHandover(settings, handover()));
    };
    // On the way back to a page that it has cached, Firefox loses what is stored as late as `pagehide`.
    globalThis.addEventListener?.("beforeunload", beforeUnload, { signal });
    globalThis.addEventListener?.("pagehide", pageHide, { signal });
    // A page that the Back button has thawed reconnects as after any drop.
    globalThis.addEventListener?.("pageshow", ({ persisted }) => persisted && takeHandover(settings), { signal });
}

// Half an emoji, as `slice` can leave, is not Unicode: the server would refuse the whole frame.
const wellFormed = (json) => json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape.length > 2 ? "\ufffd" : escape));
/** Keeps requests until they are answered, so that those which a connection has lost can be sent again. */
class Outbox {
    #limit;
    #queue = []; // Requests that the server cannot have taken.
    #written = new Map(); // By id, those that it may have taken and has not answered.
    #followers = []; // Those without an id, written behind one of these. If that moves the user, the node drops them.
    #lastWritten = 0;
    constructor(limit) {
        this.#limit = limit;
    }
    get hasQueued() {
        return this.#queue.length > 0;
    }
    get hasUnanswered() {
        return this.#written.size > 0;
    }
    add(request, callbacks, canWrite) {
        const frame = wellFormed(JSON.stringify(request));
        if (!canWrite && this.#queue.length >= this.#limit) {
            throw new Refusal("busy", "Too many requests are waiting for the connection.");
        }
        this.#queue.push({ id: request.id, op: request.op, frame, place: 0, ...callbacks });
    }
    /** Gives the next request, which then counts as written. */
    takeNext() {
        const entry = this.#queue.shift();
        if (!entry)
            return undefined;
        entry.place = this.#lastWritten = entry.id ?? this.#lastWritten;
        if (entry.id)
            this.#written.set(entry.id, entry);
        else if (this.#written.size)
            this.#followers.push({ ...entry, packed: undefined });
        if (this.#followers.length > this.#limit)
            this.#followers.shift();
        return entry;
    }
    /** The op of a request that is written and not yet answered. */
    opOf(id) {
        return this.#written.get(id)?.op;
    }
    settle(id, ok, error) {
        const entry = this.#written.get(id);
        if (error)
            entry?.reject?.(refusalFrom(error));
        else
            entry?.accept?.(ok);
        this.#written.delete(id);
        const [oldest = Infinity] = this.#written.keys();
        while (this.#followers[0]?.place < oldest)
            this.#followers.shift();
    }
    /** Queues again, in their first order, the requests that came after that id. */
    rewind(lastTaken, withFollowers) {
        const again = [...this.#written.values()].filter(({ place }) => place > lastTaken);
        for (const { place } of again)
            this.#written.delete(place);
        const followers = this.#followers.splice(0).filter(({ place }) => withFollowers && place >= lastTaken);
        this.#lastWritten = lastTaken;
        this.#queue = [...[...again, ...followers].sort((a, b) => a.place - b.place), ...this.#queue];
    }
    failWritten(reason) {
        for (const { reject = ignore } of this.#written.values())
            reject(refusalFrom(reason));
        this.#written.clear();
    }
    failAll(reason) {
        this.failWritten(reason);
        for (const { reject = ignore } of this.#queue.splice(0))
            reject(refusalFrom(reason));
    }
}

// The jitter spreads out the crowd that a restart has dropped all at once.
const pauseBefore = (attempt, longest = 5) => Math.min(0.25 * 2 ** attempt, longest) * (0.25 + 0.75 * Math.random());
// Where, when and for how long to look for a session during one outage. A single server has an endless lease.
class Search {
    failed = new Set(); // In this round.
    isAdopting = false; // A node has said `unavailable` in this round.
    deadline = Infinity;
    #urls;
    #lease;
    #timeout;
    #connectTimeout;
    #rounds = 0;
    #round = [].values();
    #silentAt = new Map();
    constructor(urls, lease, connectTimeout) {
        [this.#urls, this.#lease, this.#connectTimeout] = [[...new Set(urls)], lease, connectTimeout];
        this.#timeout = lease / 4;
    }
    get timeout() {
        return Math.min(this.#timeout, this.#connectTimeout);
    }
    // Until a round has ended in silence, a timeout means a frozen node rather than a bad network.
    get isHasty() {
        return this.#lease < Infinity && this.#timeout === this.#lease / 4;
    }
    // After each WebSocket that fails, Firefox holds the next one back for longer, up to a minute. So there a long outage
    // is watched by polling. Ever fewer rounds still begin with a socket, in case that is all that a proxy lets through.
    get beginsWithPolling() {
        const isPowerOfTwo = Number.isInteger(Math.log2(this.#rounds));
        return this.#rounds > 4 && !isPowerOfTwo && /Firefox/.test(globalThis.navigator?.userAgent);
    }
    noteSilence(url) {
        this.#silentAt.set(url, now());
    }
    // Gives the pause before it.
    startRound() {
        this.#round = this.#candidates();
        return Math.min(pauseBefore(this.#rounds++, Math.min(this.#lease / 8, 5)), this.deadline - now());
    }
    // Gives nothing at the end of a round.
    nextUrl() {
        return this.#round.next().value ?? undefined;
    }
    *#candidates() {
        const began = now();
        const lastSilence = (url) => this.#silentAt.get(url) ?? -Number.MAX_VALUE;
        this.isAdopting = false;
        this.failed.clear();
        for (const url of [...this.#urls].sort((a, b) => lastSilence(a) - lastSilence(b))) {
            // Not for ever: with Redis down, the others say `unavailable` of a node that is well.
            const isShunned = this.isAdopting && now() - lastSilence(url) < this.#lease / 2;
            if (!this.failed.has(url) && !isShunned)
                yield url;
        }
        if (!this.isAdopting && [...this.#silentAt.values()].some((at) => at > began))
            this.#timeout *= 2;
    }
}

// Of the request that a connection begins with: a resume, or a ping.
const GREETING_ID = 0;
const PASSING_TROUBLE = ["busy", "internalError", "storeUnavailable", "unavailable"];
const MAX_HOPS = 4;
const LOGIN_RESTARTS = 4;
// Numbers requests, counts messages, and replaces a transport that has dropped. It knows nothing of rooms.
class Session {
    #settings;
    #owner;
    #outbox;
    #token;
    #seen;
    #isNewPage; // The count is the last page's, and this one knows nothing of what it stands for.
    #transport;
    #url;
    #cluster;
    #ticket;
    #phase = "opening";
    #timer;
    #search = null;
    #hops = 0;
    #loginRestarts = 0;
    #lastTransport = null; // The last that opened.
    #lastId = 0;
    #farewell = null;
    #ending = null;
    #pageListeners = new AbortController();
    constructor(settings, handover, owner) {
        this.#settings = settings;
        this.#owner = owner;
        this.#outbox = new Outbox(settings.maxQueuedRequests);
        this.#token = handover?.resumeToken ?? null;
        [this.#seen, this.#isNewPage] = [handover?.seen, Boolean(handover)];
        [this.#url, this.#cluster, this.#ticket] = [handover?.url ?? settings.url, handover?.cluster, handover?.ticket ?? null];
        // Or each reload would wait again for a WebSocket that says nothing.
        if (handover?.isPolling)
            this.#lastTransport = "polling";
        if (this.#token)
            this.#startSearch();
        this.#dial(this.#url);
        const { signal } = this.#pageListeners;
        const onHidden = (isKept) => (isKept ? this.#transport.drop(lost()) : this.#leavePage());
        if (settings.surviveReload)
            handOverOnLeaving(settings, () => this.#handover(), onHidden, signal);
        else
            globalThis.addEventListener?.("pagehide", () => this.#leavePage(), { signal });
    }
    #handover() {
        if (!this.#token)
            return null;
        const ticket = this.#ticket && { ...this.#ticket, isLive: false };
        const session = { resumeToken: this.#token, seen: this.#seen, url: this.#url, cluster: this.#cluster, ticket };
        return { ...this.#owner.keepsakes(), ...session, isPolling: this.#lastTransport === "polling" };
    }
    // Firefox has closed the socket by now, with a code that does not tell leaving from reloading.
    #leavePage() {
        const options = { method: "POST", body: this.#token, keepalive: true };
        if (this.#token)
            fetch(`${pollUrlOf(this.#url)}leave`, options).catch(ignore);
        this.#transport.close();
        this.#end(lost("The page was left."));
    }
    // `onOk` runs before the next message is handled, which a promise's callbacks may not.
    ask(request, onOk = ignore) {
        return new Promise((resolve, reject) => {
            const accept = (ok) => {
                if (LOGIN_OPS.includes(request.op)) {
                    [this.#token, this.#seen] = [ok.resumeToken, 1];
                    this.#noteCluster(ok.cluster);
                }
                onOk(ok);
                resolve(ok);
            };
            this.#submit({ id: ++this.#lastId, ...request }, { accept, reject });
        });
    }
    get transport() {
        return this.#lastTransport;
    }
    tell(request, packed) {
        // While it waits, the layouts may change; and behind an unanswered request, so may the default room.
        const mayPack = this.#canWrite && !this.#outbox.hasQueued && (request.room !== undefined || !this.#outbox.hasUnanswered);
        this.#submit(request, { packed: mayPack ? packed : undefined });
    }
    close() {
        const closing = this.#transport.close();
        this.#end(null);
        return closing;
    }
    #submit(request, callbacks) {
        if (this.#ending)
            throw refusalFrom(this.#ending);
        this.#outbox.add(request, callbacks, this.#canWrite);
        this.#flush();
    }
    get #canWrite() {
        return this.#phase === "live" && this.#transport.isOpen;
    }
    #flush() {
        for (let next; this.#canWrite && (next = this.#outbox.takeNext());)
            this.#transport.send(next.frame, next.packed);
    }
    #dial(url, name = this.#lastTransport, isRetest = false) {
        const { transport: chosen, connectTimeout } = this.#settings;
        const Kind = (chosen === "auto" ? name : chosen) === "polling" ? PollingTransport : WebSocketTransport;
        // A ticket works only once, so a handover is not hurried.
        const search = this.#phase === "moving" ? null : this.#search;
        let isProbing = false;
        const greet = () => {
            [isProbing, this.#lastTransport] = [false, transport.name];
            this.#greet();
        };
        const owner = {
            onOpen: () => {
                // The socket may have failed only because the server was not back yet.
                if (transport.name === "polling" && this.#lastTransport === "websocket" && !isRetest) {
                    transport.close();
                    return this.#dial(url, "websocket", true);
                }
                // Some proxies accept the upgrade and then swallow the frames. A resume shows that, and is safe to repeat. A login is not.
                isProbing = chosen === "auto" && transport.name === "websocket" && !this.#token;
                if (isProbing)
                    transport.send(JSON.stringify({ id: GREETING_ID, op: "ping" }));
                else
                    greet();
            },
            onMessage: (message) => (isProbing && message.re === GREETING_ID ? greet() : this.#receive(message)),
            onQuiet: () => this.#phase === "live" && this.ask({ op: "ping" }).catch(ignore),
            onEnd: (reason, isFinal) => {
                const mayFallBack = chosen === "auto" && transport.name === "websocket" && !transport.hasReceived;
                if (mayFallBack && !(transport.fellSilent && search?.isHasty))
                    return this.#dial(url, "polling", isRetest);
                this.#recover(reason, isFinal);
            },
        };
        // After its first connection, the session does the retrying itself.
        const tries = this.#phase === "opening" && !this.#cluster ? POLLING_TRIES : 1;
        const transport = (this.#transport = new Kind({ ...this.#settings, url }, owner, tries));
        this.#url = url;
        this.#after(search?.timeout ?? connectTimeout, () => transport.dropAsSilent(lost()));
    }
    #after(seconds, action) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(action, seconds * 1000);
    }
    get #ticketHere() {
        return this.#ticket?.url === this.#url ? this.#ticket : null;
    }
    #greet() {
        if (!this.#token) {
            this.#outbox.rewind(0, true);
            return this.#goLive(null);
        }
        const ticket = this.#ticketHere;
        const [resumeToken, seen] = ticket ? [ticket.token, ticket.isLive ? 0 : undefined] : [this.#token, this.#seen];
        const data = { resumeToken, seen, reset: this.#isNewPage || undefined };
        this.#transport.send(JSON.stringify({ id: GREETING_ID, op: "resume", data }));
    }
    #goLive(resumed) {
        clearTimeout(this.#timer);
        [this.#phase, this.#search] = ["live", null];
        this.#flush();
        this.#owner.onLive(resumed);
    }
    #noteCluster(cluster) {
        this.#cluster = cluster;
        // A frozen node is then given up before its rooms have been adopted.
        if (cluster)
            this.#transport.watch(Math.min(0.4 * cluster.lease, this.#settings.heartbeatInterval));
    }
    #receive(message) {
        const { re, ok, error, event } = message;
        if (event === "transfer")
            return this.#follow(message.data);
        if (this.#phase === "live" && this.#seen !== undefined)
            this.#seen += 1;
        if (event === "loggedOut" || event === "disconnected")
            this.#token = null;
        if (event === "disconnected")
            this.#farewell = refusalFrom(message.data);
        if (event === "cluster")
            this.#noteCluster(message.data);
        if (re === undefined)
            return this.#owner.onMessage(message);
        if (this.#phase !== "live")
            return error ? this.#refused(error) : this.#resumed(ok);
        if (re === null)
            return error && this.#owner.onError(refusalFrom(error));
        if (LOGIN_OPS.includes(this.#outbox.opOf(re)))
            this.#hops = this.#loginRestarts = 0;
        this.#outbox.settle(re, ok, error);
    }
    #follow({ url, ticket }) {
        const isLive = this.#phase === "live";
        this.#transport.abandon();
        if (ticket && ticket !== this.#ticket?.token) {
            this.#ticket = { url, token: ticket, isLive };
            this.#seen = undefined; // The count was the old node's.
        }
        this.#url = url;
        if (isLive)
            this.#phase = "moving";
        if (isLive && this.#token)
            this.#startSearch();
        if (++this.#hops > MAX_HOPS || this.#search?.failed.has(url))
            return this.#recover(lost(), false);
        this.#dial(url);
    }
    #refused(error) {
        if (error.code === "unavailable" && this.#search)
            this.#search.isAdopting = true;
        // The old token has the last word.
        const mayAskAgain = error.code === "noSession" && this.#ticketHere?.isLive;
        if (mayAskAgain)
            this.#ticket = null;
        this.#transport.drop(refusalFrom(error), !mayAskAgain && !PASSING_TROUBLE.includes(error.code));
    }
    #resumed(answer) {
        const { resumeToken, lastRequest, reset, cluster } = answer;
        const byTicket = this.#ticketHere !== null;
        [this.#token, this.#ticket, this.#hops, this.#isNewPage] = [resumeToken, null, 0, false];
        this.#seen = reset || byTicket || this.#seen === undefined ? 1 : this.#seen + 1;
        this.#lastId = Math.max(this.#lastId, lastRequest);
        this.#noteCluster(cluster);
        if (reset)
            this.#outbox.failWritten({ code: "outcomeUnknown", message: "The answer was lost. The request may have taken effect." });
        // Only a move that a request caused says exactly where the old node stopped.
        this.#outbox.rewind(lastRequest, byTicket && this.#outbox.opOf(lastRequest) !== undefined);
        this.#goLive(answer);
    }
    #startSearch() {
        const { urls = [], lease = Infinity } = this.#cluster ?? {};
        return (this.#search = new Search([this.#url, ...urls, this.#settings.url], lease, this.#settings.connectTimeout));
    }
    #recover(reason, isFinal) {
        const { url, reconnect, reconnectTimeout = Math.max(120, this.#owner.longestWait()) } = this.#settings;
        clearTimeout(this.#timer);
        if (this.#phase === "opening" && !this.#token) {
            const detail = reason.code === "pollingFailed" ? ` ${reason.message}` : "";
            return this.#end(new Refusal("connectionFailed", `Could not connect to ${url}.${detail}`));
        }
        this.#hops = 0;
        if (this.#phase === "moving" && !this.#token && !this.#farewell)
            return this.#restartLogin();
        if (isFinal || !this.#token || !reconnect)
            return this.#end(this.#farewell ?? reason);
        if (this.#phase === "live" && reason.code === "pollingFailed")
            this.#owner.onError(reason);
        if (this.#phase === "ended")
            return;
        const search = (this.#phase !== "live" && this.#search) || this.#startSearch();
        search.failed.add(this.#url);
        if (this.#transport.fellSilent)
            search.noteSilence(this.#url);
        const next = search.nextUrl();
        const dial = (to) => this.#dial(to, search.beginsWithPolling ? "polling" : this.#lastTransport);
        if (next)
            return dial(next);
        if (this.#phase !== "away")
            search.deadline = now() + reconnectTimeout;
        else if (now() >= search.deadline) {
            return this.#end(new Refusal("reconnectTimeout", `The server was out of reach for ${reconnectTimeout} s.`));
        }
        this.#after(search.startRound(), () => dial(search.nextUrl() ?? url));
        this.#phase = "away";
        this.#owner.onAway();
    }
    #restartLogin() {
        if (this.#loginRestarts++ === LOGIN_RESTARTS) {
            return this.#end(new Refusal("connectionFailed", `No node took the login. The last tried was ${this.#url}.`));
        }
        this.#after(pauseBefore(this.#loginRestarts), () => this.#dial(this.#settings.url));
    }
    #end(reason) {
        clearTimeout(this.#timer);
        this.#pageListeners.abort();
        this.#phase = "ended";
        this.#ending = { code: "connectionClosed", message: reason?.message ?? "The client is closed." };
        this.#outbox.failAll(this.#ending);
        this.#owner.onEnd(reason);
    }
}

const NO_ROOM = -1;
/**
 * One session with a server, made by `connect`. It outlives a dropped connection.
 *
 * Every promise rejects with a `Refusal`, and has no time limit of its own. A `room` option is a room, its id or its
 * name, and defaults to the room last joined.
 */
class Client {
    #rooms = new Map();
    /** `connected`, `reconnecting` or `closed`. Only `closed` is final. Allow for other values. */
    status = "connecting";
    /** Why the client closed. Null while it lasts, and after `close`. */
    closeReason = null;
    /** Null when not logged in. */
    user = null;
    /**
     * The account's token, for a later `login`. Registering, logging in and `changePassword` set it. It outlasts the
     * client's closing. Revoking it clears it, and so does a logout, which does not revoke it.
     */
    token = null;
    /** With which a later `login` or `register` is the same guest. It outlasts a logout and the client's closing. */
    guestToken = null;
    /** The user's own variables. A reset leaves them as they were if the user is in no room. */
    variables = {};
    /** The rooms that the user is in, by id. */
    rooms = this.#rooms;
    #session;
    #root;
    #guests;
    #clock = new ServerClock(() => this.request("getTime"));
    #watches = new Set();
    #awaitedRooms = null; // During a reset, the ids of the rooms that the server has yet to describe.
    #closing = Promise.resolve();
    #unheard; // After a reload, these come before the page can have added its listeners.
    #listeners = { event: new Listeners(), msg: new Listeners() };
    static {
        installFeatures(this.prototype, ClientCalls);
    }
    /** @internal */
    constructor(settings, handover) {
        this.#root = rootUrlOf(settings.url);
        this.#writable.token = handover?.token ?? null;
        this.#writable.guestToken = handover?.guestToken ?? null;
        this.#guests = settings.rememberGuest || handover?.heldGuest ? new GuestMemory(settings.url) : null;
        if (handover?.heldGuest)
            this.#guests?.hold(handover.heldGuest);
        this.#writable.variables = handover?.variables ?? {};
        this.#unheard = new Map(handover ? ["privateMessage", "invitation"].map((event) => [event, []]) : []);
        this.#session = new Session(settings, handover, {
            keepsakes: () => {
                const { token, guestToken, variables } = this;
                return { token, guestToken, variables, heldGuest: this.#guests?.held ?? null };
            },
            longestWait: () => Math.max(...[...this.rooms.values()].map((room) => room[abandonAfter])),
            onLive: (resumed) => this.#carryOn(resumed),
            onAway: () => this.#setStatus("reconnecting"),
            onMessage: (message) => this.#receive(message),
            onError: (refusal) => this.#reportError(refusal),
            onEnd: (reason) => this.#finish(reason),
        });
    }
    get #writable() {
        return this;
    }
    /** The room last joined, of those that the user is still in. */
    get room() {
        return [...this.rooms.values()].at(-1) ?? null;
    }
    /** How the client is connected, or last was. */
    get transport() {
        // A client is handed out only once a transport has opened.
        return this.#session.transport;
    }
    /** The server's clock now, in seconds since 1970. Null until a timed view or `syncClock` has had it measured. */
    get serverTime() {
        return this.#clock.time;
    }
    /** In seconds: the median of the last seven measurements. `serverTime` goes by the quickest of them. */
    get roundTripTime() {
        return this.#clock.roundTripTime;
    }
    /**
     * Measures `serverTime` and `roundTripTime`. In a room with timed updates, the client does that by itself: at the
     * first, then every 2 s while they come, and after a resume.
     */
    syncClock() {
        return this.#clock.measure().then(ignore);
    }
    /**
     * Enters a zone: as a guest, or with `password` or `token` as an account. A guest without a `nick` is given one.
     * `params` go to the zone's `loginRequest` handler. A drop before the answer closes the client.
     */
    async login(zone, nick, options = {}) {
        const { password, token, params, guestToken, takeOver } = options;
        return (await this.request("login", { zone, nick, password, token, params, guestToken, takeOver })).user;
    }
    /** Leaves the zone. The client stays open for another `login`. */
    async logout() {
        await this.request("logout");
    }
    /** Asks the game for a seat. Gives null if it has not seated the user yet. */
    async joinMe() {
        await this.request("joinMe");
        return this.room;
    }
    /** Gives a page of the zone's rooms. With `watch`, the event `roomListChanged` follows each change. */
    getRoomList(options = {}) {
        return this.request("getRoomList", options);
    }
    /** The rooms that hold a seat for the user. */
    getMyRooms(options = {}) {
        return this.request("getMyRooms", options);
    }
    /** Creates a room without joining it. An unlisted one may have the name "". */
    createRoom(name, options = {}) {
        return this.request("createRoom", { ...options, name });
    }
    /**
     * Joins a room by its name or id, or a private one by `{code}`. Leaves the room last joined, unless `leave` is false
     * or the id of another room to leave.
     */
    async joinRoom(room, options = {}) {
        const code = room?.code;
        const target = code === undefined ? { room: idOrName(room) } : { code };
        return this[roomFor](await this.request("joinRoom", { ...options, ...target }));
    }
    /** Sets the name that others see in a room. Null goes back to the user's own name. */
    async setDisplayName(displayName, { room } = {}) {
        await this.request("setDisplayName", { displayName, room: idOrName(room) });
    }
    /** Leaves a room, by default the one last joined. */
    async leaveRoom(room) {
        await this.request("leaveRoom", { room: idOrName(room) });
    }
    /** Gives up playing in a game room, and stays to watch. */
    async switchToSpectator(room) {
        return { ...(await this.request("switchToSpectator", { room: idOrName(room) })), variables: this.variables };
    }
    /** Takes a free player's place in a game room. */
    async switchToPlayer(room) {
        return { ...(await this.request("switchToPlayer", { room: idOrName(room) })), variables: this.variables };
    }
    /** Says something to everyone in a room, the sender included. `params` travel with the text. */
    async publicMessage(text, { room, params } = {}) {
        await this.request("publicMessage", { text, room: idOrName(room), params });
    }
    /** Says something to the user with that name or id. */
    async privateMessage(to, text, { params } = {}) {
        await this.request("privateMessage", { to, text, params });
    }
    call(cmd, data, { room, ext } = {}) {
        return this.#session.ask({ op: "call", cmd, room: idOrName(room), ext, data, seenAt: this.#seenAtIn(room) });
    }
    send(cmd, data, { room, ext } = {}) {
        const [target, seenAt] = [room ?? this.room, this.#seenAtIn(room)];
        // The packed form has no place for `seenAt`.
        const mayPack = target instanceof Room && !ext && seenAt === undefined;
        const packed = mayPack ? pack(target, [...this.rooms.values()], cmd, data) : undefined;
        this[tell]({ op: "call", cmd, room: idOrName(room), ext, data, seenAt }, packed);
    }
    /** @internal */
    [roomFor](info) {
        const joined = this.rooms.get(info.id);
        if (joined)
            return joined;
        // An extension has moved the user on already.
        const passed = new Room(this, info);
        passed[end]();
        return passed;
    }
    /** @internal */
    [tell](request, packed) {
        try {
            this.#session.tell(request, packed);
        }
        catch (error) {
            if (!(error instanceof Refusal))
                throw error;
            this.#reportError(error);
        }
    }
    /**
     * The global `fetch`, for an HTTP route of the zone, as this user. `json` becomes the body. It gives the response
     * whatever its status.
     */
    async fetch(path, { json, ...init } = {}) {
        const { zone, token } = await this.getRouteToken();
        const headers = new Headers(init.headers);
        headers.set("authorization", `Bearer ${token}`);
        if (json !== undefined) {
            headers.set("content-type", "application/json");
            init.body = JSON.stringify(json);
        }
        return fetch(`${this.#root}${encodeURIComponent(zone)}/${path}`, { ...init, headers });
    }
    request(op, data) {
        const mayBeGuest = op === "register" || (op === "login" && !data?.password && !data?.token);
        if (!this.#guests || !mayBeGuest || this.user || data?.guestToken !== undefined)
            return this.#ask(op, data);
        return this.#askAsRemembered(this.#guests, op, data);
    }
    async #askAsRemembered(guests, op, data) {
        const guestToken = await guests.take(data?.zone, data?.nick);
        try {
            const answer = await this.#ask(op, { ...data, guestToken });
            if (op === "register")
                guests.forget();
            return answer;
        }
        catch (error) {
            if (guestToken && error.code === "badToken") {
                guests.forget();
                return this.#askAsRemembered(guests, op, data);
            }
            if (!this.user)
                void guests.release();
            throw error;
        }
    }
    #ask(op, data) {
        const { watch, group = null } = (op === "getRoomList" && data) || {};
        // At once too, or a reset could renew a watch whose ending is still on its way.
        if (watch === false)
            this.#noteWatch(group, false);
        return this.#session.ask({ op, data }, (ok) => {
            if (LOGIN_OPS.includes(op)) {
                Object.assign(this, { user: ok.user, token: ok.token ?? null, guestToken: ok.guestToken ?? null });
                if (ok.guestToken)
                    this.#guests?.remember(data.zone, ok.user, ok.guestToken);
            }
            if (op === "registerGuest") {
                Object.assign(this, { token: ok.token, guestToken: null });
                this.#guests?.forget();
            }
            if (op === "changePassword")
                this.#writable.token = ok.token;
            if (op === "revokeToken" && (data?.token ?? this.token) === this.token)
                this.#writable.token = null;
            if (typeof watch === "boolean")
                this.#noteWatch(group, watch);
        });
    }
    /**
     * Listens to one of the `ClientEvents` or `RoomEvents`. The listener gets the data, and the `Room` or null. It runs
     * after `user`, `rooms`, `users` and `state` have been updated. If it throws, that is logged and the others still
     * run.
     */
    on(event, listener) {
        const unheard = this.#unheard.get(event) ?? [];
        this.#unheard.delete(event);
        for (const data of unheard)
            queueMicrotask(() => this.#listeners.event.emit(event, data));
        return this.#listeners.event.add(event, listener);
    }
    /** Listens to an extension's message, from any room or none. */
    onMessage(name, listener) {
        return this.#listeners.msg.add(name, listener);
    }
    /** Leaves the server for good. Pending requests fail with `connectionClosed`. */
    close() {
        if (this.status !== "closed")
            this.#closing = this.#session.close();
        return this.#closing;
    }
    #seenAtIn(room) {
        const wanted = idOrName(room ?? this.room);
        return [...this.rooms.values()].find(({ id, name }) => id === wanted || name === wanted)?.[stamp]();
    }
    #noteWatch(group, watch) {
        if (watch)
            this.#watches.add(group);
        else if (group === null)
            this.#watches.clear();
        else
            this.#watches.delete(group);
    }
    #decode(bytes) {
        if (bytes.getUint8(0) === PACKED_MARK)
            return unpack(bytes, [...this.rooms.values()]);
        return expand(bytes, (id) => this.rooms.get(id)?.[decoder]);
    }
    #receive(received) {
        const message = received.bytes ? this.#decode(received.bytes) : received;
        const { event, msg, room: roomId = NO_ROOM, data } = message;
        if (event === "state" || event === "patch")
            this.rooms.get(roomId)?.[noteTiming](message);
        if (message.time !== undefined)
            this.#clock.refresh();
        if (event !== undefined)
            this.#handleEvent(event, roomId, data);
        else if (msg !== undefined)
            this.#deliver("msg", msg, data, this.rooms.get(roomId));
    }
    #handleEvent(event, roomId, data) {
        if (event === "userVariables")
            return this.#handleUserEvent(event, data.user, data);
        if (event === "roleChanged")
            return this.#handleUserEvent(event, data.id, data);
        const unheard = this.#unheard.get(event);
        if (unheard && unheard.length < 200)
            return unheard.push(data);
        let room = this.#rooms.get(roomId);
        // A room that is described again after a reset has not been joined again.
        const isNews = !(event === "roomJoined" && room);
        room?.[apply](event, data);
        if (event === "roomJoined") {
            this.#rooms.delete(roomId);
            this.#rooms.set(roomId, (room ??= new Room(this, data)));
            // After a reset, nothing else tells of changes to these.
            this.#writable.variables = room.me?.variables ?? this.variables;
        }
        if (event === "roomLeft" && room)
            this.#forgetRoom(room);
        if (event === "loggedOut") {
            this.#writable.token = null;
            this.#forgetUser();
        }
        if (isNews)
            this.#deliver("event", event, data, room);
        if (event === "roomJoined" && this.#awaitedRooms?.delete(roomId))
            this.#announceReturn();
    }
    // These come once, however many rooms are shared with that user.
    #handleUserEvent(event, userId, data) {
        if (userId === this.user?.id) {
            if (event === "roleChanged")
                this.#writable.user = data;
            else
                this.#writable.variables = merged(this.variables, data.changes);
        }
        const shared = [...this.rooms.values()].filter((room) => room.users.has(userId));
        for (const room of shared)
            room[apply](event, data);
        for (const room of shared)
            room[deliver]("event", event, data);
        this.#listeners.event.emit(event, data);
    }
    #carryOn(resumed) {
        this.#clock.restart();
        if (resumed?.reset) {
            this.#writable.user = resumed.user;
            this.#awaitedRooms = new Set(resumed.rooms);
            for (const group of this.#watches)
                this.getRoomList({ group, limit: 1, watch: true }).catch(ignore);
            for (const id of this.rooms.keys()) {
                if (!resumed.rooms.includes(id))
                    this.#handleEvent("roomLeft", id, { reason: "reset" });
            }
        }
        this.#announceReturn();
    }
    // Waits for the rooms, so that listeners find them up to date.
    #announceReturn() {
        if (this.#awaitedRooms?.size)
            return;
        const wasReset = this.#awaitedRooms !== null;
        this.#awaitedRooms = null;
        this.#setStatus("connected");
        if (!wasReset || this.status === "closed")
            return;
        for (const room of this.rooms.values())
            room[deliver]("event", "reset", null);
        this.#listeners.event.emit("reset", null);
    }
    #deliver(kind, name, data, room) {
        room?.[deliver](kind, name, data);
        this.#listeners[kind].emit(name, data, room);
    }
    #reportError(refusal) {
        if (this.#listeners.event.has("error"))
            this.#listeners.event.emit("error", refusal);
        else
            console.warn(`A request was refused (${refusal.code}): ${refusal.message}`);
    }
    #setStatus(status) {
        if (this.status === status || this.status === "closed")
            return;
        this.#writable.status = status;
        this.#listeners.event.emit("statusChanged", status);
    }
    #forgetRoom(room) {
        this.#rooms.delete(room.id);
        room[end]();
    }
    #forgetUser() {
        void this.#guests?.release();
        this.#writable.user = null;
        this.#writable.variables = {};
        this.#watches.clear();
        for (const room of this.rooms.values())
            this.#forgetRoom(room);
    }
    #finish(reason) {
        this.#writable.closeReason = reason;
        this.#forgetUser();
        this.#setStatus("closed");
    }
}

function settingsFrom(url, options = {}) {
    if (url && typeof url === "object" && !("href" in url))
        return settingsFrom(undefined, url);
    const { WebSocket = globalThis.WebSocket, connectTimeout = 10, heartbeatInterval = 10 } = options;
    const { reconnect = true, reconnectTimeout, maxQueuedRequests = 500, surviveReload = false } = options;
    const { transport = "auto", rememberGuest = false } = options;
    const socketUrl = socketUrlOf(url);
    if (!["auto", "websocket", "polling"].includes(transport))
        throw new TypeError(`There is no transport ${transport}.`);
    if (!WebSocket && transport === "websocket")
        throw new TypeError("There is no global WebSocket here. Pass one.");
    const patience = { connectTimeout, heartbeatInterval, reconnect, reconnectTimeout, maxQueuedRequests };
    return { url: socketUrl, transport, WebSocket, surviveReload, rememberGuest, ...patience };
}

async function connect(url, options) {
    const client = await start(settingsFrom(url, options), null);
    if (client.status === "closed")
        throw client.closeReason;
    return client;
}
async function resume(url, options) {
    const settings = { ...settingsFrom(url, options), surviveReload: true };
    const handover = takeHandover(settings);
    const client = handover?.resumeToken ? await start(settings, handover) : null;
    return client?.status === "connected" ? client : null;
}
function start(settings, handover) {
    const client = new Client(settings, handover);
    return new Promise((resolve) => {
        const unsubscribe = client.on("statusChanged", (status) => {
            if (status === "reconnecting")
                return;
            unsubscribe();
            resolve(client);
        });
    });
}

/** Smooths positions that come now and then. Times are in milliseconds, as from `performance.now()`. */
class Glide {
    #milliseconds;
    #from = {};
    #to = null;
    #since = 0;
    /**
     * `seconds` is how long each move takes. A little more than the gap between positions hides their jitter. The
     * default is 0.1.
     */
    constructor(seconds = 0.1) {
        if (!(seconds >= 0))
            throw new TypeError("A glide takes a number of seconds.");
        this.#milliseconds = seconds * 1000;
    }
    /**
     * Sets off in a straight line from where it is now. The object's numbers glide. The first position is taken at once.
     */
    moveTo(position, now = performance.now()) {
        [this.#from, this.#to, this.#since] = [{ ...position, ...this.at(now) }, { ...position }, now];
    }
    /** Goes there at once. */
    jumpTo(position) {
        this.#from = this.#to = { ...position };
    }
    /** Where it is, or null before the first position. It stops at the last, and never guesses beyond. */
    at(now = performance.now()) {
        if (!this.#to)
            return null;
        const elapsed = Math.max(now - this.#since, 0);
        const share = elapsed >= this.#milliseconds ? 1 : elapsed / this.#milliseconds;
        const between = (from, to) => (typeof to === "number" && share < 1 ? from + (to - from) * share : to);
        return Object.fromEntries(Object.entries(this.#to).map(([key, to]) => [key, between(this.#from[key], to)]));
    }
}

// An invitation link is a page's URL with `#code=ABCDEF`. A fragment reaches no server's log, and no Referer.
/** The link that invites others to the unlisted room with that code. By default it leads to this page. */
function invitationLink(code, page = location.href) {
    const link = new URL(page);
    link.hash = new URLSearchParams({ code }).toString();
    return link.href;
}
/** The code in an invitation link, by default in this page's URL. Null if there is none. */
function invitationCode(link = location.href) {
    return new URLSearchParams(new URL(link).hash.slice(1)).get("code") || null;
}

// The module that the server serves as reynard.js, at its root. So its own URL says where the server is.
// pack.js leaves this statement out of the npm package.
if (import.meta.url.startsWith("http"))
    setDefaultServer(import.meta.url.replace(/[^/?#]*([?#].*)?$/, ""));

export { Client, Glide, Refusal, Room, connect, invitationCode, invitationLink, resume, showAnnouncements };
