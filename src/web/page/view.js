// Draws the state.

import { ask } from "./api.js";
import { Board } from "./board.js";
import { byId, capitalised, COLOURS, enable } from "./dom.js";
import { pliesOf, recordOf, shared, tagOf } from "./game.js";
import { Lens } from "./lens.js";
import { engineColours, ENGINES_BY_MODE, setupOf } from "./seating.js";
import { Seat } from "./seats.js";
import { showLines, showMoves, showStatus } from "./sheet.js";
import { canResume, enginesMayMove, front, isEnginesTurn, lastPly, refusal, shouldThink, shownPosition } from "./state.js";

export class View {
  #offers;
  #board;
  #lens;
  #seats;
  #state;
  /** The request for the ranked moves and piece worths of the position shown. */
  #insight = null;

  constructor(offers, { onMove, onSeek, onSeat }) {
    this.#offers = offers;
    this.#board = new Board(onMove);
    this.#lens = new Lens({ onSeek, onMove, onPoint: (move) => this.#board.point(move) });
    this.#seats = COLOURS.map((colour) => new Seat(colour, offers, (field, value) => onSeat(colour, field, value)));
    const nets = offers.filter((offer) => offer.learned);
    byId("net").append(...nets.map(({ name, label }) => new Option(label, name)));
    byId("net").hidden = nets.length < 2;
  }

  deselect() {
    this.#board.deselect();
  }

  show(state) {
    this.#state = state;
    const { game, account, cursor, flipped } = state;
    const { fen, move, check, legal, turn } = shownPosition(state);
    this.#board.show({ fen, last: move, check, flipped, legal: refusal(state) ? [] : legal });
    byId("table").classList.toggle("flipped", flipped);
    COLOURS.forEach((colour, index) => {
      const name = tagOf(recordOf(game).tags, capitalised(colour)) ?? capitalised(colour);
      const toMove = turn === colour && !(account.end && cursor === lastPly(state));
      const thinking = shouldThink(state) && front(state).turn === colour;
      this.#seats[index].show(setupOf(state.seating[colour], this.#offers), { name, toMove, thinking });
    });
    showStatus(account, cursor, this.#activity());
    showLines(game);
    showMoves(account.positions, cursor, shared(pliesOf(game), game.lines[0]));
    this.#lens.showGame(account.positions, cursor);
    this.#showControls();
    this.#showInsight();
  }

  /** A line belongs to the position that the engine is thinking about, and then to the move that it made. */
  showThought(thinking) {
    const { game, cursor } = this.#state;
    this.#lens.showLine((cursor === lastPly(this.#state) && thinking) || pliesOf(game)[cursor - 1]?.thought);
  }

  #activity() {
    const state = this.#state;
    if (shouldThink(state)) return `${setupOf(state.seating[front(state).turn], this.#offers).offer.label} is thinking`;
    const isPaused = isEnginesTurn(state) || (engineColours(state.seating).length > 0 && !enginesMayMove(state));
    return !isPaused ? "Your move" : isEnginesTurn(state) ? "Paused" : "Your move · Paused";
  }

  #showControls() {
    const state = this.#state;
    const engines = engineColours(state.seating);
    for (const button of byId("modes").children) button.setAttribute("aria-pressed", `${ENGINES_BY_MODE[button.dataset.mode]}` === `${engines}`);
    byId("engine-controls").hidden = !engines.length;
    byId("pause").textContent = state.engines === "running" ? "Pause" : "Resume";
    enable(["pause"], canResume(state));
    enable(["step"], !enginesMayMove(state) && isEnginesTurn(state));
    enable(["first", "back", "undo"], state.cursor > 0);
    enable(["last", "forward"], state.cursor < lastPly(state));
    byId("fen").value = shownPosition(state).fen;
    byId("net").title = state.net;
    if (byId("net").value !== state.net) byId("net").value = state.net;
    byId("overlay").checked = state.overlay;
  }

  async #showInsight() {
    const { net, overlay, game, cursor } = this.#state;
    const { fen } = shownPosition(this.#state);
    if (this.#insight?.fen !== fen || this.#insight.net !== net) {
      this.#lens.expireRanking();
      this.#insight = { fen, net, reply: ask("lens", { fen, net }).catch(() => null) };
    }
    const asked = this.#insight;
    const reply = await asked.reply;
    if (asked !== this.#insight) return;
    if (!reply) this.#insight = null;
    this.#lens.showRanking(reply?.ranking, pliesOf(game)[cursor]?.move);
    this.#board.showWorth((overlay && reply?.worth) || {});
  }
}
