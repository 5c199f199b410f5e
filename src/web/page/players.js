// Who made each move of a game, and so what its sides are called.

import { capitalised, COLOURS } from "./dom.js";
import { mainPathOf, tagOf } from "./game.js";

export const UNKNOWN = "?";
const SEPARATOR = " / ";

const taggedName = (game, colour) => tagOf(game.tags, capitalised(colour)) || UNKNOWN;

/**
 * For each node, the `colour` that moved, its player's `name`, and the `previous` name of that side in the same line, if it
 * has moved before. A PGN's move is by whoever moved last for its side, or else by the player in the tag.
 */
export function moversOf(game) {
  const movers = [{ colour: game.fen?.split(" ")[1] === "b" ? "white" : "black" }];
  for (const { parent, by, player } of game.nodes.slice(1)) {
    const colour = COLOURS.find((side) => side !== movers[parent].colour);
    const previous = parent ? movers[game.nodes[parent].parent].name : undefined;
    movers.push({ colour, previous, name: by ?? player ?? previous ?? taggedName(game, colour) });
  }
  return movers;
}

/** The player of each of a side's moves in the main line. */
function mainPlayers(game, colour) {
  const movers = moversOf(game);
  const moves = mainPathOf(game).slice(1).map((id) => movers[id]);
  return moves.filter((move) => move.colour === colour).map(({ name }) => name);
}

/** What a side is called: the name in its tag, and all others who have moved for it in the main line. */
export function sideName(game, colour) {
  const tagged = taggedName(game, colour);
  const players = [...new Set(mainPlayers(game, colour))];
  if (tagged === UNKNOWN) return players.join(SEPARATOR) || UNKNOWN;
  const isTagged = (name) => (SEPARATOR + tagged + SEPARATOR).includes(SEPARATOR + name + SEPARATOR);
  return [tagged, ...players.filter((name) => !isTagged(name))].join(SEPARATOR);
}

/** Who moved last for a side in the main line. Where only a tag lists several players, it is the last of them. */
export const lastPlayer = (game, colour) => (mainPlayers(game, colour).at(-1) ?? taggedName(game, colour)).split(SEPARATOR).at(-1);

/** The words that name a side's player, from the move that they follow on. */
export const playerNote = (colour, name) => `${capitalised(colour)} from this move on: ${name}`;

/** A few words by which to know a game again. */
export function titleOf(game) {
  const names = COLOURS.map((colour) => sideName(game, colour)).join(" – ");
  const last = mainPathOf(game).at(-1);
  if (!last) return game.loaded ? names : game.fen;
  return `${names}, to ${game.nodes[last].label ?? game.nodes[last].move}`;
}
