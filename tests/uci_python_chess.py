"""Plays whole games against tercet-uci through python-chess, the library behind lichess-bot.

Usage: uci_python_chess.py PATH_OF_TERCET_UCI SYZYGY_FOLDER

The folder holds the three-piece Syzygy tables, as tests/data/syzygy does.
"""

import logging
import random
import sys
from pathlib import Path

import chess
import chess.syzygy
from chess.engine import INFO_ALL, Limit, SimpleEngine

SHIPPED_NET = (
    Path(__file__).resolve().parent.parent / "checkpoints" / "default.safetensors"
)
LICHESS_BOT_OPTIONS = {
    "Move Overhead": 100,
    "Threads": 4,
    "Hash": 512,
    "SyzygyPath": "./syzygy/",
    "UCI_ShowWDL": True,
}


class Warnings(logging.Handler):
    """python-chess only logs an illegal line or a malformed field; here that fails the run."""

    def __init__(self):
        super().__init__(logging.WARNING)
        self.messages = []

    def emit(self, record):
        self.messages.append(record.getMessage())


def start(options):
    engine = SimpleEngine.popen_uci(sys.argv[1], timeout=120)
    engine.configure(options)
    return engine


def play(white, black, limit, board=None, ponder=False):
    """Plays to the end of the game. python-chess raises on an illegal move."""
    board = board or chess.Board()
    game = object()
    while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
        engine = white if board.turn else black
        result = engine.play(board, limit, game=game, ponder=ponder, info=INFO_ALL)
        assert result.move and result.move == result.info["pv"][0], result
        board.push(result.move)
    return board


def every_evaluator_plays_whole_games():
    with (
        start({"EvalFile": str(SHIPPED_NET)}) as learned,
        start({"Evaluator": "heuristic"}) as heuristic,
        start({"Evaluator": "material", "Search": "alphabeta"}) as material,
    ):
        assert play(learned, material, Limit(nodes=3000)).result() == "1-0"
        assert play(material, heuristic, Limit(nodes=3000)).result() == "0-1"


def the_policy_searches_play_whole_games():
    with start({"Search": "policy"}) as policy:
        for search in ("topk", "mcts"):
            with start({"Search": search}) as engine:
                assert play(engine, policy, Limit(nodes=1000)).ply() > 4


def lichess_bot_plays_and_ponders():
    # Two clocks that never run down: a busy machine cannot fail this.
    clocks = Limit(white_clock=0.2, black_clock=0.2, white_inc=0, black_inc=0)
    with (
        start(LICHESS_BOT_OPTIONS) as bot,
        start({"Evaluator": "heuristic"}) as opponent,
    ):
        first = bot.play(chess.Board(), Limit(time=0.05), ponder=True, info=INFO_ALL)
        assert first.info["wdl"].white().total() == 1000
        assert play(bot, opponent, clocks, ponder=True).ply() > 4


def analysis_gives_several_lines():
    with start({}) as engine:
        lines = engine.analyse(chess.Board(), Limit(depth=7), multipv=4)
        scores = [line["score"].relative for line in lines]
        assert len({line["pv"][0] for line in lines}) == 4
        assert scores == sorted(scores, reverse=True)


def a_side_that_cannot_mate_never_wins():
    with start({"UCI_ShowWDL": True}) as engine:
        for rank in ("4k3", "1n2k3", "2b1k3"):
            for turn in "wb":
                board = chess.Board(f"{rank}/8/8/4P3/4K3/8/8/8 {turn}")
                for weak, view in ((chess.BLACK, board), (chess.WHITE, board.mirror())):
                    lines = engine.analyse(view, Limit(depth=6), multipv=3)
                    assert len(lines) == 3, view.fen()
                    for line in lines:
                        chances = line["wdl"].pov(weak)
                        assert (chances.wins, chances.total()) == (0, 1000), view.fen()


def random_ending(rng, pieces):
    while True:
        board = chess.Board.empty()
        for symbol, square in zip(
            pieces, rng.sample(chess.SQUARES, len(pieces)), strict=True
        ):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        if board.is_valid() and not board.is_game_over():
            return board


def the_tables_are_obeyed(folder):
    """At depth 1 with material alone, only the tables can win these endings, or hold them."""
    rng = random.Random(1)
    with (
        chess.syzygy.open_tablebase(folder) as tables,
        start({"SyzygyPath": folder, "Evaluator": "material"}) as engine,
    ):
        for pieces in ["KPk", "Kkp", "KRk", "Kkq"] * 15:
            board = random_ending(rng, pieces)
            winner = {2: chess.WHITE, 0: None, -2: chess.BLACK}[tables.probe_wdl(board)]
            outcome = play(engine, engine, Limit(depth=1), board.copy()).outcome()
            assert (outcome and outcome.winner) == winner, board.fen()
        one_capture_away = engine.analyse(
            chess.Board("8/8/8/3k4/8/8/r7/R3K3 w - - 0 1"), Limit(depth=4)
        )
        assert (
            one_capture_away["tbhits"] > 0
            and one_capture_away["score"].white().score() > 20000
        )


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    warnings = Warnings()
    logging.getLogger("chess.engine").addHandler(warnings)
    every_evaluator_plays_whole_games()
    the_policy_searches_play_whole_games()
    lichess_bot_plays_and_ponders()
    analysis_gives_several_lines()
    a_side_that_cannot_mate_never_wins()
    the_tables_are_obeyed(sys.argv[2])
    assert not warnings.messages, warnings.messages
    print("ok")


if __name__ == "__main__":
    main()
