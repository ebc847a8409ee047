"""The weights of a standalone board, from what its flash holds."""

import numpy as np

from mark1.spec import Answers, Design, Settings
from mark1.spec.arrays import Pictures, Vector, Weights

from .order import epoch_order
from .perceptron import GoldenModel


def rehearsed(
    design: Design,
    flashed: Weights,
    kept: tuple[Pictures, Vector],
    log: tuple[Pictures, Vector],
    settings: Settings,
    passes: int,
) -> tuple[GoldenModel, list[tuple[Vector, Answers]]]:
    """The model after rehearsal, and each pass's labels and answers.

    Parameters
    ----------
    design : Design
    flashed : ndarray
        The weights of the first R-units. Each of the others starts at zero if the log has its
        class, and is otherwise silent, at the lower bound.
    kept, log : pair of pictures and labels
        The records before the log, and in it. Blank and void ones have the label NO_CLASS.
    settings : Settings
    passes : int
        The most passes over both together. An empty log gets none.
    """
    weights = np.zeros((design.a_units + 1, design.r_units), np.int64)
    weights[:, ~np.isin(range(design.r_units), log[1])] = design.weight_range[0]
    weights[:, : flashed.shape[1]] = flashed
    model = GoldenModel(design)
    model.configure(settings)
    model.write_weights(weights)
    pictures, labels = np.concatenate([kept[0], log[0]]), np.append(kept[1], log[1])
    history = []
    for number in range(passes if len(log[1]) else 0):
        order = epoch_order(len(labels), 0, number)
        order = order[labels[order] >= 0]
        answers = model.learn(pictures[order], labels[order])
        history.append((labels[order], answers))
        if not answers.corrected.any():
            break
    return model, history
