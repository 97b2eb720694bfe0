// Shows the Vite template's table with React.

import { useCallback, useSyncExternalStore } from "react";
import type { Room, RoomSchema } from "reynard";
import type { Dice } from "./game";

export function useView<Schema extends RoomSchema>(room: Room<Schema>) {
  const subscribe = useCallback((changed: () => void) => room.onState(changed), [room]);
  return useSyncExternalStore(subscribe, () => room.state);
}

export function Table({ room }: { room: Room<Dice.Table> }) {
  const view = useView(room);
  return (
    <>
      {Object.values(view?.players ?? {}).map(({ name, total }) => <p key={name}>{name}: {total}</p>)}
      <button onClick={() => room.send("roll", { sides: 6 })}>Roll</button>
    </>
  );
}
