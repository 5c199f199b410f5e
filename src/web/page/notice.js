// The notice at the foot of the page: an error, until something succeeds, or a passing remark.

import { byId } from "./dom.js";

const REMARK_MS = 10_000;
const notice = byId("notice");
let timer;

function show(text, kind, restore) {
  const [message, button] = notice.children;
  clearTimeout(timer);
  message.textContent = text;
  button.hidden = !restore;
  notice.className = kind;
  notice.hidden = !text;
  button.onclick = restore;
}

export const complain = ({ message }) => show(message, "error");

export function forgive() {
  if (notice.className === "error") show("", "");
}

/** With a button that calls `restore`, if that is given. */
export function inform(text, restore) {
  show(text.trim(), "", restore);
  timer = setTimeout(() => (notice.hidden = true), REMARK_MS);
}
