// The game on the page: its state, what changes it, and whose turn it is to act.

import { ask, think } from "./api.js";
import { Board } from "./board.js";
import { byId, capitalised } from "./dom.js";
import { download, offerLoading, recall, remember } from "./files.js";
import { Lens } from "./lens.js";
import { HUMAN, Seat, describe, orders, refit, seatFor } from "./seats.js";
import { notify, showMoves, showStatus } from "./sheet.js";

const COLOURS = ["white", "black"];
const ENGINES_BY_MODE = { white: ["black"], black: ["white"], humans: [], engines: COLOURS };
// Faster moves than this cannot be followed.
const SHORTEST_MOVE_MS = 350;
const NEW_GAME = { moves: [], tags: [] };

const { players: offers } = await ask("players");
const nets = offers.filter((offer) => offer.learned).map((offer) => offer.name);

/** All that a reload keeps. `record` is the game as the program takes it: `fen`, `moves` and `tags`. */
const state = {
  record: NEW_GAME,
  seats: { white: HUMAN, black: seatFor(offers.find((offer) => !offer.shipped) ?? offers[0]) },
  flipped: false,
  paused: false,
  overlay: false,
  ...recall(),
};
if (!nets.includes(state.net)) state.net = (offers.find((offer) => offer.learned && !offer.shipped) ?? offers[0]).name;
for (const colour of COLOURS) state.seats[colour] = refit(state.seats[colour], offers);

let game; // The program's account of `state.record`: every position, and how it ended.
let cursor = 0; // The position on the board.
let insight = null; // The ranked moves and piece worths of that position, once they have come.
let changes = Promise.resolve();
let pending = 0; // Changes asked for and not yet made.
let search = null; // Aborts the engine's thinking.

const board = new Board(play);
const lens = new Lens({ onSeek: seek, onPoint: (move) => board.point(move), onMove: play });
const seats = COLOURS.map((colour) => new Seat(colour, offers, (field, value) => changeSeat(colour, field, value)));

const lastPly = () => game.positions.length - 1;
const isEngine = (colour) => Boolean(state.seats[colour].player);
const engineToMove = () => !game.end && isEngine(game.positions.at(-1).turn);
const humanMayMove = () => !isEngine(game.positions[cursor].turn) && !(game.end && cursor === lastPly());
const tag = (name) => state.record.tags.find(([key]) => key === name)?.[1];

/** The first `plies` of the game and then `more`, without the result of the game that it was. */
function branch(plies, ...more) {
  const { fen, moves, tags } = state.record;
  return { fen, moves: [...moves.slice(0, plies), ...more], tags: tags.filter(([key]) => !["Result", "Termination"].includes(key)) };
}

function render() {
  const position = game.positions[cursor];
  const legal = humanMayMove() ? position.legal : [];
  board.show({ fen: position.fen, last: position.move, check: position.check, flipped: state.flipped, legal });
  byId("table").classList.toggle("flipped", state.flipped);
  COLOURS.forEach((colour, index) => {
    const name = tag(capitalised(colour)) ?? capitalised(colour);
    seats[index].show(state.seats[colour], { name, toMove: !game.end && game.positions.at(-1).turn === colour, thinking: Boolean(search) });
  });
  const activity = !engineToMove() ? "Your move" : search ? `${state.seats[position.turn].player} is thinking` : "Paused";
  showStatus(game, cursor, activity);
  showMoves(game.positions, cursor);
  lens.showGame(game.positions, cursor);
  renderControls();
  renderInsight(position.fen);
  remember(state);
}

function renderControls() {
  for (const button of byId("modes").children) {
    button.setAttribute("aria-pressed", `${ENGINES_BY_MODE[button.dataset.mode]}` === `${COLOURS.filter(isEngine)}`);
  }
  byId("engine-controls").hidden = !COLOURS.some(isEngine);
  byId("pause").textContent = state.paused ? "Resume" : "Pause";
  byId("pause").disabled = Boolean(game.end);
  byId("step").disabled = !state.paused || !engineToMove() || Boolean(search);
  byId("first").disabled = byId("back").disabled = cursor === 0;
  byId("last").disabled = byId("forward").disabled = cursor === lastPly();
  byId("undo").disabled = lastPly() === 0;
  byId("fen").value = game.positions[cursor].fen;
  byId("net").value = state.net;
  byId("overlay").checked = state.overlay;
}

async function renderInsight(fen) {
  if (insight?.fen !== fen || insight.net !== state.net) {
    insight = { fen, net: state.net, reply: ask("lens", { fen, net: state.net }).catch(() => null) };
  }
  const asked = insight;
  const reply = await asked.reply;
  if (asked !== insight) return;
  lens.showRanking(reply?.ranking, state.record.moves[cursor]);
  board.showWorth((state.overlay && reply?.worth) || {});
}

function stopEngine() {
  search?.abort();
  search = null;
}

/** Draws the page, and sets the engine thinking if it is its turn. */
function proceed(stepping = false) {
  if (!search && !pending && engineToMove() && (stepping || !state.paused)) runEngine();
  render();
}

async function runEngine() {
  const { signal } = (search = new AbortController());
  const seat = state.seats[game.positions.at(-1).turn];
  const { fen, moves } = state.record;
  try {
    const [move] = await Promise.all([
      think({ fen, moves, ...orders(seat) }, signal, (line) => lens.showLine(seat.player, line)),
      new Promise((resolve) => setTimeout(resolve, SHORTEST_MOVE_MS)),
    ]);
    if (!signal.aborted) await change(() => branch(moves.length, move), { follow: false });
  } catch (error) {
    if (signal.aborted) return;
    notify(error.message);
    adjust({ paused: true });
  }
}

/**
 * Replaces the game with the record that `next` returns, if any. Changes are made one at a time, each
 * on the game that the one before left, so that fast typing and clicking lose nothing.
 */
function change(next, { follow = true } = {}) {
  stopEngine();
  pending++;
  const made = changes.then(async () => {
    const record = next();
    if (!record) return;
    const reply = await ask("game", { ...record, net: state.net }).catch((error) => {
      // An engine whose move cannot be recorded would try again for ever.
      if (!follow) state.paused = true;
      throw error;
    });
    const following = follow || cursor === lastPly();
    game = reply;
    state.record = { ...record, moves: game.positions.slice(1).map((position) => position.move) };
    if (following) cursor = lastPly();
  });
  changes = made.catch((error) => notify(error.message)).then(() => {
    pending--;
    if (game) proceed();
  });
  return changes;
}

/** Like `change`, but offers the old game back if moves of it were lost. */
async function replace(next, message) {
  let old;
  await change(() => {
    old = state.record;
    return next();
  });
  const kept = old.fen === state.record.fen && old.moves.every((move, ply) => move === state.record.moves[ply]);
  if (!kept && old.moves.length) notify(message, () => change(() => old));
}

/** Plays a human's move, in any notation, in the position on the board. */
function play(move) {
  const refusal = () => notify(game.end && cursor === lastPly() ? "The game is over." : "It is the engine's turn.");
  if (!pending && !humanMayMove()) return refusal();
  const next = () => {
    if (!humanMayMove()) return refusal();
    if (!COLOURS.every(isEngine)) state.paused = false;
    return branch(cursor, move);
  };
  return replace(next, "The rest of the game was replaced.");
}

/** Takes back a move, or two where the engine would only move again. */
function undo() {
  lens.clearLine();
  change(() => {
    let plies = Math.max(lastPly() - 1, 0);
    if (plies > 0 && !COLOURS.every(isEngine) && isEngine(game.positions[plies].turn)) plies--;
    state.paused = isEngine(game.positions[plies].turn);
    return branch(plies);
  });
}

function seek(ply) {
  cursor = Math.max(0, Math.min(ply, lastPly()));
  render();
}

/** Changes settings that the engine's thinking depends on. */
function adjust(settings) {
  stopEngine();
  Object.assign(state, settings);
  proceed();
}

function changeSeat(colour, field, value) {
  const offer = offers.find(({ name }) => name === value);
  const seat = field !== "player" ? { ...state.seats[colour], [field]: value } : offer ? seatFor(offer) : HUMAN;
  adjust({ seats: { ...state.seats, [colour]: seat } });
}

function changeMode(mode) {
  const engine = Object.values(state.seats).find((seat) => seat.player) ?? seatFor(offers[0]);
  const seatOf = (colour) => (!ENGINES_BY_MODE[mode].includes(colour) ? HUMAN : isEngine(colour) ? state.seats[colour] : engine);
  adjust({ seats: { white: seatOf("white"), black: seatOf("black") }, flipped: mode === "black", paused: false });
}

function start(record) {
  lens.clearLine();
  // A game that was loaded is there to be looked at, not for the engine to go on with.
  state.paused = record.moves.length > 0;
  return replace(() => record, "The last game was put away.");
}

async function save() {
  const names = COLOURS.map((colour) => [capitalised(colour), describe(state.seats[colour])]);
  const tags = state.record.tags.length ? state.record.tags : names;
  download("tercet.pgn", (await ask("save", { ...state.record, tags })).pgn);
}

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("loader").open) return;
  if (event.key === "Escape") return board.deselect();
  const typed = byId("typed");
  if (event.target.matches("select, #fen") || (event.target === typed && typed.value)) return;
  const ply = { ArrowLeft: cursor - 1, ArrowRight: cursor + 1, Home: 0, End: lastPly() }[event.key];
  if (ply !== undefined) {
    event.preventDefault();
    seek(ply);
  } else if (/^[a-z0]$/i.test(event.key)) {
    typed.focus();
  }
}

function listen() {
  const clicks = {
    new: () => start(NEW_GAME),
    save: () => save().catch((error) => notify(error.message)),
    undo,
    flip: () => ((state.flipped = !state.flipped), render()),
    overlay: () => ((state.overlay = !state.overlay), render()),
    pause: () => adjust({ paused: !state.paused }),
    step: () => proceed(true),
    first: () => seek(0),
    back: () => seek(cursor - 1),
    forward: () => seek(cursor + 1),
    last: () => seek(lastPly()),
    fen: () => byId("fen").select(),
    moves: ({ target }) => target.dataset.ply && seek(Number(target.dataset.ply)),
    modes: ({ target }) => target.dataset.mode && changeMode(target.dataset.mode),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  byId("net").addEventListener("change", ({ target }) => {
    state.net = target.value;
    change(() => state.record, { follow: false });
  });
  byId("typing").addEventListener("submit", (event) => {
    event.preventDefault();
    const move = byId("typed").value.trim();
    byId("typed").value = "";
    if (move) play(move);
  });
  document.addEventListener("keydown", pressKey);
  offerLoading(async (text) => start(await ask("load", { text })));
}

byId("net").append(...nets.map((name) => new Option(name, name)));
byId("net").hidden = nets.length < 2;
await change(() => state.record);
if (!game) await change(() => NEW_GAME);
listen();
