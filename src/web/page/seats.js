// The name and the menus beside each side of the board.

import { byId, capitalised, html, piece } from "./dom.js";
import { SEARCHES, STRENGTHS } from "./seating.js";

export class Seat {
  #root;
  #name = html("span", { class: "name" });
  #fields = {};

  constructor(colour, offers, onChange) {
    this.#root = byId(`seat-${colour}`);
    const choices = {
      player: [["", "Human"], ...offers.map(({ name, label }) => [name, label])],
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

  /** `setup` is the engine's, or nothing for a human. */
  show(setup, { name, toMove, thinking }) {
    const values = { player: setup?.offer.name ?? "", search: setup?.search, strength: setup?.strength };
    for (const [field, select] of Object.entries(this.#fields)) {
      select.hidden = typeof values[field] !== "string";
      // Setting a value closes an open menu, and this runs after every engine move.
      if (!select.hidden && select.value !== values[field]) select.value = values[field];
    }
    this.#fields.player.title = values.player;
    this.#fields.strength.options[0].hidden = !setup?.offer.limited;
    this.#name.textContent = this.#name.title = name;
    this.#root.classList.toggle("engine", Boolean(setup));
    this.#root.classList.toggle("to-move", toMove);
    this.#root.classList.toggle("thinking", toMove && thinking);
  }
}
