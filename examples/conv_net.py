"""Does a convolutional net learn a better evaluation than a linear model, or than Tercet's own net?

All three train for the same time, on the same games and with the same loss. Then they meet in one tournament, with
material as the anchor. It needs `pip install torch matplotlib`, and takes about four minutes.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

import tercet

# The recipe's ranking and outcome terms, which are the two that decide its strength on games of people.
OBJECTIVE = {"outcome_weight": 3.0, "outcome_scale": 0.2, "outcome_ramp": 0.8, "bootstrap": 0.8}
OBJECTIVE |= {"score_weight": 0.0, "odds_weight": 0.0}
# The models of this file see the pieces alone: twelve planes, with those of the side to move first.
CONFIG = {"objective": OBJECTIVE, "model": {"inputs": ["pieces"], "both_sides": False}}
BATCH = 256
RATE = 0.01
# Tercet's trainer validates on the same rows, so its curve can be drawn beside the others.
VALIDATION_ROWS = 16_384
POINTS_ON_A_CURVE = 8

Batch = dict[str, Any]
# Seconds of training, and the validation loss by then.
Curve = list[tuple[float, float]]


class Linear(nn.Module):
    """A weight for each piece, and one for each piece on each square. It gives f, the value for the side to move."""

    def __init__(self) -> None:
        super().__init__()
        self.by_count = nn.Linear(12, 1, bias=False)
        self.by_square = nn.Linear(12 * 64, 1)
        nn.init.zeros_(self.by_count.weight)

    def forward(self, planes: Tensor) -> Tensor:
        # A queen is worth about 20 logits, which small steps would take too long to reach.
        return 30 * self.by_count(planes.sum((2, 3)))[:, 0] + self.by_square(planes.flatten(1))[:, 0]


class Convolutional(nn.Module):
    """The linear model, and two convolutions that learn what it misses."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = Linear()
        self.layers = nn.Sequential(
            nn.Conv2d(12, 16, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(16, 16, 3, padding=1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(16 * 64, 1),
        )

    def forward(self, planes: Tensor) -> Tensor:
        patterns = self.layers(planes.contiguous(memory_format=torch.channels_last))
        return self.linear(planes) + patterns[:, 0]


def loss(model: nn.Module, arrays: Batch, bootstrap: float) -> Tensor:
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}

    def f(name: str) -> Tensor:
        return batch[f"{name}_sign"] * model(batch[name].float())

    # The move that was played should leave the opponent worse off than a random one.
    f_q = f("q")
    ranking = softplus(f_q - f("r")) * (batch["r_sign"] != 0)

    # The value should foretell the result, which is mixed with the model's own forecast later in the game.
    scale = OBJECTIVE["outcome_scale"]
    target = batch["outcome"].nan_to_num()
    if bootstrap:
        with torch.no_grad():
            target = target.lerp(torch.sigmoid(scale * f("later")), bootstrap * (batch["later_sign"] != 0))
    outcome = binary_cross_entropy_with_logits(scale * f_q, target, reduction="none") * batch["outcome"].isfinite()
    ramp = 1 + OBJECTIVE["outcome_ramp"] * (2 * batch["progress"] - 1)
    return (ranking + OBJECTIVE["outcome_weight"] * ramp * outcome).mean()


def train(model: nn.Module, games: list[Path] | None, seconds: float) -> Curve:
    held_out = next(tercet.triplets(CONFIG, games, VALIDATION_ROWS, split="validation", planes=True))
    stream = tercet.triplets(CONFIG, games, BATCH, seed=1, planes=True)
    optimiser = torch.optim.Adam(model.parameters(), RATE)
    curve: Curve = []
    start = time.monotonic()
    for point in range(1, POINTS_ON_A_CURVE + 1):
        while (share := (time.monotonic() - start) / seconds) < point / POINTS_ON_A_CURVE:
            optimiser.param_groups[0]["lr"] = RATE * (1 - share)
            optimiser.zero_grad()
            loss(model, next(stream), OBJECTIVE["bootstrap"]).backward()
            optimiser.step()
        with torch.no_grad():
            curve.append((time.monotonic() - start, loss(model, held_out, bootstrap=0).item()))
        print(f"{type(model).__name__} at {curve[-1][0]:.0f} s: validation loss {curve[-1][1]:.3f}")
    return curve


def as_player(model: nn.Module) -> Callable[[list[str]], Tensor]:
    """Its values are logits. Tercet fits their scale, so no unit need be chosen."""

    def values(fens: list[str]) -> Tensor:
        with torch.no_grad():
            return model(torch.from_numpy(tercet.encode(CONFIG, fens, planes=True)["x"]).float())

    return values


def draw(curves: dict[str, Curve], ratings: list[dict[str, Any]], file: Path) -> None:
    colours = {name: f"C{number}" for number, name in enumerate(curves)}
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
    for name, curve in curves.items():
        left.plot(*zip(*curve), label=name, color=colours[name])
    left.set(title="Validation loss", xlabel="seconds of training")
    left.legend(frameon=False)

    for row in reversed(ratings):
        right.errorbar(row["elo"], row["name"], xerr=row["elo_error"], fmt="o", color=colours.get(row["name"], "grey"))
    right.set(title=f"Strength at {ratings[0]['limit']}", xlabel="Elo above material, with its 95% interval")
    right.margins(y=0.15)
    figure.savefig(file, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=Path, nargs="+", help="PGN files or stores (default: the bundled games)")
    parser.add_argument("--seconds", type=float, default=60, help="of training for each model")
    parser.add_argument("--games-per-pairing", type=int, default=100)
    parser.add_argument("--nodes", type=int, default=200, help="a move")
    arguments = parser.parse_args()
    out = Path("runs/conv-net")

    torch.manual_seed(1)
    models = {"convolutional": Convolutional(), "linear": Linear()}
    curves = {name: train(model, arguments.games, arguments.seconds) for name, model in models.items()}
    run = out / "tercet"
    tercet.train({"objective": OBJECTIVE}, arguments.games, run, seconds=arguments.seconds, overwrite=True)
    curves["Tercet"] = [(line["seconds"], line["validation_loss"]) for line in tercet.metrics(run)]

    players = {"material": "material", "Tercet": run, **{name: as_player(model) for name, model in models.items()}}
    result = tercet.compare(players, arguments.games_per_pairing, arguments.nodes, output="mover_score", batch=128)
    for row in result["players"]:
        print("{name:14} {elo:+5.0f} ± {elo_error:3.0f} Elo in {games} games".format(**row))
    draw(curves, result["players"], out / "result.png")
    print(f"The figure is {out / 'result.png'}")


if __name__ == "__main__":
    main()
