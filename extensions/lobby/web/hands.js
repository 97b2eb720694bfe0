// The three hands as pixel art.

const ART = {
  rock: `............
         ............
         ....####....
         ..#######...
         .###..####..
         .##.#######.
         ###########.
         ############
         #########.##
         ########.###
         .##########.
         ............`,
  paper: `.#######....
          .#######.#..
          .#######.##.
          .##...##....
          .##########.
          .##......##.
          .##########.
          .##......##.
          .##########.
          .##....####.
          .##########.
          .##########.`,
  scissors: `.#........#.
             .##......##.
             ..##....##..
             ...##..##...
             ....####....
             .....##.....
             ....####....
             .####..####.
             ##.##..##.##
             #...#..#...#
             ##.##..##.##
             .###....###.`,
  unknown: `............
            ...######...
            ..########..
            ..##....##..
            ........##..
            ......####..
            .....###....
            .....##.....
            ............
            .....##.....
            .....##.....
            ............`,
};

export const HANDS = { rock: "Rock", paper: "Paper", scissors: "Scissors" };

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

export function pictureOf(hand) {
  const name = hand ?? "unknown";
  const cells = [...ART[name].replace(/\s/g, "")];
  const squares = cells.map((cell, at) => (cell === "#" ? `M${at % 12} ${Math.floor(at / 12)}h1v1h-1z` : ""));
  const picture = shape("svg", { viewBox: "0 0 12 12", class: `hand ${name}`, "aria-hidden": true });
  picture.append(shape("path", { d: squares.join("") }));
  return picture;
}
