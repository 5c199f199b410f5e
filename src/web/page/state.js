// The page's state, and what each of the user's acts makes of it. An act returns the parts that change.
//
// Two rules keep what the user gave. Only our own lines grow or shrink (game.js). And an engine moves
// only at the end of such a line, while `engines` lets it:
//
//   running    whenever it is an engine's turn
//   stepping   once, and then they are paused
//   waiting    not yet: the page holds them until Resume, or a human's next move in a game of our own
//   paused     not until Resume
//
// `account` is the program's account of the line on the board, and `cursor` is the position shown.

import { advance, enter, fork, gameFrom, HUMAN, isBlank, isOurs, pliesOf, retract, shared } from "./game.js";
import { engineColours, inMode } from "./seating.js";

const MOST_EARLIER_GAMES = 12;

export const lastPly = ({ game }) => pliesOf(game).length;
export const shownPosition = ({ account, cursor }) => account.positions[cursor];
export const enginesMayMove = ({ engines }) => engines === "running" || engines === "stepping";
const atEnd = (state) => state.cursor === lastPly(state);
const isEngine = ({ seating }, colour) => !seating[colour].human;
/** Whether play can go on at the end of the line. */
const isOpen = ({ game, account }) => isOurs(game) && !account.end;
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

export const seek = (state, ply) => ({ cursor: Math.max(0, Math.min(ply, lastPly(state))) });

export function humanMove(state, move) {
  const ply = { move, by: HUMAN };
  const game = advance(state.game, state.cursor, ply);
  const isNew = pliesOf(game).at(-1) === ply;
  const starts = isNew && state.engines === "waiting" && !game.loaded && !isEngine(state, shownPosition(state).turn);
  const engines = starts ? "running" : isNew || game === state.game ? state.engines : held(state);
  return { game, engines, cursor: state.cursor + 1 };
}

/** The board follows, unless the user is looking at an earlier position. */
export const engineMove = (state, ply) => ({
  game: advance(state.game, lastPly(state), ply),
  cursor: state.cursor + Number(atEnd(state)),
  engines: state.engines === "stepping" ? "paused" : state.engines,
});

/** Takes back our last move, with an engine's answer to it. Anywhere else it only steps back. */
export function undo(state) {
  if (!atEnd(state) || !isOurs(state.game) || state.cursor === 0) return seek(state, state.cursor - 1);
  const [before, last] = [-2, -1].map((index) => pliesOf(state.game).at(index)?.by);
  const isAnswer = before === HUMAN && last !== HUMAN;
  const once = retract(state.game);
  const cursor = state.cursor - (isAnswer ? 2 : 1);
  const game = isAnswer && once.lines.length === state.game.lines.length ? retract(once) : once;
  const goesOn = game.line === state.game.line && pliesOf(game).length === cursor && !isEngine(state, state.account.positions[cursor].turn);
  return { game, cursor, engines: goesOn ? state.engines : held(state) };
}

/** `engines` is "running" or "stepping". */
export const release = (state, engines) => (isOpen(state) ? { engines, cursor: lastPly(state) } : { engines, game: fork(state.game, state.cursor) });

/** The game opens where the line on the board left it, and a side line at its end. */
export function changeLine(state, line) {
  if (line === state.game.line) return {};
  const game = enter(state.game, line);
  return { game, engines: held(state), cursor: line ? pliesOf(game).length : shared(pliesOf(state.game), pliesOf(game)) };
}

/** Choosing who plays sets them playing, but starts no side line in the midst of a game or after its result. */
export function changeMode(state, mode) {
  const seating = inMode(state.seating, mode);
  const starts = isOpen(state) || (atEnd(state) && !state.account.end && canResume(state) && engineColours(seating).length > 0);
  return { seating, flipped: mode === "black", ...(starts && release(state, "running")) };
}

/** Puts `game` on the board, and the one that was there among the earlier games. */
export function open(state, game, engines = "waiting") {
  const earlier = [state.game, ...state.earlier].filter((other) => other !== game && !isBlank(other));
  return { game, engines, cursor: pliesOf(game).length, earlier: earlier.slice(0, MOST_EARLIER_GAMES) };
}

export const newGame = (state, record = {}) => open(state, gameFrom(record), "running");
