"""Annealing cuts a graph of 256 nodes in two, through as many of its edges as it can."""

import sys

import matplotlib.pyplot as plt
import numpy as np

from mark1.learn import Boltzmann

on = sys.argv[1] if len(sys.argv) > 1 else "sim"

edges = np.triu(np.random.default_rng(0).random((256, 256)) < 0.06, 1)
edges = (edges | edges.T).astype(int)


def cut(sides):
    return (sides @ edges * (1 - sides)).sum(1)


with Boltzmann(256, on=on) as machine:
    machine.write_weights(-edges)  # neighbours push each other to opposite sides
    ends = {sweeps: machine.anneal(4, sweeps=sweeps) for sweeps in (1, 10, 50, 300)}
cuts = {sweeps: cut(sides) for sweeps, sides in ends.items()}
for sweeps, sizes in cuts.items():
    print(f"{sweeps} sweep(s) cut {sizes.mean():.0f} of {edges.sum() // 2} edges.")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.5), layout="constrained")
left.semilogx(cuts.keys(), cuts.values(), "o", color="tab:blue")
left.set(xlabel="Sweeps", ylabel="Edges cut")
order = np.argsort(ends[300][cuts[300].argmax()], kind="stable")
right.imshow(edges[order][:, order], cmap="Greys")
right.set(title="The edges, with the nodes sorted by side", xticks=[], yticks=[])
figure.savefig("annealing.png")
