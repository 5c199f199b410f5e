// Draws the state.

import { ask } from "./api.js";
import { Board } from "./board.js";
import { byId, capitalised, COLOURS, enable, hide } from "./dom.js";
import { isMainLine, pliesOf, tagOf } from "./game.js";
import { Lens } from "./lens.js";
import { MoveList } from "./moves.js";
import { sideName, UNKNOWN } from "./players.js";
import { Ranking } from "./ranking.js";
import { engineColours, ENGINES_BY_MODE, setupOf } from "./seating.js";
import { Seat } from "./seats.js";
import { canResume, enginesMayMove, front, isEnginesTurn, lastPly, refusal, shouldThink, shownPosition } from "./state.js";

export class View {
  #offers;
  #board;
  #lens;
  #moves;
  #ranking;
  #seats;
  #state;
  /** The request for the ranked moves and piece worths of the position shown. */
  #insight = null;

  constructor(offers, { onMove, onSeek, onSelect, onSeat }) {
    this.#offers = offers;
    this.#board = new Board(onMove);
    const playInView = (move) => {
      if (byId("frame").getBoundingClientRect().top < 0) scrollTo({ top: 0 });
      onMove(move);
    };
    this.#lens = new Lens(onSeek);
    this.#ranking = new Ranking({ onMove: playInView, onPoint: (move) => this.#board.point(move) });
    this.#moves = new MoveList(onSelect);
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
      const isNamed = (tagOf(game.tags, capitalised(colour)) ?? UNKNOWN) !== UNKNOWN;
      const name = isNamed ? sideName(game, colour) : capitalised(colour);
      const toMove = turn === colour && !(account.end && cursor === lastPly(state));
      const thinking = shouldThink(state) && front(state).turn === colour;
      this.#seats[index].show(setupOf(state.seating[colour], this.#offers), { name, toMove, thinking });
    });
    this.#showStatus();
    this.#lens.showGame(account.positions, cursor);
    this.#showControls();
    this.#moves.show(game, cursor);
    this.#showInsight();
  }

  /** A line belongs to the position that the engine is thinking about, and then to the move that it made. */
  showThought(thinking) {
    const { game, cursor } = this.#state;
    this.#lens.showLine((cursor === lastPly(this.#state) && thinking) || pliesOf(game)[cursor - 1]?.thought);
  }

  #showStatus() {
    const [{ end }, { turn, check }] = [this.#state.account, shownPosition(this.#state)];
    const latest = this.#state.cursor === lastPly(this.#state);
    const toMove = `${capitalised(turn)} ${check ? "is in check" : "to move"}`;
    const over = Boolean(latest && end);
    const verdict = { "1-0": "White wins", "0-1": "Black wins", "1/2-1/2": "Draw" }[end?.result];
    const [headline, detail] = byId("status").children;
    headline.textContent = over ? verdict : toMove;
    // Only the main line gives the game its result.
    const result = isMainLine(this.#state.game) ? end?.result : "in a variation";
    detail.textContent = over ? `${capitalised(end.reason)} · ${result}` : latest ? this.#activity() : "An earlier position";
    byId("status").classList.toggle("over", over);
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
    hide(byId("in-variation"), isMainLine(state.game));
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
      this.#ranking.expire();
      this.#insight = { fen, net, reply: ask("lens", { fen, net }).catch(() => null) };
    }
    const asked = this.#insight;
    const reply = await asked.reply;
    if (asked !== this.#insight) return;
    if (!reply) this.#insight = null;
    this.#ranking.show(reply?.ranking, pliesOf(game)[cursor]?.move);
    this.#board.showWorth((overlay && reply?.worth) || {});
  }
}
