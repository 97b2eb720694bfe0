// Never run. It holds the served declarations to what a page may and may not write.

import { connect, type Room } from "../reynard.js";
import { Interpolation } from "../reynard-realtime.js";

interface Dice {
  view: { total: number };
  commands: { roll: { data: { sides: 6 | 20 }; result: number }; pass: { data: object; result: null } };
  messages: { rolled: { pips: number } };
}

const plain = await connect();
const anyRoom = await plain.joinRoom("hall");
(await anyRoom.call<number>("anything", { at: "all" })) satisfies number;
anyRoom.onState<{ total: number }>((view) => view.total);
anyRoom.send(anyRoom.state.whatever);
(await plain.getFriends()).friends[0].isOnline satisfies boolean;
plain.on("friendChanged", ({ isOnline }) => isOnline satisfies boolean);
plain.on("roomVariables", ({ changes }) => changes.colour);
// @ts-expect-error: only a client hears it
anyRoom.on("friendChanged", () => {});
// @ts-expect-error: only a client has it
anyRoom.getFriends();
// @ts-expect-error: read-only
plain.status = "closed";

const typed = await connect<{ commands: object; messages: object; room: Dice }>();
const room = await typed.quickJoin("dice");
(await room.call("roll", { sides: 6 })) satisfies number;
await room.call("pass");
await room.invite("ann");
room.onMessage("rolled", ({ pips }) => pips satisfies number);
room.onState((view) => view.total satisfies number);
new Interpolation(room satisfies Room);
// @ts-expect-error: no such die
room.call("roll", { sides: 7 });
// @ts-expect-error: it needs data
room.call("roll");
// @ts-expect-error: no such command
room.send("rol", { sides: 6 });
// @ts-expect-error: no such field
room.state?.typo;
