// The keyboard: arrows go through the game, and letters begin a move, wherever the focus is.

import { byId } from "./dom.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

export function listenToKeys({ onStep, onEscape, onMove }) {
  const typed = byId("typed");
  // Up and down belong to a menu only if the keyboard led there: a menu keeps the focus after a click too.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false));
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    tabbed ||= key === "Tab";
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || byId("loader").open) return;
    if (key === "Escape") {
      typed.value = "";
      return onEscape();
    }
    if (target.id === "fen" || (target === typed && typed.value)) return;
    if (key in STEPS) {
      event.preventDefault();
      // Some browsers let no page stop a focused menu from following the arrows.
      if (target.matches("select")) target.blur();
      onStep(STEPS[key]);
    } else if (/^[a-z0-9]$/i.test(key)) {
      typed.focus({ preventScroll: true });
    } else if (target.matches("select") && !tabbed && /^(Arrow|Page)/.test(key)) {
      event.preventDefault();
      target.blur();
    }
  });
  byId("typing").addEventListener("submit", (event) => {
    event.preventDefault();
    const move = typed.value.trim();
    typed.value = "";
    if (move) onMove(move);
  });
}
