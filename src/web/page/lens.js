// The lens: what the three evaluators make of the position and of the game, and the engine's line.

import { byId, html, svg } from "./dom.js";

export const EVALUATORS = ["learned", "heuristic", "material"];
const PLOT = { left: 26, right: 354, middle: 62, reach: 55 };
const TICKS_IN_PAWNS = [-10, -3, -1, 0, 1, 3, 10];
const RANGE = TICKS_IN_PAWNS.at(-1);

export class Lens {
  #lastPly = 0;

  constructor(onSeek) {
    const graph = byId("graph");
    graph.addEventListener("click", (event) => {
      const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(graph.getScreenCTM().inverse());
      onSeek(Math.round(((x - PLOT.left) / (PLOT.right - PLOT.left)) * this.#span()));
    });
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
