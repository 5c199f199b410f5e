// The notice: an error, until something succeeds, or a passing remark. It has its own place, and covers nothing.

import { byId, hide } from "./dom.js";

const REMARK_MS = 10_000;
const notice = byId("notice");
const [message, restoreButton, dismissButton] = notice.children;
let timer;

function show(text, kind, restore) {
  clearTimeout(timer);
  message.textContent = text;
  hide(restoreButton, !restore);
  notice.className = kind;
  hide(notice, !text);
  restoreButton.onclick = restore;
}

const dismiss = () => show("", "");
dismissButton.addEventListener("click", dismiss);

export function complain(error) {
  const isNew = message.textContent !== error.message;
  show(error.message, "error");
  if (isNew) notice.scrollIntoView({ block: "nearest" });
}

export function forgive() {
  if (notice.className === "error") dismiss();
}

/** With a button that calls `restore`, if that is given. */
export function inform(text, restore) {
  show(text.trim(), "", restore);
  timer = setTimeout(dismiss, REMARK_MS);
}
