"""Trains a linear model of its own on Tercet's triplets, in NumPy alone, and plays it against material.

Usage: python own_model.py [STEPS [GAMES]]
"""

import sys
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tercet

Array = NDArray[Any]
STEPS, GAMES = int(sys.argv[1]) if sys.argv[1:] else 500, int(sys.argv[2]) if sys.argv[2:] else 40
KAPPA, RATE, CENTIPAWNS = 0.2, 0.05, 100

stream = tercet.triplets("default", batch=2048, seed=1, indices=True)
weights = np.zeros(stream.inputs + 1)  # The last is for the padding, and cancels out.
squares = np.full_like(weights, 1.0)


def f(inputs: dict[str, Array], name: str) -> Array:
    """The value for the side to move: what it has, less what its opponent has."""
    return np.asarray(weights[inputs[name]].sum(axis=1) - weights[inputs[f"{name}_opponent"]].sum(axis=1))


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def objective(p: Array, q: Array, r: Array, has_p: Array, has_r: Array) -> tuple[float, list[Array]]:
    """The loss, and its derivatives by f(p), f(q) and f(r)."""
    ranking = -np.log(sigmoid(r - q)) * has_r  # The move played leaves the opponent worse off than a random one,
    equality = -np.log(sigmoid(p + q) * sigmoid(-p - q)) * has_p  # and it keeps the value: f(p) = -f(q).
    by_r = (sigmoid(r - q) - 1) * has_r
    by_p = KAPPA * (2 * sigmoid(p + q) - 1) * has_p
    return np.mean(ranking + KAPPA * equality), [by_p, by_p - by_r, by_r]


def gradient(batch: dict[str, Array], name: str, by_f: Array) -> Array:
    by_value = (by_f * batch[f"{name}_sign"]).repeat(batch[name].shape[1])
    own, other = (np.bincount(batch[name + side].ravel(), by_value, len(weights)) for side in ["", "_opponent"])
    return own - other


for step, batch in enumerate(islice(stream, STEPS)):
    p, q, r = (batch[f"{name}_sign"] * f(batch, name) for name in "pqr")
    loss, derivatives = objective(p, q, r, batch["p_sign"] != 0, batch["r_sign"] != 0)
    total = sum(gradient(batch, name, by_f) for name, by_f in zip("pqr", derivatives))
    squares += total**2
    weights -= RATE * total / np.sqrt(squares)  # AdaGrad
    if step % max(STEPS // 10, 1) == 0:
        print(f"step {step}: loss {loss:.3f}")


def linear(fen: str) -> float:
    """Centipawns for White."""
    value = f(tercet.encode("default", fen, indices=True), "x")[0]
    return CENTIPAWNS * float(value if " w " in fen else -value)


result = tercet.match(linear, "material", games=GAMES, nodes=300)
print("Against material: {wins} won, {draws} drawn, {losses} lost; a score of {score:.1%}".format(**result))
