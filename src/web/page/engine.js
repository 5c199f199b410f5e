// The one search that the page has running, kept in step with what the page wants.

import { think } from "./api.js";

// Faster moves than this cannot be followed.
const SHORTEST_MOVE_MS = 350;

export class Engine {
  /** The line that it is considering. */
  thought = null;
  #asked = "null";
  #search = new AbortController();
  #handlers;

  /** `onMove` is given a signal that says whether the move has since become unwanted. */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** Thinks about `question`, or stops if it is null. The same question again changes nothing. */
  want(question, player) {
    const asked = JSON.stringify(question);
    if (asked === this.#asked) return;
    this.#search.abort();
    [this.#asked, this.#search, this.thought] = [asked, new AbortController(), null];
    if (question) this.#run(question, player, this.#search.signal);
  }

  async #run(question, player, signal) {
    const { onThought, onMove, onFailure } = this.#handlers;
    const hear = (line) => {
      if (signal.aborted) return;
      this.thought = { player, ...line };
      onThought();
    };
    try {
      const [move] = await Promise.all([think(question, signal, hear), new Promise((resolve) => setTimeout(resolve, SHORTEST_MOVE_MS))]);
      onMove(move, signal);
    } catch (error) {
      if (!signal.aborted) onFailure(error);
    }
  }
}
