// What a reload remembers.

import { COLOURS } from "./dom.js";
import { gameFrom, HUMAN } from "./game.js";

const KEY = "tercet";
const FORMAT = 2;

/** Format 1 had one line and no movers. Only a loaded game had tags, and ours went by the names of its seats. */
function fromFormat1({ record, seats, paused, flipped, overlay, net }) {
  const nameOf = ({ player, search, strength }) =>
    player ? [player, search && search !== "full" && `search=${search}`, player !== "random" && strength].filter(Boolean).join(",") : HUMAN;
  const first = Number(record.fen?.split(" ")[1] === "b");
  const ours = record.moves.map((move, index) => ({ move, by: nameOf(seats[COLOURS[(first + index) % 2]]) }));
  const game = record.tags.length ? gameFrom(record) : { ...gameFrom({ fen: record.fen }), lines: [ours] };
  const seatOf = (seat) => (seat.player ? { human: false, engine: seat } : { human: true });
  const seating = { white: seatOf(seats.white), black: seatOf(seats.black), opponent: seats.white.player && !seats.black.player ? "white" : "black" };
  return { game, seating, engines: paused ? "waiting" : "running", flipped, overlay, net };
}

/** The tab's own game comes first, so that two tabs do not swap games on a reload. */
export function recall() {
  try {
    const { format, ...saved } = JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));
    return format === FORMAT ? saved : format === 1 ? fromFormat1(saved) : {};
  } catch {
    return {};
  }
}

export function remember(state) {
  // Engines' lines would soon fill the little room that a browser gives.
  const text = JSON.stringify({ format: FORMAT, ...state }, (key, value) => (key === "thought" ? undefined : value));
  try {
    sessionStorage.setItem(KEY, text);
    localStorage.setItem(KEY, text);
  } catch {
    // With storage turned off, the game lasts as long as the page.
  }
}
