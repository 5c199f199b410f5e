// Who plays each colour: a human, or one of the players on offer with a search and a strength.

import { byId, capitalised, html, piece } from "./dom.js";

const SEARCHES = {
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
const STRENGTHS = [
  ...DEPTHS.map((depth) => [`depth=${depth}`, `Depth ${depth}`]),
  ...MILLISECONDS.map((time) => [`movetime=${time}`, `${time / 1000} s a move`]),
];
const USUAL_STRENGTH = "movetime=1000";

/** The seat of a human. An engine's has a `player`, a `search` and a `strength`. */
export const HUMAN = { player: "" };

/** A seat for `offer` as the command line gave it. An empty strength leaves it its own limits. */
export const seatFor = (offer) => ({ player: offer.name, search: offer.search, strength: offer.limited ? "" : USUAL_STRENGTH });

/** A seat remembered from an earlier visit, fitted to the players on offer now. */
export function refit(seat, offers) {
  if (!seat.player) return HUMAN;
  const offer = offers.find(({ name }) => name === seat.player);
  return offer && Boolean(offer.search) === Boolean(seat.search) ? seat : seatFor(offer ?? offers[0]);
}

/** The seat's part of a request to think. */
export function orders({ player, search, strength }) {
  const [limit, amount] = strength.split("=");
  return { player, search, ...(limit && { [limit]: Number(amount) }) };
}

export function describe({ player, search, strength }) {
  if (!player) return "Human";
  return [player, search && search !== "full" && `search=${search}`, player !== "random" && strength].filter(Boolean).join(",");
}

export class Seat {
  #root;
  #offers;
  #name = html("span", { class: "name" });
  #fields = {};

  constructor(colour, offers, onChange) {
    this.#root = byId(`seat-${colour}`);
    this.#offers = offers;
    const choices = {
      player: [["", "Human"], ...offers.map(({ name }) => [name, name])],
      search: Object.entries(SEARCHES),
      strength: [["", "As given"], ...STRENGTHS],
    };
    for (const [field, options] of Object.entries(choices)) {
      const attributes = { id: `${colour}-${field}`, "aria-label": `${capitalised(colour)}'s ${field}` };
      const select = html("select", attributes, ...options.map(([value, label]) => html("option", { value }, label)));
      select.addEventListener("change", () => onChange(field, select.value));
      this.#fields[field] = select;
    }
    this.#root.append(piece(colour === "white" ? "K" : "k"), this.#name, ...Object.values(this.#fields));
  }

  show(seat, { name, toMove, thinking }) {
    const offer = this.#offers.find((offer) => offer.name === seat.player);
    const { search, strength } = this.#fields;
    for (const [field, select] of Object.entries(this.#fields)) {
      // Setting a value closes an open menu, and this runs after every engine move.
      if (select.value !== (seat[field] ?? "")) select.value = seat[field] ?? "";
    }
    search.hidden = !offer?.search;
    strength.hidden = !offer?.thinks || seat.search === "policy";
    strength.options[0].hidden = !offer?.limited;
    this.#name.textContent = this.#name.title = name;
    this.#root.classList.toggle("engine", Boolean(offer));
    this.#root.classList.toggle("to-move", toMove);
    this.#root.classList.toggle("thinking", toMove && thinking);
  }
}
