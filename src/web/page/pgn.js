// A game from and to the tree that the program reads from PGN and writes as PGN (tree.rs).
//
// Tags can give only one name a side and one result. What else the moves know goes into comments.

import { capitalised, COLOURS } from "./dom.js";
import { endsAsRecorded, enter, gameAt, isFinished, mainPathOf, tagOf, unforked, withoutResult, withRecordedEnd } from "./game.js";
import { moversOf, playerNote, sideName, UNKNOWN } from "./players.js";

/** Turns the comment that names a move's player into its `player`. */
function withPlayer(node, colour) {
  const opening = playerNote(colour, "");
  const note = node.comments?.findLast((comment) => comment.startsWith(opening));
  if (!note) return node;
  return { ...node, player: note.slice(opening.length), comments: node.comments.filter((comment) => comment !== note) };
}

/** A bare position is nobody's game yet, so it is not `loaded`. */
export function gameFrom({ fen, tags, nodes }) {
  const game = { ...gameAt(fen), tags, nodes, loaded: nodes.length > 1 || tags.length > 0 };
  const movers = moversOf(game);
  const named = nodes.map((node, id) => (id ? withPlayer(node, movers[id].colour) : node));
  return withRecordedEnd(enter({ ...game, nodes: named }, 0));
}

/** The words for a PGN's result, at the end of its moves, when another line has become the main one. */
export function resultNote(game, id) {
  if (!game.nodes[id].recorded || !isFinished(game) || id === mainPathOf(game).at(-1)) return undefined;
  const ending = [tagOf(game.tags, "Result"), tagOf(game.tags, "Termination")].filter(Boolean);
  return `The recorded game ended here: ${ending.join(", ")}`;
}

/** The whole game, as the program saves it. `seated` names a side that has yet to move in a game of our own. */
export function treeOf(forked, seated) {
  const game = enter(unforked(forked), 0);
  const names = {};
  for (const colour of COLOURS) {
    const name = sideName(game, colour);
    names[colour] = name === UNKNOWN && !game.loaded ? seated(colour) : name;
  }
  const movers = moversOf(game);
  const nodes = game.nodes.map(({ parent, move, marks, starting_comments, comments = [] }, id) => {
    const { colour, name, previous = names[colour] } = movers[id];
    const notes = [id > 0 && name !== previous && playerNote(colour, name), resultNote(game, id)];
    return { parent, move, marks, starting_comments, comments: [...comments, ...notes.filter(Boolean)] };
  });
  // The first tag of a name counts. Without a date, the program would give the game today's.
  const tags = [
    ...COLOURS.map((colour) => [capitalised(colour), names[colour]]),
    ...(endsAsRecorded(game) ? game.tags : withoutResult(game.tags)),
    ...(game.loaded ? [["Date", "????.??.??"]] : []),
  ];
  return { fen: game.fen, tags, nodes };
}
