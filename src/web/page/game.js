// A game as a tree of moves, and as a value: nothing here changes what it is given, or touches the page.
//
// `nodes[0]` is the root. Every other node has a `move`, its `label` and the index of its `parent`, and may
// have `marks`, `comments` and `starting_comments` from a PGN (tree.rs). A node's first child continues its
// line, and the others begin variations. The line on the board runs from the root to `tip`.
//
// What is true of a move is kept on its node, and so stays true whichever line is the main one:
//
//   by         who made it on this page, and an engine's `thought`; only these moves can be taken back
//   player     who made it, where a PGN says so (players.js)
//   recorded   a PGN's own moves end here, so its result holds here and nowhere else
//   repeats    it is the recorded last move again, for the sake of the moves that follow a result

export const HUMAN = "Human";
const RESULTS = ["1-0", "0-1", "1/2-1/2"];
const NULL_MOVE = "0000";
const childLists = new WeakMap();

/** An `id` is what the versions of one game have in common. */
export const newId = () => Math.random().toString(36).slice(2);

/** A game that has yet to begin, from `fen` or the usual start. */
export const gameAt = (fen) => ({ id: newId(), fen, tags: [], loaded: false, nodes: [{}], tip: 0 });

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

export const mainPathOf = (game) => pathOf(enter(game, 0));
export const pliesOf = (game) => pathOf(game).slice(1).map((id) => game.nodes[id]);
export const tagOf = (tags, name) => tags.find(([key]) => key === name)?.[1];
export const isMainLine = (game) => mainPathOf(game).includes(game.tip);
export const endsInLeaf = (game) => !childrenOf(game, game.tip).length;
export const isFinished = ({ tags }) => RESULTS.includes(tagOf(tags, "Result"));
export const wasPlayedHere = ({ nodes }) => nodes.some(({ by }) => by);

/** Whether the line on the board ends in a move made here, or has yet to begin. */
export const isOurs = ({ nodes, tip, loaded }) => Boolean(tip ? nodes[tip].by : !loaded);

/** Whether it holds nothing that would be missed. A position that the user gave would be. */
export const isBlank = (game) => game.nodes.length === 1 && !game.loaded && (!game.fen || Boolean(game.random));

/** Whether the line on the board has a null move, with which annotators show a threat. No game has one. */
export const hasPass = (game) => pliesOf(game).some(({ move }) => move === NULL_MOVE);

export const endsAsRecorded = ({ nodes, tip }) => Boolean(nodes[tip].recorded);
export const withoutResult = (tags) => tags.filter(([name]) => name !== "Result" && name !== "Termination");

/** Marks the last move of the main line that came from a PGN. */
export function withRecordedEnd(game) {
  if (!game.loaded) return game;
  const end = mainPathOf(game).findLast((id) => !game.nodes[id].by);
  return { ...game, nodes: game.nodes.with(end, { ...game.nodes[end], recorded: true }) };
}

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
  const { parent, move, label, player } = game.nodes[cut.tip];
  const others = childrenOf(game, parent).filter((id) => id !== cut.tip);
  return follow({ ...game, tip: parent }, { move, label, player, repeats: true }, others);
}

/** Makes `ply` after `count` plies of the line on the board. */
export const advance = (game, count, ply) => (pliesOf(game)[count]?.move === ply.move ? game : follow(fork(game, count), ply));

/** Makes each of the nodes `ids` the first child of its parent. That numbers the nodes anew. */
export function promoted(game, ids) {
  const chosen = new Set(ids.filter((id) => id && childrenOf(game, game.nodes[id].parent)[0] !== id));
  if (!chosen.size) return game;
  const nodes = [];
  const renumbered = [];
  const pending = [0];
  while (pending.length) {
    const id = pending.pop();
    const node = game.nodes[id];
    renumbered[id] = nodes.length;
    nodes.push(id ? { ...node, parent: renumbered[node.parent] } : node);
    const children = childrenOf(game, id).toSorted((one, other) => chosen.has(other) - chosen.has(one));
    pending.push(...children.reverse());
  }
  return { ...game, nodes, tip: renumbered[game.tip] };
}

/** Whether it is an unfinished game that a human saved from this page. */
const isResumed = (game) => !isFinished(game) && ["White", "Black"].some((side) => tagOf(game.tags, side) === HUMAN);

/** The line whose first `count` plies have been played takes the place of the user's own moves, but not of a PGN's. */
export function playedTo(game, count) {
  if (hasPass(game)) return game;
  const isOwn = ({ by, repeats }) => by || repeats || isResumed(game);
  const ids = [];
  for (const id of pathOf(game).slice(1, count + 1).reverse()) {
    const [first] = childrenOf(game, game.nodes[id].parent);
    if (first !== id && !isOwn(game.nodes[first])) break;
    ids.push(id);
  }
  return promoted(game, ids);
}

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

/** Whether `game` has every move of `version`, by the same players. */
export function includes(game, version) {
  const counterparts = [0];
  for (const { parent, move, by, repeats } of version.nodes.slice(1)) {
    const isSame = (node) => node.move === move && node.by === by && node.repeats === repeats;
    const counterpart = childrenOf(game, counterparts[parent]).find((id) => isSame(game.nodes[id]));
    if (!counterpart) return false;
    counterparts.push(counterpart);
  }
  return true;
}
