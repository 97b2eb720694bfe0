// The Reynard client, generated from framework/js/src by `make js`. Do not edit.
/** Gives an item whose numbers are that share of the way from one to the other. */
function blend(from, to, share) {
    if (from === to || !from || !to || typeof from !== "object")
        return from;
    const item = { ...from };
    for (const [field, value] of Object.entries(from)) {
        if (typeof value === "number" && typeof to[field] === "number")
            item[field] = value + (to[field] - value) * share;
    }
    return item;
}

// The protocol's rule, which the server's `seenBy` shares: a change took at most this long, or one tick.
const LONGEST_MOVE = 0.1;
// How long updates are kept, and how long a late one is remembered.
const HISTORY = 3;
// For an update that is a little later than any so far.
const MARGIN = 0.02;
// The shown time runs up to a tenth fast or slow to reach a new delay, and jumps if that is too far.
const MAX_DRIFT = 0.1;
const MAX_CATCH_UP = 0.5;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/**
 * Plays a room's updates back at a steady pace, just late enough that the next one has come. Make one for a room.
 *
 * The picture is behind the newest update by the gap between updates, plus 20 ms, plus the worst jitter of the last
 * three seconds, up to `maxJitter`. To change that delay, it runs up to a tenth fast or slow. If an update is later
 * than that, everything waits, and nothing is guessed. For the server's `seenBy` to be exact, the room's `maxRewind`
 * must cover that delay, the round trip and a tick or two.
 */
class Interpolation {
    #room;
    #maxJitter;
    #subscriptions;
    #snapshots = [];
    #arrivals = []; // When each update came, and how long after its move began.
    #lag = null; // This device's clock, less the shown time.
    #updatedAt = 0;
    #time = Infinity;
    /** `maxJitter` is the most delay, in seconds, that is added for uneven updates. The default is 0.15. */
    constructor(room, { maxJitter = 0.15 } = {}) {
        this.#room = room;
        this.#maxJitter = maxJitter;
        this.#subscriptions = [
            room.on("state", () => this.#record()),
            room.on("patch", () => this.#record()),
            room.on("reset", () => this.#forget()),
        ];
        this.#record();
    }
    /**
     * Moves on to this frame's moment, and sets the room's `seenAt` to it. `now` is in milliseconds, as from
     * `requestAnimationFrame`.
     */
    update(now = performance.now()) {
        const elapsed = Math.max(now / 1000 - this.#updatedAt, 0);
        this.#updatedAt = now / 1000;
        if (this.#arrivals.length) {
            const lags = this.#arrivals.map(({ lag }) => lag);
            const wanted = Math.min(Math.max(...lags), Math.min(...lags) + this.#maxJitter) + MARGIN;
            if (this.#lag === null || Math.abs(wanted - this.#lag) > MAX_CATCH_UP)
                this.#lag = wanted;
            this.#lag += clamp(wanted - this.#lag, -MAX_DRIFT * elapsed, MAX_DRIFT * elapsed);
        }
        const [first, last] = [this.#snapshots[0], this.#snapshots.at(-1)];
        if (!last)
            return;
        // The server must be able to rebuild the picture. So this is a whole millisecond, and never past the last update.
        this.#time = this.#lag === null ? last.time : clamp(Math.round(now - 1000 * this.#lag) / 1000, first.time, last.time);
        this.#room.seenAt = this.#time;
    }
    /**
     * Gives the map that `select` finds, as it was at that moment. It is empty before the first view. Don't modify it.
     *
     * Each number that is a field of an item moves in a straight line between two updates. That includes integers, and
     * angles that wrap around. Other values change, and items come and go, at the moment of their update.
     */
    get(select) {
        const at = Math.max(this.#snapshots.filter(({ time }) => time <= this.#time).length - 1, 0);
        const [earlier, later] = this.#snapshots.slice(at);
        const view = earlier ? earlier.view : this.#room.state;
        const items = (view === null ? null : select(view)) ?? {};
        if (!later || this.#time <= later.movesFrom)
            return items;
        const [targets, share] = [select(later.view) ?? {}, (this.#time - later.movesFrom) / (later.time - later.movesFrom)];
        if (targets === items)
            return items;
        return Object.fromEntries(Object.entries(items).map(([key, item]) => [key, blend(item, targets[key], share)]));
    }
    /** Stops following the room, and clears its `seenAt`. */
    stop() {
        for (const unsubscribe of this.#subscriptions)
            unsubscribe();
        this.#forget();
    }
    #record() {
        const { state: view, time, tickRate } = this.#room;
        // Another node's clock may be behind.
        if (time === null || time < (this.#snapshots.at(-1)?.time ?? time))
            this.#forget();
        if (time === null)
            return;
        const last = this.#snapshots.at(-1);
        if (last?.time === time) {
            last.view = view;
            return;
        }
        const movesFrom = Math.max(last?.time ?? time, time - Math.max(LONGEST_MOVE, 1 / (tickRate ?? Infinity)));
        this.#snapshots.push({ view, time, movesFrom });
        if (!last)
            return;
        const at = performance.now() / 1000;
        this.#arrivals.push({ at, lag: at - movesFrom });
        // Here and not in `update`, which a background tab never calls.
        while (this.#arrivals[0].at < at - HISTORY)
            this.#arrivals.shift();
        while (this.#snapshots[1].time < time - HISTORY)
            this.#snapshots.shift();
    }
    #forget() {
        [this.#snapshots, this.#arrivals, this.#lag, this.#time] = [[], [], null, Infinity];
        this.#room.seenAt = null;
    }
}

// As much as the server makes good after a gap.
const LONGEST_FRAME = 0.25;
// A longer gap between frames was a hidden tab, and none of it is played.
const PAUSE = 1;
// With this much unanswered, the connection is probably dead, and the entity waits.
const LONGEST_PREDICTION = 2;
/**
 * Sends one input for each tick, and shows its effect without waiting for the server.
 *
 * While the client is reconnecting, or two seconds of inputs are unanswered, the entity waits. It then goes on from
 * where the server has it. A reset forgets the unanswered inputs. Of a long frame only a quarter of a second is
 * played, and nothing of a time over a second for which the tab was hidden.
 */
class Prediction {
    #room;
    #options;
    #unsubscribe;
    #unapplied = [];
    #place = null; // The smooth fields in the last frame, without `#errors`.
    #errors = []; // What is left of the corrections, for each smooth field.
    #share = 0; // How much of the next step has passed, from 0 to 1.
    #isOffline = false;
    #updatedAt = null;
    constructor(room, options) {
        const { command, select, step, onInput, smooth = ["x", "y", "z"], smoothTime = 0.1, snapDistance = 100 } = options;
        if (typeof command !== "string" || typeof select !== "function" || typeof step !== "function") {
            throw new TypeError("A prediction needs a command, and the functions select and step.");
        }
        this.#room = room;
        this.#options = { command, select, step, onInput, smooth, smoothTime, snapDistance };
        // The server has dropped them, and will never say so.
        this.#unsubscribe = room.on("reset", () => (this.#unapplied = []));
    }
    /**
     * Takes the controls as they are in this frame, and gives the entity to draw. That is part of the way through the
     * next step, so a key shows in the very next frame.
     *
     * While `select` finds nothing, as between a death and a respawn, it sends nothing and gives null. The next entity
     * appears in its place, without sliding.
     */
    update(input, now = performance.now()) {
        const gap = Math.max(now - (this.#updatedAt ?? now), 0) / 1000;
        this.#updatedAt = now;
        let entity = this.#replay();
        if (!entity) {
            this.#place = null;
            return null;
        }
        // What a new view or a turn of the controls would make jump is put off, and fades.
        this.#absorb(this.#placeOf(entity, input), gap);
        const elapsed = gap > PAUSE ? 1 / this.#tickRate : Math.min(gap, LONGEST_FRAME);
        for (this.#share += elapsed * this.#tickRate; this.#share >= 1; this.#share -= 1)
            entity = this.#send(entity, input);
        const place = (this.#place = this.#placeOf(entity, input));
        const shown = this.#options.smooth.map((field, at) => [field, place[at] + this.#errors[at]]);
        return { ...entity, ...Object.fromEntries(shown.filter(([field]) => typeof entity[field] === "number")) };
    }
    /** Stops following the room. */
    stop() {
        this.#unsubscribe();
    }
    get #tickRate() {
        if (this.#room.tickRate === null)
            throw new TypeError("A prediction needs a room with a tickRate.");
        return this.#room.tickRate;
    }
    get #isWaiting() {
        return this.#isOffline || this.#unapplied.length >= LONGEST_PREDICTION * this.#tickRate;
    }
    /** The server's entity, after the inputs that it has yet to apply. */
    #replay() {
        const { state, lastInput } = this.#room;
        this.#unapplied = this.#unapplied.filter(({ number }) => number > lastInput);
        const entity = state === null ? null : this.#options.select(state);
        return entity ? this.#after(entity, ...this.#unapplied.map(({ input }) => input)) : null;
    }
    #after(entity, ...inputs) {
        const copy = structuredClone(entity);
        for (const input of inputs)
            this.#options.step(copy, input, 1 / this.#tickRate);
        return copy;
    }
    #send(entity, input) {
        // It goes out even while the entity waits: only a later input's number shows that the earlier ones were lost.
        const number = this.#room.input(this.#options.command, input);
        this.#isOffline = number === null;
        if (number === null || this.#isWaiting)
            return entity;
        this.#unapplied.push({ number, input: structuredClone(input) });
        this.#options.onInput?.(entity, input);
        return this.#after(entity, input);
    }
    /** The smooth fields, part of the way through the step that this input would make. */
    #placeOf(entity, input) {
        const between = this.#isWaiting ? entity : blend(entity, this.#after(entity, input), this.#share);
        return this.#options.smooth.map((field) => (typeof between[field] === "number" ? between[field] : 0));
    }
    /** `place` is where the last frame's entity would have been, by what is known now. */
    #absorb(place, elapsed) {
        const { smoothTime, snapDistance } = this.#options;
        const errors = place.map((value, at) => (this.#place ? this.#place[at] + this.#errors[at] - value : 0));
        const kept = smoothTime > 0 && Math.hypot(...errors) <= snapDistance ? Math.exp(-elapsed / smoothTime) : 0;
        this.#errors = errors.map((error) => error * kept);
    }
}

export { Interpolation, Prediction };
