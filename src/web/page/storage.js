// What a reload remembers.
//
// The page's state is under one key, in the tab's storage and in the browser's. Each game is also under a key
// of its own, which only the tab that wrote it replaces, so that no tab can write over another's moves.

import { COLOURS } from "./dom.js";
import { advance, gameFrom, HUMAN, isBlank } from "./game.js";

const STATE_KEY = "tercet";
const GAME_KEY = "tercet-game ";
const FORMAT = 3;
const MOST_GAMES = 30;

/** With storage turned off, games last as long as the page. */
const [tab, browser] = ["sessionStorage", "localStorage"].map((name) => attempt(() => window[name]) ?? {});
/** The game on the board as it was last stored: its `key` and `text`, and which `opened` it was. */
let stored = {};

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Engines' lines would soon fill the little room that a browser gives. */
const serialised = (value) => JSON.stringify({ format: FORMAT, ...value }, (key, part) => (key === "thought" ? undefined : part));
const textOf = ({ fen, tags, loaded, nodes, random }) =>
  (isBlank({ fen, loaded, nodes, random }) ? undefined : serialised({ fen, tags, loaded, nodes }));
/** The newest first. */
const gameKeys = () => Object.keys(browser).filter((key) => key.startsWith(GAME_KEY)).sort().reverse();

/** When the browser has no room, the oldest games make some. */
function write(key, text) {
  const older = gameKeys();
  while (!attempt(() => (browser[key] = text)) && older.length > 1) delete browser[older.pop()];
}

/** Stores a game's text as the newest, and returns its key. */
function add(text) {
  if (!text) return undefined;
  const newest = Number(gameKeys()[0]?.split(" ")[1] ?? 0);
  const key = `${GAME_KEY}${Math.max(Date.now(), newest + 1)} ${Math.random().toString(36).slice(2)}`;
  write(key, text);
  return key;
}

/** The same, in place of any copies of it. */
function shelve(text) {
  for (const key of gameKeys()) if (browser[key] === text) delete browser[key];
  const key = add(text);
  for (const oldest of gameKeys().slice(MOST_GAMES)) delete browser[oldest];
  return key;
}

export function remember({ account, opened, ...state }) {
  const text = textOf(state.game);
  if (opened !== stored.opened) {
    // Another tab may have played on in the game that this one leaves.
    shelve(stored.text);
    stored = { opened, text, key: shelve(text) };
  } else if (text !== stored.text) {
    delete browser[stored.key];
    stored = { opened, text, key: add(text) };
  }
  const whole = serialised({ ...state, key: stored.key });
  attempt(() => (tab[STATE_KEY] = whole));
  write(STATE_KEY, whole);
}

/** The stored games but the one on the board, from every tab, and the newest first. */
export function earlierGames() {
  const texts = [...new Set(gameKeys().map((key) => browser[key]))].filter((text) => text !== stored.text);
  return texts.map((text) => attempt(() => JSON.parse(text))).filter((game) => game?.format === FORMAT);
}

/** Format 1 had one line and no movers. Only a loaded game had tags, and ours went by the names of its seats. */
function fromFormat1({ record: { fen, moves, tags }, seats, paused, ...view }) {
  const nameOf = ({ player, search, strength }) =>
    player ? [player, search && search !== "full" && `search=${search}`, player !== "random" && strength].filter(Boolean).join(",") : HUMAN;
  const [first, loaded] = [Number(fen?.split(" ")[1] === "b"), tags.length > 0];
  const plies = moves.map((move, index) => ({ move, by: loaded ? undefined : nameOf(seats[COLOURS[(first + index) % 2]]) }));
  const seatOf = (seat) => (seat.player ? { human: false, engine: seat } : { human: true });
  const seating = { white: seatOf(seats.white), black: seatOf(seats.black), opponent: seats.white.player && !seats.black.player ? "white" : "black" };
  return { ...view, game: { fen, tags, loaded, lines: [plies], line: 0 }, earlier: [], seating, engines: paused ? "waiting" : "running" };
}

/** Format 2 had a list of lines, each from the start, and kept the earlier games with the state. */
function fromFormat2({ game, earlier, ...view }) {
  const extended = (tree, plies) => plies.reduce((grown, ply, count) => advance(grown, count, ply), { ...tree, tip: 0 });
  const treeFrom = ({ fen, tags, loaded, lines: [main, ...others], line }) => {
    const trunk = { ...extended(gameFrom({ fen }), main), tags, loaded };
    return extended(others.reduce(extended, trunk), [main, ...others][line]);
  };
  const tree = treeFrom(game);
  for (const older of earlier.toReversed()) shelve(textOf(treeFrom(older)));
  return { ...view, game: tree, key: shelve(textOf(tree)) };
}

/** A store's state, which is brought to this format if it has an earlier one. */
function stateIn(store) {
  const { format, ...saved } = JSON.parse(store[STATE_KEY]);
  if (format === FORMAT) return saved;
  const state = fromFormat2({ 1: fromFormat1, 2: (same) => same }[format](saved));
  attempt(() => (store[STATE_KEY] = serialised(state)));
  return state;
}

/** The tab's own state comes first, so that two tabs do not swap games on a reload. */
export function recall() {
  const [shared, own] = [browser, tab].map((store) => attempt(() => stateIn(store)));
  const { key, ...state } = own ?? shared ?? {};
  stored = { opened: 0, key, text: state.game && textOf(state.game) };
  return { ...state, opened: 0 };
}
