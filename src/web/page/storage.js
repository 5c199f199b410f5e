// What a reload remembers.
//
// The page's state is under one key, in the tab's storage and in the browser's. Each game is also under a key of its own.
// A page that opens or leaves a game shelves it as it then stands, and a shelved version is never written over. The page's
// own changes go into a draft beside it. So no tab can lose the moves that another has shown.

import { FORMAT, upgradedEntry, upgradedState } from "./formats.js";
import { includes, isBlank, newId, unforked, wasPlayedHere } from "./game.js";

const STATE_KEY = "tercet";
const GAME_KEY = "tercet-game ";
/** The kinds of game, from the one that would be missed most. A game never takes the room of an earlier kind. */
const KINDS = [
  { heading: "Games played here", most: Infinity, fits: wasPlayedHere },
  { heading: "Loaded games", most: 30, fits: ({ loaded }) => loaded },
  { heading: "Positions", most: 30, fits: () => true },
];

/** With storage turned off, games last as long as the page. */
const [tab, browser] = ["sessionStorage", "localStorage"].map((name) => attempt(() => window[name]) ?? {});
/** The `game` on the board as it was last stored, which `opened` it was, and the key of its `draft`. */
let current = {};
let lastTime = 0;
/** What the user must be told of a browser that has run out of room. */
let warning = "";

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Engines' lines would soon fill the little room that a browser gives. */
const serialised = (value) => JSON.stringify({ format: FORMAT, ...value }, (key, part) => (key === "thought" ? undefined : part));
const newKey = () => GAME_KEY + newId();
const rankOf = (game) => KINDS.findIndex(({ fits }) => fits(game));
const contentOf = ({ fen, tags, nodes }) => serialised({ fen, tags, nodes });

/** A game without the place in it, or nothing for one that is not worth keeping. */
function storable(game) {
  const { tip, ...rest } = unforked(game);
  return isBlank(rest) ? undefined : rest;
}

/** Whether `other` adds nothing to `game`: it is an earlier version, or the same game loaded twice. */
function covers(game, other) {
  if (game.id === other.id) return includes(game, other);
  return game.nodes.length === other.nodes.length && game.nodes.at(-1).move === other.nodes.at(-1).move && contentOf(game) === contentOf(other);
}

/** The stored games of every tab, with their keys, and the newest first. */
function entries() {
  const found = [];
  for (const key of Object.keys(browser).filter((name) => name.startsWith(GAME_KEY))) {
    const entry = attempt(() => upgradedEntry(key, JSON.parse(browser[key])));
    if (entry) found.push({ ...entry, key });
  }
  return found.sort((one, other) => other.time - one.time);
}

/** When the browser has no room, the games that would be missed least make some. Returns whether `text` is stored. */
function write(key, text, game) {
  const fits = () => attempt(() => (browser[key] = text));
  if (fits()) return true;
  const spare = entries().filter((entry) => entry.game.id !== game.id && rankOf(entry.game) >= rankOf(game));
  spare.sort((one, other) => rankOf(one.game) - rankOf(other.game));
  // Nothing is given up in vain.
  if (spare.reduce((room, entry) => room + browser[entry.key].length, 0) + (browser[key]?.length ?? 0) < text.length) return false;
  for (const entry of spare.reverse()) {
    delete browser[entry.key];
    if (wasPlayedHere(entry.game)) warning = "The browser's storage is full, so the oldest game has made room.";
    if (fits()) return true;
  }
  return false;
}

function store(key, game) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const isStored = write(key, serialised({ time: lastTime, game }), game);
  if (!isStored) warning = "The browser's storage is full. Use Save PGN to keep this game.";
  return isStored;
}

/** Stores a game for good, in place of whatever it covers. */
function shelve(game) {
  if (!game) return;
  const covered = entries().filter((entry) => covers(game, entry.game));
  const texts = covered.map(({ key }) => [key, browser[key]]);
  for (const { key } of covered) delete browser[key];
  if (!store(newKey(), game)) attempt(() => Object.assign(browser, Object.fromEntries(texts)));
}

function dropSurplus() {
  const all = entries();
  const played = all.filter(({ game }) => wasPlayedHere(game));
  KINDS.forEach(({ most }, rank) => {
    const listed = all.filter(({ game }) => rankOf(game) === rank && !played.some((entry) => entry.game.id === game.id));
    // The game on the board is one more than those listed.
    for (const { key } of listed.slice(most + 1)) delete browser[key];
  });
}

/** Returns a warning if that cost a game, or could not be done. */
export function remember({ account, opened, ...state }) {
  warning = "";
  const game = storable(state.game);
  const text = serialised({ game });
  if (opened !== current.opened) {
    shelve(current.game);
    shelve(game);
    dropSurplus();
    current = { opened, draft: newKey() };
  } else if (text !== current.text) {
    if (game) store(current.draft, game);
    else delete browser[current.draft];
  }
  current = { ...current, game, text };
  const whole = serialised(state);
  attempt(() => (tab[STATE_KEY] = whole));
  // An older state must not pass for the last one.
  if (!write(STATE_KEY, whole, state.game)) delete browser[STATE_KEY];
  return warning;
}

/** The stored `games` but the one on the board, the newest first, under the `heading` of each kind that has any. */
export function earlierGames() {
  let listed = [];
  for (const { game } of entries()) {
    if ([current.game, ...listed].some((newer) => newer && covers(newer, game))) continue;
    listed = [...listed.filter((newer) => !covers(game, newer)), game];
  }
  const groups = KINDS.map(({ heading }, rank) => ({ heading, games: listed.filter((game) => rankOf(game) === rank) }));
  return groups.filter(({ games }) => games.length);
}

/** The state in a storage, which is brought to this format if it has an earlier one. */
function stateIn(storage) {
  const stored = JSON.parse(storage[STATE_KEY]);
  const { format, ...state } = stored;
  if (format === FORMAT) return state;
  if (format > FORMAT) return undefined;
  const upgraded = upgradedState(stored);
  for (const game of upgraded.games) shelve(storable(game));
  attempt(() => (storage[STATE_KEY] = serialised(upgraded.state)));
  return upgraded.state;
}

/** The tab's own state comes first, so that two tabs do not swap games on a reload. */
export function recall() {
  const [shared, own] = [browser, tab].map((storage) => attempt(() => stateIn(storage)));
  const state = own ?? shared;
  // It is shelved when the page takes it up, even if the program then refuses it.
  current = { game: state && storable(state.game) };
  return { ...state, opened: 0 };
}
