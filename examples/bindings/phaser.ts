// Shows the Vite template's table with Phaser: a token for each player, which slides along as they roll.

import Phaser from "phaser";
import type { Room } from "reynard";
import type { Dice } from "./game";

export class TableScene extends Phaser.Scene {
  create({ room }: { room: Room<Dice.Table> }) {
    const tokens = new Map<string, Phaser.GameObjects.Arc>();
    const placeOf = (player: Dice.Player) => 20 + 10 * player.total;
    const subscriptions = [
      room.onAdd("/players", (player, key) => {
        tokens.set(key, this.add.circle(placeOf(player), 30 + 30 * tokens.size, 12, 0xf97316));
      }),
      room.onChange("/players", (player, key) => {
        this.tweens.add({ targets: tokens.get(key), x: placeOf(player), duration: 200 });
      }),
      room.onRemove("/players", (_, key) => {
        tokens.get(key)?.destroy();
        tokens.delete(key);
      }),
    ];
    const unsubscribe = () => subscriptions.forEach((stop) => stop());
    this.events.once("shutdown", unsubscribe).once("destroy", unsubscribe);
    this.input.on("pointerdown", () => room.send("roll", { sides: 6 }));
  }
}
