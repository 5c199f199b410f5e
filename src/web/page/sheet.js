// The score sheet: the state of the game in words, the move list, and passing notices.

import { byId, capitalised, html } from "./dom.js";

const NOTICE_MS = 7000;
let noticeTimer;
let listed;

/** Shows `text` for a while, with a button that calls `restore` if that is given. */
export function notify(text, restore) {
  const notice = byId("notice");
  const [message, button] = notice.children;
  message.textContent = text;
  button.hidden = !restore;
  button.onclick = () => {
    notice.hidden = true;
    restore();
  };
  notice.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS);
}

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

export function showMoves(positions, cursor) {
  const list = byId("moves");
  if (positions !== listed) {
    const rows = [];
    positions.slice(1).forEach(({ san }, index) => {
      const { turn, fen } = positions[index];
      if (turn === "white" || index === 0) rows.push(html("li", {}, html("span", {}, `${fen.split(" ")[5]}.`)));
      rows.at(-1).append(html("button", { class: turn, "data-ply": index + 1 }, san));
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
