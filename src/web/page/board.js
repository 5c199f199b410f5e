// The board: draws a position, and turns clicks and drags into one of the legal moves given.

import { byId, colourOf, html, piece } from "./dom.js";

const FILES = "abcdefgh";
const ROLES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const DRAG_THRESHOLD_PX = 4;

function placement(fen) {
  const pieces = new Map();
  fen.split(" ")[0].split("/").forEach((row, index) => {
    [...row.replace(/\d/g, (count) => " ".repeat(count))].forEach((letter, file) => {
      if (letter !== " ") pieces.set(FILES[file] + (8 - index), letter);
    });
  });
  return pieces;
}

export class Board {
  #root = byId("board");
  #chooser = byId("promotion");
  #squares = new Map();
  #pieces = new Map();
  #view = { legal: [] };
  #selected = null;
  #drag = null;
  #dropped = null;
  #promotion = null;
  #onMove;

  constructor(onMove) {
    this.#onMove = onMove;
    this.#root.addEventListener("pointerdown", (event) => this.#press(event));
    this.#root.addEventListener("pointermove", (event) => this.#carry(event));
    this.#root.addEventListener("pointerup", (event) => this.#release(event));
    this.#root.addEventListener("pointercancel", () => this.#endDrag());
    this.#chooser.addEventListener("pointerdown", () => (this.#promotion.pressed = true));
    this.#chooser.addEventListener("click", (event) => this.#promote(event));
  }

  /** `view` holds `fen`, `flipped`, `last` (a move), `check` (a square) and `legal` (moves). */
  show(view) {
    const before = this.#view;
    this.#view = view;
    if (view.fen !== before.fen || view.flipped !== before.flipped) {
      const previous = this.#pieces;
      this.#pieces = placement(view.fen);
      this.#drag = null;
      this.#build();
      this.deselect();
      if (view.last && view.last !== this.#dropped && previous.has(view.last.slice(0, 2))) this.#slide(view.last);
      this.#dropped = null;
    }
    if (!view.legal.length) this.deselect();
    this.#mark();
  }

  /** Labels pieces with their worth in pawns; `worth` maps squares to centipawns. */
  showWorth(worth) {
    for (const label of this.#root.querySelectorAll(".worth")) label.remove();
    for (const [name, value] of Object.entries(worth)) {
      const label = html("span", { class: value < 0 ? "worth negative" : "worth" }, (value / 100).toFixed(1));
      this.#squares.get(name).append(label);
    }
  }

  /** Lights the squares of `move`, or none. */
  point(move) {
    for (const [name, square] of this.#squares) square.classList.toggle("pointed", Boolean(move?.includes(name)));
  }

  deselect() {
    this.#selected = null;
    this.#chooser.hidden = true;
    this.#mark();
  }

  #build() {
    this.#squares.clear();
    for (let cell = 0; cell < 64; cell++) {
      const index = this.#view.flipped ? 63 - cell : cell;
      const [file, rank] = [index % 8, 8 - (index >> 3)];
      const name = FILES[file] + rank;
      const letter = this.#pieces.get(name);
      const label = letter ? `${name}, ${colourOf(letter)} ${ROLES[letter.toLowerCase()]}` : name;
      const shade = (file + rank) % 2 ? "dark" : "light";
      const square = html("div", { class: `square ${shade}`, role: "img", "aria-label": label, "data-square": name });
      if (cell % 8 === 0) square.append(html("span", { class: "rank" }, name[1]));
      if (cell >= 56) square.append(html("span", { class: "file" }, name[0]));
      if (letter) square.append(piece(letter));
      this.#squares.set(name, square);
    }
    this.#root.replaceChildren(...this.#squares.values());
  }

  #mark() {
    const { last, check } = this.#view;
    const targets = this.#movesFrom(this.#selected).map((move) => move.slice(2, 4));
    for (const [name, { classList }] of this.#squares) {
      classList.toggle("last", Boolean(last?.includes(name)));
      classList.toggle("check", name === check);
      classList.toggle("selected", name === this.#selected);
      classList.toggle("target", targets.includes(name));
      classList.toggle("occupied", this.#pieces.has(name));
      classList.toggle("movable", this.#movesFrom(name).length > 0);
    }
  }

  #slide(move) {
    const [from, to] = [move.slice(0, 2), move.slice(2, 4)].map((name) => this.#squares.get(name));
    const moved = to.querySelector(".piece");
    if (!moved || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const start = `${from.offsetLeft - to.offsetLeft}px ${from.offsetTop - to.offsetTop}px`;
    moved.animate({ translate: [start, "0 0"], zIndex: [3, 3] }, { duration: 160, easing: "ease-out" });
  }

  #movesFrom(name) {
    return this.#view.legal.filter((move) => move.slice(0, 2) === name);
  }

  #squareAt(event) {
    return document.elementFromPoint(event.clientX, event.clientY)?.closest(".square")?.dataset.square;
  }

  #press(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const name = this.#squareAt(event);
    if (this.#moveTo(name, false)) return;
    const again = name === this.#selected;
    this.#selected = this.#movesFrom(name).length ? name : null;
    this.#mark();
    if (!this.#selected) return;
    const element = this.#squares.get(name).querySelector(".piece");
    this.#drag = { element, again, x: event.clientX, y: event.clientY, moved: false };
    this.#root.setPointerCapture(event.pointerId);
  }

  #carry(event) {
    const drag = this.#drag;
    if (!drag) return;
    drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > DRAG_THRESHOLD_PX;
    if (!drag.moved) return;
    const home = drag.element.parentElement.getBoundingClientRect();
    drag.element.classList.add("moving");
    drag.element.style.translate = `${event.clientX - home.x - home.width / 2}px ${event.clientY - home.y - home.height / 2}px`;
  }

  #release(event) {
    if (!this.#drag) return;
    const { again } = this.#drag;
    const name = this.#squareAt(event);
    this.#endDrag();
    if (name === this.#selected ? again : !this.#moveTo(name, true)) this.deselect();
  }

  #endDrag() {
    this.#drag?.element.classList.remove("moving");
    this.#drag?.element.style.removeProperty("translate");
    this.#drag = null;
  }

  /** Moves the selected piece to `name` if it may go there. */
  #moveTo(name, dragged) {
    const from = this.#selected;
    if (!from || !name) return false;
    const reaching = (square) => this.#movesFrom(from).filter((move) => move.slice(2, 4) === square);
    // Putting the king on its own rook also castles. In Chess960 that is the move itself.
    const ontoRook = ["KR", "kr"].includes(this.#pieces.get(from) + this.#pieces.get(name));
    const castled = ontoRook && from[0] === "e" && { h: "g", a: "c" }[name[0]];
    const moves = [...reaching(name), ...(castled ? reaching(castled + name[1]) : [])];
    if (!moves.length) return false;
    if (moves[0].length === 5) {
      this.#choosePromotion(from + name, colourOf(this.#pieces.get(from)));
    } else {
      this.#dropped = dragged ? moves[0] : null;
      if (dragged) this.#squares.get(moves[0].slice(2, 4)).append(this.#squares.get(from).querySelector(".piece"));
      // The piece has left its square, so the next position is drawn afresh even if it is this one.
      if (dragged) this.#view = { ...this.#view, fen: null, legal: [] };
      this.deselect();
      this.#onMove(moves[0]);
    }
    return true;
  }

  #choosePromotion(squares, colour) {
    const button = (role) =>
      html("button", { "aria-label": ROLES[role], value: role }, piece(colour === "white" ? role.toUpperCase() : role));
    this.#promotion = { squares, pressed: false };
    this.#chooser.replaceChildren(...[..."qrbn"].map(button));
    this.#chooser.hidden = false;
    // The press that led here has yet to move the focus.
    setTimeout(() => this.#chooser.firstChild.focus({ preventScroll: true }));
  }

  #promote(event) {
    // On a touch screen, the tap that chose the square goes on to click what appears under it.
    if (event.detail > 0 && !this.#promotion.pressed) return;
    const role = event.target.closest("button")?.value;
    this.deselect();
    if (role) this.#onMove(this.#promotion.squares + role);
  }
}
