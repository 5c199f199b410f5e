// Brings what any release kept in the browser to the present format.

import { COLOURS } from "./dom.js";
import { advance, gameAt, HUMAN, newId, withRecordedEnd } from "./game.js";

export const FORMAT = 4;

/** Format 1 had one line and no movers. Only a loaded game had tags, and ours went by the names of its seats. */
function toFormat2({ record: { fen, moves, tags }, seats, paused, ...view }) {
  const nameOf = ({ player, search, strength }) =>
    player ? [player, search && search !== "full" && `search=${search}`, player !== "random" && strength].filter(Boolean).join(",") : HUMAN;
  const first = Number(fen?.split(" ")[1] === "b");
  const loaded = tags.length > 0;
  const plies = moves.map((move, index) => ({ move, by: loaded ? undefined : nameOf(seats[COLOURS[(first + index) % 2]]) }));
  const seatOf = (seat) => (seat.player ? { human: false, engine: seat } : { human: true });
  const seating = { white: seatOf(seats.white), black: seatOf(seats.black), opponent: seats.white.player && !seats.black.player ? "white" : "black" };
  return { ...view, game: { fen, tags, loaded, lines: [plies], line: 0 }, earlier: [], seating, engines: paused ? "waiting" : "running" };
}

/** Format 2 had a list of lines, each from the start. */
function gameOfFormat2({ fen, tags, loaded, lines: [main, ...others], line }) {
  const extended = (tree, plies) => plies.reduce((grown, ply, count) => advance(grown, count, ply), { ...tree, tip: 0 });
  const trunk = withRecordedEnd({ ...extended(gameAt(fen), main), tags, loaded });
  return extended(others.reduce(extended, trunk), [main, ...others][line]);
}

/** In format 3 a game had no `id` and no `seating`, and a PGN's moves were always the main line. */
const gameOfFormat3 = (game, id) => withRecordedEnd({ ...game, id });

/** The page's `state` in an earlier format, and the `games` in it, the oldest first. Format 2 kept the earlier games there. */
export function upgradedState({ format, ...stored }) {
  const { game, earlier = [], key, ...view } = format === 1 ? toFormat2(stored) : stored;
  const onBoard = format === 3 ? gameOfFormat3(game, key ?? newId()) : gameOfFormat2(game);
  const state = { ...view, game: { ...onBoard, seating: view.seating } };
  return { state, games: [...earlier.map(gameOfFormat2).reverse(), state.game] };
}

/** The `game` that is stored under `key`, and the `time` when it was. Format 3 had that time in the key. */
export function upgradedEntry(key, { format, ...stored }) {
  if (format === 3) return { game: gameOfFormat3(stored, key), time: Number(key.split(" ")[1]) };
  return format === FORMAT ? stored : undefined;
}
