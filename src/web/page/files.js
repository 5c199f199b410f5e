// Loading and saving: the dialog for a FEN or PGN, downloads, and what a reload remembers.

import { byId, html } from "./dom.js";

const STORAGE_KEY = "tercet";
const STORAGE_FORMAT = 1;
// Only the first game is loaded, so the head of a large collection is enough.
const FILE_HEAD_BYTES = 400_000;

/** The tab's own game comes first, so that two tabs do not swap games on a reload. */
export function recall() {
  try {
    const saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY));
    return saved?.format === STORAGE_FORMAT ? saved : {};
  } catch {
    return {};
  }
}

export function remember(state) {
  const text = JSON.stringify({ format: STORAGE_FORMAT, ...state });
  try {
    sessionStorage.setItem(STORAGE_KEY, text);
    localStorage.setItem(STORAGE_KEY, text);
  } catch {
    // With storage turned off, the game lasts as long as the page.
  }
}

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
export function offerLoading(load) {
  const [dialog, source, file, problem] = ["loader", "source", "file", "load-error"].map(byId);
  byId("load").addEventListener("click", () => {
    source.value = file.value = problem.textContent = "";
    dialog.showModal();
  });
  byId("cancel").addEventListener("click", () => dialog.close());
  file.addEventListener("change", async () => {
    const head = await file.files[0]?.slice(0, FILE_HEAD_BYTES).arrayBuffer();
    if (head) source.value = decode(new Uint8Array(head));
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    load(source.value).then(() => dialog.close(), (error) => (problem.textContent = error.message));
  });
}
