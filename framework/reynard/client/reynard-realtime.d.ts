// The Reynard client, generated from framework/js/src by `make js`. Do not edit.
import { Room } from './reynard.js';

/** A value whose shape the server or the game decides. */
type Untyped = any;

type Container = Record<string, Untyped>;

/** Plays a room's updates back at a steady pace, just late enough that the next one has come. */
declare class Interpolation<View = Untyped> {
    #private;
    /** `maxJitter` is the most delay that is added for uneven updates. */
    constructor(room: Room, { maxJitter }?: {
        maxJitter?: number;
    });
    /** Moves on to this frame's moment, and sets the room's `seenAt` to it. */
    update(now?: number): void;
    /** Gives a map of the view as it was at that moment, with each item's numbers between two updates. */
    get<Item extends Container>(select: (view: View) => Record<string, Item> | null | undefined): Record<string, Item>;
    /** Stops following the room. */
    stop(): void;
}

interface PredictionOptions<Entity, Input, View> {
    /** The name of the room's tick input. */
    command: string;
    /** Finds the player's own entity in a view. */
    select: (view: View) => Entity | null | undefined;
    /** Changes a copy of it, as that input does. */
    step: (entity: Entity, input: Input, dt: number) => void;
    /** Hears each input once, as it is sent, before its step. */
    onInput?: (entity: Entity, input: Input) => void;
    /** The fields that move between steps, and are corrected gradually. */
    smooth?: string[];
    /** The time in which a correction shrinks to about a third. */
    smoothTime?: number;
    /** A larger correction is shown at once. */
    snapDistance?: number;
}
/** Sends one input for each tick, and shows its effect without waiting for the server. */
declare class Prediction<Entity extends Container, Input extends object, View = Untyped> {
    #private;
    constructor(room: Room, options: PredictionOptions<Entity, Input, View>);
    /** Takes the controls as they are in this frame, and gives the entity to draw, or null while the view has none. */
    update(input: Input, now?: number): Entity | null;
    /** Stops following the room. */
    stop(): void;
}

export { Interpolation, Prediction };
export type { PredictionOptions };
