// Loading and saving: the dialog for a FEN, a PGN or an earlier game, and downloads.

import { byId, html } from "./dom.js";

// Only the first game is loaded, so the head of a large collection is enough.
const FILE_HEAD_BYTES = 400_000;

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-chess-pgn" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function decode(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    // Streaming lets the text end in the middle of a character.
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** Wires the Load dialog, which stays open with the message if `load` rejects the text. */
export function offerLoading({ load, earlier }) {
  const [dialog, source, file, problem, list] = ["loader", "source", "file", "load-error", "earlier"].map(byId);
  let isBusy = false;
  // The second click of a double one must not load again.
  const finish = async (loading) => {
    if (isBusy || !dialog.open) return;
    isBusy = true;
    await loading().then(() => dialog.close(), (error) => (problem.textContent = error.message));
    isBusy = false;
  };
  const entry = ({ title, open }) => Object.assign(html("button", { type: "button", title }, title), { onclick: () => finish(open) });
  const group = ({ heading, games }) => [html("h3", { class: "eyebrow" }, heading), ...games.map(entry)];
  byId("load").addEventListener("click", () => {
    file.value = problem.textContent = "";
    list.replaceChildren(...earlier().flatMap(group));
    list.hidden = !list.children.length;
    dialog.showModal();
    // A text that was not loaded is still there, and the next paste replaces it.
    source.select();
  });
  byId("cancel").addEventListener("click", () => dialog.close());
  dialog.addEventListener("input", () => (problem.textContent = ""));
  file.addEventListener("change", async () => {
    const head = await file.files[0]?.slice(0, FILE_HEAD_BYTES).arrayBuffer();
    if (head) source.value = decode(new Uint8Array(head));
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    finish(() => load(source.value).then(() => (source.value = "")));
  });
}
