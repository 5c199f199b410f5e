// Who plays each colour, as values.
//
// A seat says whether a `human` plays, and keeps its `engine` meanwhile, so that the engine comes back
// as it was. An engine is a `player` on offer, with the `search` and `strength` that were chosen for
// it, if any. `opponent` is the colour of the engine that a human last chose or played against.

import { COLOURS } from "./dom.js";
import { HUMAN, isFinished } from "./game.js";
import { lastPlayer } from "./players.js";

export const ENGINES_BY_MODE = { white: ["black"], black: ["white"], humans: [], engines: COLOURS };
const USUAL_STRENGTH = "movetime=1000";
export const SEARCHES = {
  full: "Full search",
  basic: "Basic search",
  alphabeta: "Alpha-beta",
  minimax: "Minimax",
  policy: "Policy alone",
  topk: "Policy top-k",
  mcts: "MCTS",
};
const DEPTHS = [1, 2, 3, 4, 5, 6, 8, 10, 12];
const MILLISECONDS = [100, 300, 1000, 3000, 10000];
export const STRENGTHS = [
  ...DEPTHS.map((depth) => [`depth=${depth}`, `Depth ${depth}`]),
  ...MILLISECONDS.map((time) => [`movetime=${time}`, `${time / 1000} s a move`]),
];

export const engineColours = (seating) => COLOURS.filter((colour) => !seating[colour].human);

/** The first player of the command line, or else the shipped net. */
const favourite = (offers) => ({ player: (offers.find((offer) => !offer.shipped) ?? offers[0]).name });

export const firstSeating = (offers) => ({ white: { human: true }, black: { human: false, engine: favourite(offers) }, opponent: "black" });

/** What a seat's engine plays with, or nothing for a human. An empty strength leaves it its own limits. */
export function setupOf({ human, engine }, offers) {
  if (human) return null;
  const offer = offers.find(({ name }) => name === engine.player);
  const search = offer.search && (engine.search || offer.search);
  const strength = offer.thinks && search !== "policy" ? engine.strength || (offer.limited ? "" : USUAL_STRENGTH) : null;
  return { offer, search, strength };
}

/** The setup's part of a request to think. */
export function orders({ offer, search, strength }) {
  const [limit, amount] = strength?.split("=") ?? [];
  return { player: offer.name, search, ...(limit && { [limit]: Number(amount) }) };
}

/** Who moves, in the words of a PLAYER. */
export function nameOf(setup) {
  if (!setup) return HUMAN;
  const { offer, search, strength } = setup;
  return [offer.label, search !== offer.search && `search=${search}`, strength].filter(Boolean).join(",");
}

/** After a choice in one of `colour`'s menus. */
export function chosen(seating, colour, field, value, offers) {
  const seat = seating[colour];
  if (field === "player" && !value) {
    const [other] = engineColours(seating).filter((engine) => engine !== colour);
    return { ...seating, [colour]: { ...seat, human: true }, opponent: other ?? colour };
  }
  // A player that was offered for the sake of its search comes with it.
  const special = field === "player" && offers.find(({ name }) => name === value).search !== "full";
  const engine = { ...seat.engine, ...(special && { search: "" }), [field]: value };
  return { ...seating, [colour]: { human: false, engine }, opponent: colour };
}

/** After one of the buttons at the top. A human who changes colour keeps the opponent. */
export function inMode(seating, mode) {
  const wanted = ENGINES_BY_MODE[mode];
  const opponent = wanted.length === 1 ? wanted[0] : seating.opponent;
  const swap = opponent !== seating.opponent && engineColours(seating).length < 2;
  const seat = (colour, other) => ({
    human: !wanted.includes(colour),
    engine: seating[swap ? other : colour].engine ?? (wanted.includes(colour) ? seating[seating.opponent].engine : undefined),
  });
  return { white: seat("white", "black"), black: seat("black", "white"), opponent };
}

/** The seat that `nameOf` calls so, if the menus have it. */
function seatCalled(name, offers) {
  const [searches, strengths] = [["", ...Object.keys(SEARCHES)], ["", ...STRENGTHS.map(([value]) => value)]];
  const engines = offers.flatMap(({ name: player }) => searches.flatMap((search) => strengths.map((strength) => ({ player, search, strength }))));
  return [{ human: true }, ...engines.map((engine) => ({ human: false, engine }))].find((seat) => nameOf(setupOf(seat, offers)) === name);
}

/** A game's own seating, if it has one. For an unfinished PGN, that is whoever moved last, as far as they are on offer. */
export function seatingFor(game, seating, offers) {
  if (game.seating) return game.seating;
  const [white, black] = COLOURS.map((colour) => seatCalled(lastPlayer(game, colour), offers));
  if (isFinished(game) || !(white || black)) return undefined;
  // A player who is unknown here was a human's engine, or an engine's human.
  const [whiteIsHuman, blackIsHuman] = [white?.human ?? !black.human, black?.human ?? !white.human];
  const mode = whiteIsHuman ? (blackIsHuman ? "humans" : "white") : blackIsHuman ? "black" : "engines";
  const seated = inMode(seating, mode);
  return { ...seated, white: { ...seated.white, ...white }, black: { ...seated.black, ...black } };
}

/** A seating from an earlier visit, fitted to the players on offer now, and the seated ones that are gone. */
export function refit(seating, offers) {
  const isGone = ({ engine }) => engine && !offers.some(({ name }) => name === engine.player);
  const fitted = (seat) => (isGone(seat) ? { ...seat, engine: { ...seat.engine, ...favourite(offers) } } : seat);
  const gone = engineColours(seating).map((colour) => seating[colour]).filter(isGone).map(({ engine }) => engine.player);
  const [white, black] = COLOURS.map((colour) => fitted(seating[colour]));
  const refitted = { ...seating, white, black };
  refitted[seating.opponent] = { engine: favourite(offers), ...refitted[seating.opponent] };
  return { seating: refitted, gone };
}
