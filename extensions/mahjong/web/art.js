// The faces of the tiles, as SVG on a 60 by 80 canvas. The Chinese characters are strokes, so they need no font.

const [INK, RED, GREEN, BLUE] = ["#1d2433", "#c0282d", "#17753f", "#1f4f9c"];
const COLOURS = { r: RED, g: GREEN, b: BLUE };

// Each on a 100 by 100 grid.
const NUMERALS = [
  "M10 54Q50 47 90 52",
  "M26 30L74 28M10 72Q50 67 90 71",
  "M22 20L78 18M28 49L72 47M10 81Q50 76 90 80",
  "M14 24L18 80M14 26L86 23L81 80M18 74H81M41 27Q41 50 31 58M59 26V50Q59 57 72 56",
  "M20 17L80 15M47 17L35 82M22 47L70 45L66 82M8 84L92 82",
  "M45 10L55 21M10 38L90 35M38 56Q30 74 14 86M61 56Q76 68 85 85",
  "M10 50L88 36M41 12V72Q41 84 56 84H78Q86 84 87 70",
  "M36 28Q34 62 10 82M56 18Q62 62 92 82",
  "M14 36L64 32Q56 62 60 78Q62 86 82 84Q90 83 90 68M40 10Q42 62 10 88",
];
const MYRIAD =
  "M12 13H88M34 3V22M66 3V22M26 30H74V56H26ZM26 43H74M50 30V80M16 97V67H84V90Q84 98 74 96M31 84L68 80M65 76L71 86";
const WINDS = [
  "M14 19H86M25 34H75V62H25ZM25 48H75M50 4V97M48 63Q34 82 8 90M52 63Q66 82 92 90",
  "M14 19H86M50 4V36M16 95V37H84V88Q84 96 72 94M37 46L42 56M63 46L57 56M32 60H68M30 75H70M50 60V92",
  "M8 16H92M17 38L20 88M17 39H83L80 88M20 83H80M40 16V44Q39 60 29 67M60 16V57Q60 64 72 63",
  "M37 10V90M10 38H37M8 78L37 64M61 8V76Q61 88 74 88H82Q92 88 92 72M88 30Q76 42 62 47",
];
const FORTUNE =
  "M18 10H42Q32 32 6 44M17 21L26 28M52 6Q66 30 95 41M71 6L62 16M85 16L74 26M20 48H41V61H22L20 74H42Q42 92 36 96L27 93" +
  "M58 44Q58 57 52 62M58 44H74V57Q75 61 87 59M55 71H81Q73 89 50 97M58 78Q70 91 91 96";
const CENTRE = "M16 30L21 64M16 31H84L79 64M21 60H79M50 0V100";

// For each number: the size of a mark, then the place and the colour of each.
const DOTS = [
  [21, "30,42,g"],
  [12, "30,27,g 30,57,b"],
  [9.5, "19,22,b 31,42,r 43,62,g"],
  [9.5, "18,29,b 42,29,g 18,57,g 42,57,b"],
  [8.3, "17,25,b 43,25,g 30,44,r 17,63,g 43,63,b"],
  [8, "20,22,g 40,22,g 20,47,r 40,47,r 20,65,r 40,65,r"],
  [6.8, "16,22,g 30,27,g 44,32,g 21,51,r 39,51,r 21,67,r 39,67,r"],
  [7, "22,20,b 39,20,b 22,36,b 39,36,b 22,52,b 39,52,b 22,68,b 39,68,b"],
  [7.2, "14,25,b 30,25,b 46,25,b 14,45,r 30,45,r 46,45,r 14,65,g 30,65,g 46,65,g"],
];
const BAMBOOS = [
  null,
  [25, "30,26,g 30,58,b"],
  [25, "30,26,b 18,58,g 42,58,g"],
  [25, "20,28,b 41,28,g 20,59,g 41,59,b"],
  [24, "15,30,g 45,30,b 30,45,r 15,60,b 45,60,g"],
  [24, "15,30,g 30,30,g 45,30,g 15,60,b 30,60,b 45,60,b"],
  [17, "30,19,r 15,41,g 30,41,b 45,41,g 15,63,g 30,63,b 45,63,g"],
  [23, "11,30,g 24,31,g,28 36,31,g,-28 49,30,g 11,61,b 24,60,b,-28 36,60,b,28 49,61,b"],
  [16, "15,26,g 30,26,r 45,26,b 15,46,g 30,46,r 45,46,b 15,66,g 30,66,r 45,66,b"],
];

const BIRD = `
  <g fill="none" stroke-linecap="round" stroke-width="3">
    <path d="M27 48Q16 58 11 71" stroke="${GREEN}"/><path d="M29 50Q22 62 21 74" stroke="${RED}"/>
    <path d="M25 45Q14 50 7 60" stroke="${BLUE}"/><path d="M35 52V63M41 50V63M29 64H52" stroke="${INK}" stroke-width="2"/>
  </g>
  <path d="M20 49Q22 33 33 28Q31 15 41 15Q50 16 47 28Q53 48 36 54Q27 55 20 49" fill="${GREEN}"/>
  <path d="M25 46Q29 34 40 35Q41 48 25 46" fill="#bfe3c5"/>
  <path d="M47 19L56 23L47 26M40 16L33 8L40 10L42 6L44 16" fill="${RED}"/><circle cx="42" cy="21" r="2" fill="#fff"/>`;

function strokes(path, colour, [x, y, width, height], weight) {
  return `<path d="${path}" transform="translate(${x} ${y}) scale(${width / 100} ${height / 100})" fill="none"
    stroke="${colour}" stroke-width="${weight}" stroke-linecap="round" stroke-linejoin="round"/>`;
}

function dot(radius, colour) {
  return `<circle r="${radius}" fill="${colour}"/>
    <circle r="${radius * 0.55}" fill="none" stroke="#fffdf5" stroke-width="${radius * 0.17}"/>`;
}

const ROSETTE = `<g transform="translate(30 42)">${dot(11, RED)}
  <circle r="16" fill="none" stroke="#fffdf5" stroke-width="4" stroke-dasharray="3.2 3.08"/></g>`;

function bamboo(length, colour) {
  const end = length / 2 - 1;
  return `<path d="M0 ${-end}V${end}" stroke="${colour}" stroke-width="6"/>
    <path d="M-3 ${-end}h6M-3 0h6M-3 ${end}h6" stroke="${colour}" stroke-width="3.2" stroke-linecap="round"/>
    <path d="M0 ${2 - end}V-2M0 2V${end - 2}" stroke="#fffdf5" stroke-width="1.2"/>`;
}

function arrange([size, places], mark) {
  const marks = places.split(" ").map((place) => place.split(","));
  return marks
    .map(([x, y, colour, angle = 0]) => `<g transform="translate(${x} ${y}) rotate(${angle})">${mark(size, COLOURS[colour])}</g>`)
    .join("");
}

function picture(suit, rank) {
  if (suit === 0) return strokes(NUMERALS[rank], INK, [16, 8, 35, 30], 12) + strokes(MYRIAD, RED, [12, 41, 38, 33], 8);
  if (suit === 1) return arrange(DOTS[rank], dot) + (rank ? "" : ROSETTE);
  if (suit === 2) return rank ? arrange(BAMBOOS[rank], bamboo) : BIRD;
  if (rank < 4) return strokes(WINDS[rank], INK, [9, 20, 43, 50], 9);
  if (rank === 4) return `<path d="M13 16h34v52H13zM19 22h22v40H19z" fill="none" stroke="${BLUE}" stroke-width="2.6"/>`;
  return rank === 5 ? strokes(FORTUNE, GREEN, [7, 16, 46, 52], 8) : strokes(CENTRE, RED, [8, 14, 44, 54], 12);
}

export function faceOf(tile) {
  const [suit, rank] = [Math.floor(tile / 9), tile % 9];
  const index = suit < 3 ? rank + 1 : ("ESWN"[rank] ?? "");
  return `${picture(suit, rank)}<text x="3.5" y="14" font-size="14" font-weight="700" fill="#5b5346">${index}</text>`;
}
