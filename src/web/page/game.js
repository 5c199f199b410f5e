// A game and its side lines, as values: nothing here changes what it is given, or touches the page.
//
// `lines[0]` is the game, and `line` is the one on the board. Each line holds all its plies from the
// start. A ply has a `move` and a `label`; one made on this page also says who it is `by`, and an
// engine's keeps its `thought`. A game that was `loaded` is someone else's, so `lines[0]` and the
// `tags` stay as they came, and all play goes into side lines.

import { capitalised, COLOURS } from "./dom.js";

export const HUMAN = "Human";

/** The game of a record from the program. A bare position is nobody's game yet, so it is ours. */
export function gameFrom({ fen, moves = [], tags = [] }) {
  return { fen, tags, loaded: moves.length + tags.length > 0, lines: [moves.map((move) => ({ move }))], line: 0 };
}

export const pliesOf = (game) => game.lines[game.line];

/** Whether the line on the board was made here, and so may grow and shrink. */
export const isOurs = (game) => !game.loaded || game.line > 0;

/** Whether it holds nothing that would be missed. */
export const isBlank = (game) => !game.fen && !game.loaded && game.lines.every((plies) => !plies.length);

/** The line on the board, as the program takes it. */
export const recordOf = (game) => ({ fen: game.fen, moves: pliesOf(game).map(({ move }) => move), tags: isOurs(game) ? [] : game.tags });

export const tagOf = (tags, name) => tags.find(([key]) => key === name)?.[1];

/** How many plies two lines have in common. */
export function shared(one, other) {
  const parting = one.findIndex(({ move }, index) => move !== other[index]?.move);
  return parting < 0 ? one.length : parting;
}

const withPlies = (game, plies) => ({ ...game, lines: game.lines.with(game.line, plies) });
const beginsWith = (line, plies) => shared(plies, line) === plies.length;

/** Takes the plies' labels from the program's account of the line on the board. */
export const labelled = (game, positions) =>
  withPlies(game, pliesOf(game).map((ply, index) => ({ ...ply, label: positions[index + 1].label })));

/** Goes over to another line. Side lines with no move of their own are dropped. */
export function enter(game, line) {
  const wanted = game.lines[line];
  const within = (plies, index) => (other, at) => beginsWith(other, plies) && (other.length > plies.length || at < index);
  const lines = game.lines.filter((plies, index) => index === 0 || !game.lines.some(within(plies, index)));
  return { ...game, lines, line: lines.includes(wanted) ? lines.indexOf(wanted) : lines.findIndex((other) => beginsWith(other, wanted)) };
}

/** Opens a side line after `count` plies of the line on the board. */
export function fork(game, count) {
  const { lines } = enter(game, 0);
  return { ...game, lines: [...lines, pliesOf(game).slice(0, count)], line: lines.length };
}

/** Makes `ply` after `count` plies: it lengthens our line, follows a line that has it, or starts a side line. */
export function advance(game, count, ply) {
  const plies = [...pliesOf(game).slice(0, count), ply];
  if (isOurs(game) && count === pliesOf(game).length) return withPlies(game, plies);
  if (beginsWith(pliesOf(game), plies)) return game;
  const known = game.lines.findIndex((line) => beginsWith(line, plies));
  return known < 0 ? withPlies(fork(game, count), plies) : enter(game, known);
}

/** Takes the last ply off our line. A side line that is left with nothing gives way to the line that it came from. */
export const retract = (game) => enter(withPlies(game, pliesOf(game).slice(0, -1)), game.line);

/** A side line is called by its first move that no earlier line has. */
export function lineName({ lines }, line) {
  const own = Math.max(...lines.slice(0, line).map((earlier) => shared(lines[line], earlier)));
  return lines[line][own]?.label ?? "Side line";
}

/** Those who moved for `colour` on this page, in the line on the board. */
function movers(game, colour) {
  const byColour = pliesOf(game).filter(({ by, label }) => by && label.includes("...") === (colour === "black"));
  return [...new Set(byColour.map(({ by }) => by))].join(" / ");
}

/** The tags of the line on the board. `seated` names a side that has yet to move. */
export function tagsOf(game, seated) {
  // Without a date, the program would give the game today's.
  if (!isOurs(game)) return tagOf(game.tags, "Date") ? game.tags : [...game.tags, ["Date", "????.??.??"]];
  return COLOURS.map((colour) => [capitalised(colour), movers(game, colour) || seated(colour)]);
}

/** A few words by which to know a game again. */
export function titleOf(game) {
  const main = { ...game, line: 0 };
  const names = COLOURS.map((colour) => tagOf(tagsOf(main, () => "?"), capitalised(colour)) ?? "?");
  const last = pliesOf(main).at(-1)?.label;
  return last ? `${names.join(" – ")}, to ${last}` : game.fen ?? names.join(" – ");
}
