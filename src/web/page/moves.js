// The list of moves: the main line in two columns, broken by its comments and variations. It is one tab stop.

import { byId, html, makeActive } from "./dom.js";
import { childrenOf, pathOf } from "./game.js";
import { resultNote } from "./pgn.js";
import { moversOf, playerNote } from "./players.js";

const GLYPHS = {
  $1: "!", $2: "?", $3: "!!", $4: "??", $5: "!?", $6: "?!", $7: "□", $10: "=", $13: "∞",
  $14: "+=", $15: "=+", $16: "±", $17: "∓", $18: "+−", $19: "−+", $22: "⊙", $23: "⊙",
  $32: "⟳", $33: "⟳", $36: "↑", $37: "↑", $40: "→", $41: "→", $44: "=/∞", $45: "=/∞",
  $132: "⇆", $133: "⇆", $138: "⊕", $139: "⊕", $140: "∆", $142: "⌓", $146: "N",
};

function marked(san, marks = []) {
  const glyphs = marks.map((mark) => GLYPHS[mark] ?? mark);
  return san + glyphs.map((glyph) => (/^[!?]/.test(glyph) ? glyph : `\u00a0${glyph}`)).join("");
}

/** Commands such as `[%clk 0:03:00]` are for programs. They are saved, but not shown. */
function commentsOf(comments = []) {
  const text = comments.join(" ").replace(/\[%[^[\]]*\]/g, "").trim();
  return text ? [html("span", { class: "comment", dir: "auto" }, text)] : [];
}

/** The page's own words, which a saved game has as a comment. */
const remarkOf = (text) => (text ? [html("span", { class: "remark" }, text)] : []);

function partsOf(game, id) {
  const { label, marks } = game.nodes[id];
  const [number, san] = label.split(/\s/);
  const button = html("button", { id: `move-${id}`, "data-node": id, tabindex: -1 }, marked(san, marks));
  return { number, isWhite: !number.endsWith("..."), button };
}

/** The nodes of the line that begins with `first`, each with its comments and its alternatives. */
function* walk(game, first) {
  for (let [id, others] = [first, []]; id; [id, ...others] = childrenOf(game, id)) {
    const comments = [...commentsOf(game.nodes[id].comments), ...remarkOf(resultNote(game, id))];
    yield { id, notes: [...comments, ...others.map((other) => variation(game, other))] };
  }
}

function variation(game, first) {
  const element = html("div", { class: "variation" }, ...commentsOf(game.nodes[first].starting_comments));
  let needsNumber = true;
  for (const { id, notes } of walk(game, first)) {
    const { number, isWhite, button } = partsOf(game, id);
    element.append(" ", html("span", { class: "ply" }, isWhite || needsNumber ? number : "", button), " ", ...notes);
    needsNumber = notes.length > 0;
  }
  return element;
}

function mainLine(game) {
  const movers = moversOf(game);
  const rows = [];
  const addNotes = (notes) => notes.length > 0 && rows.push(html("div", { class: "notes" }, ...notes));
  addNotes(commentsOf(game.nodes[0].comments));
  const [first, ...others] = childrenOf(game, 0);
  for (const { id, notes } of walk(game, first)) {
    const { number, isWhite, button } = partsOf(game, id);
    addNotes(commentsOf(game.nodes[id].starting_comments));
    if (isWhite || rows.at(-1)?.className !== "pair") rows.push(html("div", { class: "pair" }, html("span", {}, number)));
    button.classList.toggle("black", !isWhite);
    rows.at(-1).append(button);
    const { colour, name, previous = name } = movers[id];
    const handover = remarkOf(name !== previous && playerNote(colour, name));
    const alternatives = id === first ? others.map((other) => variation(game, other)) : [];
    addNotes([...handover, ...notes, ...alternatives]);
  }
  return rows;
}

export class MoveList {
  #list = byId("moves");
  #nodes;
  #current;

  /** `onSelect` is given a function, which names the node once all earlier acts are done. */
  constructor(onSelect) {
    // A button that had the focus would lose it when the list is drawn anew.
    this.#list.addEventListener("focusin", () => this.#list.focus({ preventScroll: true }));
    this.#list.addEventListener("click", ({ target: { dataset } }) => dataset.node && onSelect(() => Number(dataset.node)));
    this.#list.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      onSelect(() => this.#neighbour(step));
    });
  }

  show(game, cursor) {
    const [list, path] = [this.#list, pathOf(game)];
    const isSame = game.nodes === this.#nodes && path[cursor] === this.#current;
    if (game.nodes !== this.#nodes) this.#draw(game);
    [this.#nodes, this.#current] = [game.nodes, path[cursor]];
    const onBoard = new Set(path);
    for (const button of list.querySelectorAll("button")) button.classList.toggle("on-board", onBoard.has(Number(button.dataset.node)));
    const current = byId(`move-${path[cursor]}`);
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    current?.setAttribute("aria-current", "step");
    if (isSame) return;
    // The comment after a move comes into view with it, as far as there is room.
    const notes = current?.parentElement.nextElementSibling;
    const comment = current?.nextSibling ? null : notes?.matches(".comment") ? notes : notes?.querySelector(":scope > :is(.comment, .remark):first-child");
    makeActive(list, current, { last: comment ?? current });
  }

  #draw(game) {
    this.#list.replaceChildren(...mainLine(game));
    for (const button of this.#list.querySelectorAll("button")) {
      const { by, player } = game.nodes[button.dataset.node];
      if (by ?? player) button.title = `Played by ${by ?? player}`;
    }
  }

  /** The node before or after the current one as the list reads, and so through the variations. */
  #neighbour(step) {
    const ids = [0, ...[...this.#list.querySelectorAll("button")].map(({ dataset }) => Number(dataset.node))];
    return ids[ids.indexOf(this.#current) + step] ?? this.#current;
  }
}
