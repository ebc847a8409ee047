"""Back-coupled and cross-coupled perceptrons learn tasks on sequences, which need a memory."""

import sys
from contextlib import closing
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from mark1.learn import open_learner
from mark1.spec.coupled import back_coupled, cross_coupled

on = sys.argv[1] if len(sys.argv) > 1 else "sim"
DELAY = 4


def parity(bits):
    return np.cumsum(bits)[:, None] % 2


def echoes(bits):
    """The input of 0 to DELAY steps ago. The last R-unit is the echo, and the others its memory."""
    return np.stack([np.pad(bits, (delay, 0))[: len(bits)] for delay in range(DELAY + 1)], 1)


def answers(design, task, taught, unseen):
    """The last R-unit's, once it runs on its own answers."""

    def pictures(bits):
        return np.pad(bits[:, None], [(0, 0), (design.r_units, 0)])[:, None].astype(np.uint8)

    with closing(open_learner(on, design)) as chip:
        chip.clear_weights()
        chip.learn(pictures(taught), task(taught))
        chip.configure(design.training.settings())  # a new sequence starts from zeros
        return chip.classify(pictures(unseen)).classes[:, -1]


taught, unseen = np.random.default_rng(0).integers(2, size=(2, 2000))
machines = {
    "Back-coupled: parity": (back_coupled(1, 1), parity),
    f"Cross-coupled: an echo after {DELAY} steps": (cross_coupled(1, DELAY + 1), echoes),
}
figure, panels = plt.subplots(2, figsize=(11, 4.5), layout="constrained")
accuracies = {}
for panel, (name, (design, task)) in zip(panels, machines.items(), strict=True):
    wanted = task(unseen)[:, -1]
    found = [answers(d, task, taught, unseen) for d in (design, replace(design, feedback=None))]
    accuracies[name] = with_it, without = [(own == wanted).mean() for own in found]
    print(f"{name}: {with_it:.1%} right, and {without:.1%} without feedback")
    panel.imshow([row[-80:] for row in (unseen, wanted, *found)], cmap="Greys", aspect="auto")
    rows = ["Input", "Target", f"With feedback: {with_it:.0%}", f"Without: {without:.0%}"]
    panel.set(title=name, yticks=range(4), yticklabels=rows, xticks=[])
figure.savefig("coupled.png")
