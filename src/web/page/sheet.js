// The score sheet: the state of the game in words, its lines, and the moves of the one on the board.

import { byId, capitalised, html } from "./dom.js";
import { lineName } from "./game.js";

let listed;

/** `activity` says what the side to move is doing. */
export function showStatus({ positions, end }, cursor, activity) {
  const { turn, check } = positions[cursor];
  const latest = cursor === positions.length - 1;
  const toMove = `${capitalised(turn)} ${check ? "is in check" : "to move"}`;
  const over = Boolean(latest && end);
  const verdict = { "1-0": "White wins", "0-1": "Black wins", "1/2-1/2": "Draw" }[end?.result];
  const [headline, detail] = byId("status").children;
  headline.textContent = over ? verdict : toMove;
  detail.textContent = over ? `${capitalised(end.reason)} · ${end.result}` : latest ? activity : "An earlier position";
  byId("status").classList.toggle("over", over);
}

/** The buttons are kept where they can be, and the focus with them. */
export function showLines(game) {
  const bar = byId("lines");
  bar.hidden = game.lines.length < 2;
  while (bar.children.length > game.lines.length) bar.lastChild.remove();
  game.lines.forEach((_, line) => {
    const button = bar.children[line] ?? bar.appendChild(html("button", { "data-line": line }));
    const name = line ? lineName(game, line) : game.line ? "Back to the game" : "The game";
    if (button.textContent !== name) button.textContent = name;
    button.setAttribute("aria-pressed", line === game.line);
  });
}

/** The first `common` plies are the game's own, and the rest a side line's. */
export function showMoves(positions, cursor, common) {
  const list = byId("moves");
  if (positions !== listed) {
    const rows = [];
    positions.slice(1).forEach(({ san }, index) => {
      const { turn, fen } = positions[index];
      if (turn === "white" || index === 0) rows.push(html("li", {}, html("span", {}, `${fen.split(" ")[5]}.`)));
      rows.at(-1).append(html("button", { class: index < common ? turn : `${turn} aside`, "data-ply": index + 1 }, san));
    });
    list.replaceChildren(...rows);
    listed = positions;
  }
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = list.querySelector(`[data-ply="${cursor}"]`);
  current?.setAttribute("aria-current", "step");
  // `scrollIntoView` would scroll the whole page on a phone.
  const top = current?.offsetTop ?? 0;
  const bottom = top + (current?.offsetHeight ?? 0) + 4;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, bottom - list.clientHeight));
}
