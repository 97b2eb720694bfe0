// Never run. With the types of the casino, each line must compile, or must not, as it says.

import { connect, type Room } from "./reynard.js";
import { Interpolation } from "./reynard-realtime.js";
import type { Casino, Zones } from "./game.js";

const client = await connect<Casino>();
const room = await client.joinRoom("dice");
(await room.call("roll", { sides: 6 })) satisfies number;
(await room.call("place-bet", { bet: { chips: 1 }, at: [1] })).suit satisfies Casino.Suit;
(await room.call("rest")) satisfies null;
(await room.call("count")) satisfies number;
(await client.call("untyped", { value: [] })).whatever;
// @ts-expect-error: no such die
room.call("roll", { sides: 7 });
// @ts-expect-error: it needs data
room.call("roll");
// @ts-expect-error: no such argument
room.call("rest", { long: true });
// @ts-expect-error: another room has it
room.call("steal");
// @ts-expect-error: it is a room's
client.call("roll", { sides: 6 });
// @ts-expect-error: a command is no tick input
room.input("rest");
// @ts-expect-error: it is not sent
(await room.call("everything")).receipt._secret;
// @ts-expect-error: it may be left out
(await room.call("everything")).patches[0].name.length;

if (room.state?.phase === "playing") room.state.rolls satisfies number[];
// @ts-expect-error: no such field
room.state!.typo;
room.onState("/rolls/0", (pips) => pips?.toFixed());
// @ts-expect-error: it is a number
room.onState("/rolls/0", (pips) => pips?.length);
// @ts-expect-error: no such part
room.onState("/rols", () => {});

room.onMessage("rolled", (pips) => pips.toFixed());
room.onMessage("last-call", (nothing) => nothing satisfies null);
client.onMessage("splash", ({ x }) => x.toFixed());
// @ts-expect-error: not declared
room.onMessage("roled", () => {});

const pond = await client.quickJoin("pond");
new Interpolation(pond);
pond.input("swim", { dx: 1 });
pond.onAdd("/fish", (fish) => fish.size.toFixed());
pond.onState(`/fish/${client.user!.name}/x`, (x) => x?.toFixed());
pond.onState(String(Math.random()), (part) => part.whatever);
// @ts-expect-error: it is not sent
pond.onChange("/fish", (fish) => fish.secret);
// @ts-expect-error: its annotation does not list the fields
pond.onRemove("/some", (fish) => fish.x.toFixed());
// @ts-expect-error: no such part
pond.onAdd("/fishes", () => {});
// @ts-expect-error: it is a number
pond.input("swim", { dx: "1" });

const vault = (await client.joinRoom(await client.call("openVault"))) as Room<Casino.Vault>;
(await vault.call("steal")).gold.toFixed();
(await client.joinRoom("hall")).state satisfies null;
declare const wheel: Room<Casino.Wheel>;
await wheel.call("count");

const bar = await connect<Zones["2nd floor-bar"]>();
(await bar.joinRoom("counter")).onMessage("anything", (data) => data.whatever);
// @ts-expect-error: it has no commands
bar.call("drink");
