// The Reynard client, generated from framework/js/src by `make js`. Do not edit.
import { Room } from './reynard.js';

/** A value whose shape the server or the game decides. */
type Untyped = any;

type Container = Record<string, Untyped>;

/**
 * Plays a room's updates back at a steady pace, just late enough that the next one has come. Make one for a room.
 *
 * The picture is behind the newest update by the gap between updates, plus 20 ms, plus the worst jitter of the last
 * three seconds, up to `maxJitter`. To change that delay, it runs up to a tenth fast or slow. If an update is later
 * than that, everything waits, and nothing is guessed. For the server's `seenBy` to be exact, the room's `maxRewind`
 * must cover that delay, the round trip and a tick or two.
 */
declare class Interpolation<View = Untyped> {
    #private;
    /** `maxJitter` is the most delay, in seconds, that is added for uneven updates. The default is 0.15. */
    constructor(room: Room, { maxJitter }?: {
        maxJitter?: number;
    });
    /**
     * Moves on to this frame's moment, and sets the room's `seenAt` to it. `now` is in milliseconds, as from
     * `requestAnimationFrame`.
     */
    update(now?: number): void;
    /**
     * Gives the map that `select` finds, as it was at that moment. It is empty before the first view. Don't modify it.
     *
     * Each number that is a field of an item moves in a straight line between two updates. That includes integers, and
     * angles that wrap around. Other values change, and items come and go, at the moment of their update.
     */
    get<Item extends Container>(select: (view: View) => Record<string, Item> | null | undefined): Record<string, Item>;
    /** Stops following the room, and clears its `seenAt`. */
    stop(): void;
}

interface PredictionOptions<Entity, Input, View> {
    /** The name of the room's tick input. */
    command: string;
    /** Finds the player's own entity in a view. The view must hold every field that `step` reads. */
    select: (view: View) => Entity | null | undefined;
    /**
     * Changes a copy of the entity, as the server's input does. It runs many times for one input, so it must do nothing
     * else.
     */
    step: (entity: Entity, input: Input, dt: number) => void;
    /**
     * Hears each input once, as it is sent, with the entity before that step. Start a sound or a flash here. A click can
     * be over between two ticks, so keep it in the input until this has heard it. The server drops inputs that have
     * waited too long, so one that is heard here may never be applied.
     */
    onInput?: (entity: Entity, input: Input) => void;
    /** The fields that move between steps, and whose corrections are spread over frames. The default is x, y and z. */
    smooth?: string[];
    /** The seconds in which a correction shrinks to about a third. The default is 0.1. */
    smoothTime?: number;
    /** A larger correction is shown at once. The default is 100. */
    snapDistance?: number;
}
/**
 * Sends one input for each tick, and shows its effect without waiting for the server.
 *
 * While the client is reconnecting, or two seconds of inputs are unanswered, the entity waits. It then goes on from
 * where the server has it. A reset forgets the unanswered inputs. Of a long frame only a quarter of a second is
 * played, and nothing of a time over a second for which the tab was hidden.
 */
declare class Prediction<Entity extends Container, Input extends object, View = Untyped> {
    #private;
    constructor(room: Room, options: PredictionOptions<Entity, Input, View>);
    /**
     * Takes the controls as they are in this frame, and gives the entity to draw. That is part of the way through the
     * next step, so a key shows in the very next frame.
     *
     * While `select` finds nothing, as between a death and a respawn, it sends nothing and gives null. The next entity
     * appears in its place, without sliding.
     */
    update(input: Input, now?: number): Entity | null;
    /** Stops following the room. */
    stop(): void;
}

export { Interpolation, Prediction };
export type { PredictionOptions };
