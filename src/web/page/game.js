// A game as a tree of moves, and as a value: nothing here changes what it is given, or touches the page.
//
// `nodes[0]` is the root. Every other node has a `move`, its `label` and the index of its `parent`, and may
// have `marks`, `comments` and `starting_comments` from a PGN (tree.rs). A move made on this page says who
// it is `by`, and an engine's keeps its `thought`; only these can be taken back. A node's first child
// continues its line, and the others begin variations. The line on the board runs from the root to `tip`.

import { capitalised, COLOURS } from "./dom.js";

export const HUMAN = "Human";
const RESULTS = ["1-0", "0-1", "1/2-1/2"];
const childLists = new WeakMap();

/** The game of a tree from the program. A bare position is nobody's game yet, so it is not `loaded`. */
export const gameFrom = ({ fen, tags = [], nodes = [{}] }) => enter({ fen, tags, nodes, loaded: nodes.length > 1 || tags.length > 0 }, 0);

export function childrenOf({ nodes }, id) {
  if (!childLists.has(nodes)) {
    const lists = nodes.map(() => []);
    nodes.forEach(({ parent }, child) => child && lists[parent].push(child));
    childLists.set(nodes, lists);
  }
  return childLists.get(nodes)[id];
}

/** Puts the line through node `id` on the board, to its end. */
export function enter(game, id) {
  let tip = id;
  while (childrenOf(game, tip).length) [tip] = childrenOf(game, tip);
  return { ...game, tip };
}

/** The nodes of the line on the board, from the root on. */
export function pathOf({ nodes, tip }) {
  const path = [tip];
  while (path.at(-1)) path.push(nodes[path.at(-1)].parent);
  return path.reverse();
}

export const pliesOf = (game) => pathOf(game).slice(1).map((id) => game.nodes[id]);
export const tagOf = (tags, name) => tags.find(([key]) => key === name)?.[1];
export const isMainLine = (game) => pathOf(enter(game, 0)).includes(game.tip);
export const endsInLeaf = (game) => !childrenOf(game, game.tip).length;
export const isFinished = ({ tags }) => RESULTS.includes(tagOf(tags, "Result"));

/** Whether the line on the board ends in a move made here, or has yet to begin. */
export const isOurs = ({ nodes, tip, loaded }) => Boolean(tip ? nodes[tip].by : !loaded);

/** Whether it holds nothing that would be missed. A position that the user gave would be. */
export const isBlank = (game) => game.nodes.length === 1 && !game.loaded && (!game.fen || Boolean(game.random));

/** A PGN's result stands at the end of its own moves, and nowhere else. */
const endsAsRecorded = (game) => !isOurs(game) && game.tip === enter(game, 0).tip;
const withoutResult = (tags) => tags.filter(([name]) => name !== "Result");

/** The line on the board, as the program takes it. */
export const recordOf = (game) => ({ fen: game.fen, moves: pliesOf(game).map(({ move }) => move), tags: endsAsRecorded(game) ? game.tags : [] });

/** Takes the labels of new moves from the program's account of the line on the board. */
export function labelled(game, positions) {
  if (pliesOf(game).every(({ label }) => label)) return game;
  const nodes = [...game.nodes];
  pathOf(game).forEach((id, ply) => id && (nodes[id] = { ...nodes[id], label: positions[ply].label }));
  return { ...game, nodes };
}

/** Goes on from the tip with `ply`, which is added unless the tree has it already. */
function follow(game, ply, among = childrenOf(game, game.tip)) {
  const known = among.find((id) => game.nodes[id].move === ply.move);
  return known ? { ...game, tip: known } : { ...game, nodes: [...game.nodes, { ...ply, parent: game.tip }], tip: game.nodes.length };
}

/** Ends the line on the board after `count` plies, where play is to go on. */
export function fork(game, count) {
  const cut = { ...game, tip: pathOf(game)[count] };
  if (!isFinished(game) || !endsAsRecorded(cut)) return cut;
  if (!cut.tip) return { ...cut, tags: withoutResult(game.tags) };
  // PGN has one way to play on after a result: a variation that repeats the last move.
  const { parent, move, label } = game.nodes[cut.tip];
  return follow({ ...game, tip: parent }, { move, label, repeats: true }, childrenOf(game, parent).slice(1));
}

/** Makes `ply` after `count` plies of the line on the board. */
export const advance = (game, count, ply) => (pliesOf(game)[count]?.move === ply.move ? game : follow(fork(game, count), ply));

/** Removes a leaf. If it was the tip, its parent is. */
export function prune(game, leaf) {
  const renumbered = (id) => id - Number(id > leaf);
  const nodes = game.nodes.filter((_, id) => id !== leaf).map((node) => (node.parent > leaf ? { ...node, parent: node.parent - 1 } : node));
  return { ...game, nodes, tip: renumbered(game.tip === leaf ? game.nodes[leaf].parent : game.tip) };
}

/** Undoes a fork that no new move has followed. */
export function unforked(game) {
  const unused = game.nodes.findIndex(({ repeats }, id) => repeats && !childrenOf(game, id).length);
  const pruned = unused < 0 ? game : prune(game, unused);
  return enter(pruned, pruned.tip);
}

/** A side's name: the one that the PGN gave, with those who have moved for it in the main line since. */
function playerOf(game, colour) {
  const first = Number((game.fen?.split(" ")[1] === "b") === (colour === "white"));
  const movers = pliesOf(enter(game, 0)).filter(({ by }, ply) => by && ply % 2 === first).map(({ by }) => by);
  const given = tagOf(game.tags, capitalised(colour));
  if (!given || given === "?") return [...new Set(movers)].join(" / ");
  // The human at the board may well be the one who is named.
  const others = movers.filter((by) => by !== HUMAN && !` / ${given} / `.includes(` / ${by} / `));
  return [given, ...new Set(others)].join(" / ");
}

/** The whole game, as the program saves it. `seated` names a side that has yet to move in a game of our own. */
export function treeOf(game, seated) {
  const players = COLOURS.map((colour) => [capitalised(colour), playerOf(game, colour) || (game.loaded ? "?" : seated(colour))]);
  const given = endsAsRecorded(enter(game, 0)) ? game.tags : withoutResult(game.tags);
  // The first tag of a name counts. Without a date, the program would give the game today's.
  const tags = [...players, ...given, ...(game.loaded ? [["Date", "????.??.??"]] : [])];
  return { fen: game.fen, tags, nodes: unforked(game).nodes.map(({ label, by, thought, ...node }) => node) };
}

/** A few words by which to know a game again. */
export function titleOf(game) {
  const names = COLOURS.map((colour) => playerOf(game, colour) || "?").join(" – ");
  const last = pliesOf(enter(game, 0)).at(-1);
  return last ? `${names}, to ${last.label ?? last.move}` : game.fen ?? names;
}
