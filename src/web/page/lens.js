// The lens: what the three evaluators make of the position and of the game, and the engine's line.

import { byId, html, svg } from "./dom.js";

const EVALUATORS = ["learned", "heuristic", "material"];
const PLOT = { left: 26, right: 354, middle: 62, reach: 55 };
const TICKS_IN_PAWNS = [-10, -3, -1, 0, 1, 3, 10];
const RANGE = TICKS_IN_PAWNS.at(-1);

export class Lens {
  #lastPly = 0;
  #ranked = null;

  constructor({ onSeek, onPoint, onMove }) {
    const graph = byId("graph");
    graph.addEventListener("click", (event) => {
      const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(graph.getScreenCTM().inverse());
      onSeek(Math.round(((x - PLOT.left) / (PLOT.right - PLOT.left)) * this.#span()));
    });
    const ranking = byId("ranking");
    const moveAt = (event) => event.target.closest("button")?.dataset.move;
    const point = (move) => {
      for (const row of ranking.querySelectorAll("button")) row.classList.toggle("pointed", row.dataset.move === move);
      onPoint(move);
    };
    ranking.addEventListener("pointerover", (event) => point(moveAt(event)));
    ranking.addEventListener("pointerleave", () => point());
    // The second click of a double one would land on a move of the next position.
    ranking.addEventListener("click", (event) => moveAt(event) && event.detail < 2 && onMove(moveAt(event)));
  }

  showGame(positions, cursor) {
    const { scores, quiet_scores: quiet } = positions[cursor];
    const card = (name) =>
      html("div", { class: name },
        html("h3", {}, name),
        html("output", { "aria-live": "off" }, scores[name].text),
        html("small", {}, `${quiet[name].text} after captures`));
    byId("scores").replaceChildren(...EVALUATORS.map(card));
    this.#lastPly = positions.length - 1;
    this.#drawGraph(positions, cursor);
  }

  /** The moves listed are another position's. They stay in view until the new ones come, but cannot be played. */
  expireRanking() {
    byId("ranking").inert = true;
    this.#ranked = null;
  }

  /** `played` is the move that the game went on with, if any. */
  showRanking(ranking, played) {
    // Rows that are made anew under the pointer would lose a click.
    if (ranking && this.#ranked?.ranking === ranking && this.#ranked.played === played) return;
    this.#ranked = { ranking, played };
    byId("ranking").inert = false;
    const row = ({ move, san, score }) =>
      html("button", { "data-move": move, class: move === played ? "played" : "", tabindex: -1 }, san, html("span", {}, score.text));
    const column = (name) => html("div", { class: name }, html("h4", {}, name), ...(ranking?.[name] ?? []).map(row));
    byId("ranking").replaceChildren(...EVALUATORS.map(column));
  }

  /** An engine's thought, or none. */
  showLine(thought) {
    const { player = "", depth, nodes, score, line = "" } = thought ?? {};
    byId("thinker").textContent = depth ? `${player} · depth ${depth} · ${nodes.toLocaleString("en")} nodes` : player;
    byId("line").title = line;
    byId("line").replaceChildren(...(score ? [html("strong", {}, score.text)] : []), ...(line ? [line] : []));
  }

  /** Plies across the graph; a short game does not stretch to fill it. */
  #span() {
    return Math.max(this.#lastPly, 20);
  }

  #drawGraph(positions, cursor) {
    const pawns = (position, name) => position.quiet_scores[name].centipawns / 100;
    const x = (ply) => PLOT.left + ((PLOT.right - PLOT.left) * ply) / this.#span();
    // Finer near zero, so that a lost queen does not flatten the rest of the game.
    const y = (value) => PLOT.middle - PLOT.reach * Math.max(-1, Math.min(1, Math.asinh(value) / Math.asinh(RANGE)));
    const grid = TICKS_IN_PAWNS.flatMap((value) => [
      svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value), class: value ? "" : "marked" }),
      svg("text", { x: PLOT.left - 5, y: y(value) }, value > 0 ? `+${value}` : `${value}`),
    ]);
    const now = svg("line", { x1: x(cursor), x2: x(cursor), y1: y(RANGE), y2: y(-RANGE), class: "marked" });
    const curves = [...EVALUATORS].reverse().flatMap((name) => [
      svg("polyline", { class: name, points: positions.map((at, ply) => `${x(ply)},${y(pawns(at, name))}`).join(" ") }),
      svg("circle", { class: name, cx: x(cursor), cy: y(pawns(positions[cursor], name)), r: 3.5 }),
    ]);
    byId("graph").replaceChildren(...grid, now, ...curves);
  }
}
