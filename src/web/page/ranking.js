// The lens's legal moves, in a column for each evaluator. They are one tab stop, with arrows and Enter.

import { byId, html, makeActive } from "./dom.js";
import { EVALUATORS } from "./lens.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (index, count) => Math.max(0, Math.min(index, count - 1));

export class Ranking {
  #root = byId("ranking");
  #shown = null;
  /** The column and row that the keys have reached. */
  #place = [0, 0];
  #onPoint;

  constructor({ onMove, onPoint }) {
    const root = this.#root;
    const moveAt = (event) => event.target.closest("button")?.dataset.move;
    const play = (move) => move && this.#shown && onMove(move);
    this.#onPoint = onPoint;
    root.addEventListener("pointerover", (event) => this.#point(moveAt(event)));
    for (const leaving of ["pointerleave", "blur"]) root.addEventListener(leaving, () => this.#point());
    // After a click, the arrows still go through the game.
    root.addEventListener("mousedown", (event) => event.preventDefault());
    // The second click of a double one would land on a move of the next position.
    root.addEventListener("click", (event) => event.detail < 2 && play(moveAt(event)));
    root.addEventListener("focus", () => this.#step([0, 0]));
    root.addEventListener("keydown", (event) => {
      const plays = event.key === "Enter" || event.key === " ";
      if (event.altKey || !(plays || event.key in STEPS)) return;
      event.preventDefault();
      if (!plays) this.#step(STEPS[event.key]);
      else if (!event.repeat) play(root.querySelector(".active")?.dataset.move);
    });
  }

  /** The moves listed are another position's. They stay in view until the new ones come, but cannot be played. */
  expire() {
    this.#root.setAttribute("aria-busy", true);
    [this.#shown, this.#place] = [null, [this.#place[0], 0]];
  }

  /** `played` is the move that the game went on with, if any. */
  show(ranking, played) {
    // Rows that are made anew under the pointer would lose a click.
    if (ranking && this.#shown?.ranking === ranking && this.#shown.played === played) return;
    this.#shown = { ranking, played };
    this.#root.removeAttribute("aria-busy");
    const row = (name) => ({ move, san, score }) =>
      html("button", { id: `${name}-${move}`, "data-move": move, class: move === played ? "played" : "", tabindex: -1 },
        san, html("span", {}, score.text));
    const column = (name) => html("div", { class: name }, html("h4", {}, name), ...(ranking?.[name] ?? []).map(row(name)));
    this.#root.replaceChildren(...EVALUATORS.map(column));
    if (document.activeElement === this.#root) this.#step([0, 0]);
  }

  #point(move) {
    for (const row of this.#root.querySelectorAll("button")) row.classList.toggle("pointed", row.dataset.move === move);
    this.#onPoint(move);
  }

  #step([across, down]) {
    const column = clamp(this.#place[0] + across, EVALUATORS.length);
    const [head, ...rows] = this.#root.children[column]?.children ?? [];
    this.#place = [column, clamp(this.#place[1] + down, rows.length)];
    const active = rows[this.#place[1]];
    this.#root.querySelector(".active")?.classList.remove("active");
    active?.classList.add("active");
    makeActive(this.#root, active, { head: head?.offsetHeight });
    this.#point(active?.dataset.move);
  }
}
