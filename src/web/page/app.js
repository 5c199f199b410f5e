// Joins the parts: the user's acts change the state one at a time, and the engine and the view follow it.

import { ask, insist } from "./api.js";
import { byId, isEnabled } from "./dom.js";
import { Engine } from "./engine.js";
import { download, offerLoading } from "./files.js";
import { enter, gameAt, isBlank, labelled, recordOf } from "./game.js";
import { listenToKeys } from "./keys.js";
import { complain, forgive, inform } from "./notice.js";
import { gameFrom, treeOf } from "./pgn.js";
import { titleOf } from "./players.js";
import { chosen, firstSeating, nameOf, orders, refit, seatingFor, setupOf } from "./seating.js";
import * as acts from "./state.js";
import { earlierGames, recall, remember } from "./storage.js";
import { View } from "./view.js";

const { players: offers } = await insist(() => ask("players"), complain);
const nets = offers.filter((offer) => offer.learned);

let state; // See state.js. It is only ever replaced whole, by one that the program has accepted.
let changes = Promise.resolve();
let storageWarning = "";

const seated = (colour) => setupOf(state.seating[colour], offers);

const view = new View(offers, {
  onMove: play,
  onSeek: (ply) => act(() => acts.seek(state, ply)),
  onSelect: (node) => act(() => node() in state.game.nodes && acts.select(state, node())),
  onSeat: (colour, field, value) => act(() => ({ seating: chosen(state.seating, colour, field, value, offers) })),
});

const engine = new Engine({
  onThought: () => view.showThought(engine.thought),
  onMove: (move, signal) => {
    const ply = () => ({ move, by: nameOf(seated(acts.front(state).turn)), thought: engine.thought });
    change(() => !signal.aborted && acts.engineMove(state, ply())).catch(haltEngines);
  },
  onFailure: haltEngines,
});

/** Makes `wanted` the state, once the program has described its line. If that fails, nothing has changed. */
async function commit(wanted) {
  const next = acts.seatedAtGame(acts.completed(wanted));
  const question = { ...recordOf(next.game), net: next.net };
  const asked = JSON.stringify(question);
  const account = asked === state?.account.asked ? state.account : { ...(await ask("game", question)), asked };
  state = acts.settled({ ...next, account, game: labelled(next.game, account.positions) });
  forgive();
  storageWarning = remember(state);
  if (storageWarning) inform(storageWarning);
}

function follow() {
  const setup = acts.shouldThink(state) && seated(acts.front(state).turn);
  engine.want(setup ? { ...recordOf(state.game), ...orders(setup) } : null, setup?.offer?.label);
  view.show(state);
  view.showThought(engine.thought);
}

/** Changes the parts that `parts` returns. Each change waits for the last, so that fast typing loses nothing. */
function change(parts) {
  const made = changes.then(async () => {
    const changed = await parts();
    if (changed) await commit({ ...state, ...changed });
  }).finally(follow);
  changes = made.catch(() => {});
  return made;
}

function act(parts) {
  return change(parts).catch(complain);
}

/** An engine that has failed would otherwise try again for ever. */
async function haltEngines(error) {
  await act(() => ({ engines: "paused" }));
  complain(error);
}

/** Plays a human's move, in any notation, in the position on the board. */
function play(text) {
  act(async () => {
    const [refusal, { fen, legal }] = [acts.refusal(state), acts.shownPosition(state)];
    if (refusal) throw new Error(refusal);
    return acts.humanMove(state, legal.includes(text) ? text : (await ask("move", { fen, text })).move);
  });
}

const absence = (gone) => (gone.length ? `${gone.join(" and ")} is no longer on offer, so another player has the seat.` : "");

/** Changes to another game, and offers the last one back. `parts` may also return a `remark` for the user. */
async function replace(parts) {
  let last;
  let told;
  await change(async () => {
    const { remark = "", ...changed } = await parts();
    last = state.game;
    told = remark;
    return changed;
  });
  const bringBack = () => replace(() => withItsPlayers(last)).catch(complain);
  if (isBlank(last)) inform(`${told} ${storageWarning}`);
  else inform(`${told} ${storageWarning || "The last game is kept under Load."}`, bringBack);
}

/** The parts that put `game` on the board, and seat its players with the human at the bottom. */
function withItsPlayers(game, remark = "") {
  const own = seatingFor(game, state.seating, offers);
  if (!own) return { ...acts.open(state, game), remark };
  const { seating, gone } = refit(own, offers);
  const flipped = seating.black.human && !seating.white.human;
  return { ...acts.open(state, game), seating, flipped, remark: `${remark} ${absence(gone)}` };
}

async function save() {
  const tree = treeOf(state.game, (colour) => nameOf(seated(colour)));
  download("tercet.pgn", (await ask("save", tree)).pgn);
  forgive();
}

function listen() {
  const step = (plies) => act(() => acts.seek(state, state.cursor + plies));
  const clicks = {
    new: () => replace(() => acts.newGame(state)).catch(complain),
    chess960: () => replace(async () => acts.newChess960Game(state, await ask("chess960", {}))).catch(complain),
    save: () => act(save),
    undo: () => act(() => acts.undo(state)),
    flip: () => act(() => ({ flipped: !state.flipped })),
    overlay: () => act(() => ({ overlay: !state.overlay })),
    pause: () => act(() => (state.engines === "running" ? { engines: "paused" } : acts.canResume(state) && acts.release(state, "running"))),
    step: () => act(() => acts.isEnginesTurn(state) && acts.release(state, "stepping")),
    first: () => step(-Infinity),
    back: () => step(-1),
    forward: () => step(1),
    last: () => step(Infinity),
    fen: () => byId("fen").select(),
    "main-line": () => act(() => acts.leaveVariation(state)),
    promote: () => act(() => acts.promoteVariation(state)),
    modes: ({ mode }) => mode && act(() => acts.changeMode(state, mode)),
  };
  for (const [id, action] of Object.entries(clicks)) {
    byId(id).addEventListener("click", ({ target }) => isEnabled(id) && action(target.dataset));
  }
  byId("net").addEventListener("change", ({ target: { value } }) => act(() => ({ net: value })));
  listenToKeys({ onStep: step, onEscape: () => view.deselect(), onMove: play });
  const offer = (game) => ({ title: titleOf(game), open: () => replace(() => withItsPlayers(enter(game, 0))) });
  offerLoading({
    earlier: () => earlierGames().map(({ heading, games }) => ({ heading, games: games.map(offer) })),
    load: async (text) => {
      const { remark, ...tree } = await ask("load", { text });
      await replace(() => withItsPlayers(gameFrom(tree), remark));
    },
  });
}

/** Takes up what the browser kept. A game that the program refuses stays among the earlier ones. */
async function begin() {
  const fresh = { game: gameAt(), seating: firstSeating(offers), engines: "running", flipped: false, overlay: false };
  const kept = { ...fresh, ...recall() };
  const { seating, gone } = refit(kept.seating, offers);
  const net = (nets.find(({ name }) => name === kept.net) ?? nets.find(({ shipped }) => !shipped) ?? nets[0]).name;
  const first = { cursor: acts.lastPly(kept), ...kept, seating, net, ...(gone.length && { engines: "waiting" }) };
  try {
    await insist(() => commit(first), complain);
    if (gone.length) inform(absence(gone));
  } catch (error) {
    await insist(() => commit({ ...first, ...acts.open(first, gameAt()) }), complain);
    complain(new Error(`The last game is kept under Load, but did not open: ${error.message}`));
  }
  follow();
  listen();
}

await begin();
