// The page's state, and what each of the user's acts makes of it. An act returns the parts that change.
//
// Two rules keep what the user gave. Only a move made here can be taken back (game.js). And an engine moves
// only at the end of the line on the board, while `engines` lets it:
//
//   running    whenever it is an engine's turn
//   stepping   once, and then they are paused
//   waiting    not yet: the page holds them until Resume, or a human's next move that is no study of a loaded game
//   paused     not until Resume
//
// `account` is the program's account of the line on the board, and `cursor` is the position shown.
// `opened` counts the games that have been put on the board. `seating` is who sits at the board now, and a game
// keeps the one under which its last move was made, so that setting up the next game leaves it as it was.

import {
  advance, endsInLeaf, enter, fork, gameAt, hasPass, HUMAN, isMainLine, isOurs, pathOf, playedTo, pliesOf, promoted, prune, unforked, wasPlayedHere,
} from "./game.js";
import { engineColours, inMode } from "./seating.js";

export const lastPly = ({ game }) => pliesOf(game).length;
export const shownPosition = ({ account, cursor }) => account.positions[cursor];
export const enginesMayMove = ({ engines }) => engines === "running" || engines === "stepping";
const atEnd = (state) => state.cursor === lastPly(state);
const isEngine = ({ seating }, colour) => !seating[colour].human;
/** Whether play goes on at the end of the line, whichever position is shown. */
const isOpen = (state) => !state.account.end && (isOurs(state.game) || enginesMayMove(state));
const held = ({ engines }) => (engines === "paused" ? engines : "waiting");

/** Where engines would take up the game: at the end of an open line, or else in the position shown. */
export const front = (state) => (isOpen(state) ? state.account.positions.at(-1) : shownPosition(state));
export const canResume = (state) => !front(state).over;
export const isEnginesTurn = (state) => canResume(state) && isEngine(state, front(state).turn);
export const shouldThink = (state) => isOpen(state) && enginesMayMove(state) && isEnginesTurn(state);

/** Why a human may not move in the position shown, if so. While engines are held, humans move for both sides. */
export function refusal(state) {
  if (!shownPosition(state).legal.length || (atEnd(state) && isOurs(state.game) && state.account.end)) return "The game is over.";
  return atEnd(state) && shouldThink(state) ? "It is the engine's turn." : null;
}

/** Holds the engines where they have nothing to go on with, so that they never start by themselves later. */
export const settled = (state) => (isOpen(state) || !enginesMayMove(state) ? state : { ...state, engines: "waiting" });

/** The line on the board stops short of a leaf only for engines to play from there. */
export const completed = (state) => (enginesMayMove(state) ? state : { ...state, game: unforked(state.game) });

/** A game in which nobody has moved yet belongs to those who sit at it. */
export const seatedAtGame = (state) => (wasPlayedHere(state.game) ? state : { ...state, game: { ...state.game, seating: state.seating } });

export const seek = (state, ply) => ({ cursor: Math.max(0, Math.min(ply, lastPly(state))) });

/** The game when `ply` is played after `count` plies of the line on the board. */
function afterMove({ game, seating }, count, ply) {
  const played = playedTo(advance(game, count, ply), count + 1);
  return played.nodes.length > game.nodes.length ? { ...played, seating } : played;
}

export function humanMove(state, move) {
  const game = afterMove(state, state.cursor, { move, by: HUMAN });
  const cursor = state.cursor + 1;
  if (pliesOf(state.game)[state.cursor]?.move === move) return { game, cursor };
  // Engines answer a new move, and one that leads back to the end of a line that was played here.
  if (!endsInLeaf(game) || !isOurs(game)) return { game, cursor, engines: held(state) };
  const isStudy = game.loaded && !isMainLine(game);
  const starts = state.engines === "waiting" && !isStudy && !isEngine(state, shownPosition(state).turn);
  return { game, cursor, engines: starts ? "running" : state.engines };
}

/** The board follows, unless the user is looking at an earlier position. */
export const engineMove = (state, ply) => ({
  game: afterMove(state, lastPly(state), ply),
  cursor: state.cursor + Number(atEnd(state)),
  engines: state.engines === "stepping" ? "paused" : state.engines,
});

/** Takes back our last move, with an engine's answer to it. Anywhere else it only steps back. */
export function undo(state) {
  const canRetract = (game) => game.tip > 0 && isOurs(game) && endsInLeaf(game);
  if (!atEnd(state) || !canRetract(state.game)) return seek(state, state.cursor - 1);
  const [before, last] = [-2, -1].map((index) => pliesOf(state.game).at(index)?.by);
  const isAnswer = before === HUMAN && last !== HUMAN;
  const once = prune(state.game, state.game.tip);
  const game = isAnswer && canRetract(once) ? prune(once, once.tip) : once;
  const cursor = state.cursor - (isAnswer ? 2 : 1);
  const goesOn = endsInLeaf(game) && !isEngine(state, state.account.positions[cursor].turn);
  return { game, cursor, engines: goesOn ? state.engines : held(state) };
}

/** `engines` is "running" or "stepping". */
export const release = (state, engines) => (isOpen(state) ? { engines, cursor: lastPly(state) } : { engines, game: fork(state.game, state.cursor) });

/** Shows the position after a node. A look back during play stays in the line that is being played. */
export function select(state, id) {
  const game = enginesMayMove(state) && pathOf(state.game).includes(id) ? state.game : enter(state.game, id);
  return { game, cursor: pathOf(game).indexOf(id), engines: game.tip === state.game.tip ? state.engines : held(state) };
}

/** The main line, where the line on the board left it. */
export function leaveVariation(state) {
  const [game, plies] = [enter(state.game, 0), pliesOf(state.game)];
  const parting = pliesOf(game).findIndex(({ move }, index) => move !== plies[index]?.move);
  return { game, engines: held(state), cursor: parting < 0 ? lastPly({ game }) : parting };
}

/** Makes the line on the board the main one. */
export function promoteVariation({ game }) {
  if (hasPass(game)) throw new Error("A line in which a side passes cannot be the game.");
  return { game: promoted(game, pathOf(game)) };
}

/** Choosing who plays sets them playing, but starts no variation in the midst of a game or after its result. */
export function changeMode(state, mode) {
  const seating = inMode(state.seating, mode);
  const starts = isOpen(state) || (atEnd(state) && !state.account.end && canResume(state) && engineColours(seating).length > 0);
  return { seating, flipped: mode === "black", ...(starts && release(state, "running")) };
}

export const open = (state, game, engines = "waiting") => ({ game, engines, cursor: lastPly({ game }), opened: state.opened + 1 });

export const newGame = (state) => open(state, gameAt(), "running");

export const newChess960Game = (state, { fen }) => open(state, { ...gameAt(fen), random: true }, "running");
