"""Hopfield's memory restores damaged pictures, up to its capacity. Error correction holds more."""

import sys

import matplotlib.pyplot as plt
import numpy as np

from mark1.learn import Hopfield

on = sys.argv[1] if len(sys.argv) > 1 else "sim"
random = np.random.default_rng(0)


def damaged(patterns):
    """With a tenth of each one's values flipped."""
    flips = np.arange(patterns[0].size) < round(patterns[0].size / 10)
    return patterns ^ np.reshape([random.permutation(flips) for _ in patterns], patterns.shape)


y, x = np.indices((16, 16)) - 7.5
pictures = np.array(
    [np.hypot(x, y) < 6.4, x * y > 0, abs(x) > abs(y), (x + y) % 8 < 4, (abs(x) < 2) | (y < -4)]
)
cues = damaged(pictures)
with Hopfield(256, on=on) as memory:
    memory.store(pictures)
    restored = memory.recall(cues)
print(f"{(restored == pictures).all((1, 2)).sum()} of {len(pictures)} pictures are restored.")

recalled = {}
for load in (0.05, 0.1, 0.14, 0.2):
    patterns = random.random((round(256 * load), 256)) < 0.5
    with Hopfield(256, on=on) as memory:
        memory.store(patterns)
        states = [damaged(patterns)[:25]]
        recalled[load] = ((memory.recall(states[0]) != patterns[:25]).mean(1) < 0.03).mean()
        if load == 0.2:  # an overloaded net has the furthest to fall
            for _ in range(12):
                states.append(memory.recall(states[-1][:8], sweeps=1))
            energies = np.array([memory.energy(state[:8]) for state in states])
    print(f"Hebb's rule at {load:.2f} N: {recalled[load]:.0%} are recalled with under 3% wrong")

held = {"hebb": {}, "rosenblatt": {}}
for rule, shares in held.items():
    for load in (0.1, 0.25, 0.5, 1, 1.25):
        with Hopfield(64, on=on) as memory:
            patterns = random.random((round(64 * load), 64)) < 0.5
            shares[load] = memory.store(patterns, rule, margin=0).mean()
    print(f"{rule}, fixed points:", *(f"{s:.0%} at {load} N;" for load, s in shares.items()))

figure = plt.figure(figsize=(11, 7), layout="constrained")
top, bottom = figure.subfigures(2)
for row, shown in zip(top.subplots(2, len(pictures)), (cues, restored), strict=True):
    for panel, picture in zip(row, shown, strict=True):
        panel.imshow(picture, cmap="Greys")
        panel.set(xticks=[], yticks=[])
top.suptitle("Damaged, and restored")
falling, capacity, fixed = bottom.subplots(1, 3)
falling.plot(energies)
falling.set(xlabel="Sweeps", ylabel="Energy")
capacity.plot(recalled.keys(), recalled.values(), "o-")
capacity.axvline(0.138, color="grey", linestyle=":")
capacity.set(xlabel="Patterns / units", ylabel="Share that are recalled")
for rule, shares in held.items():
    fixed.plot(shares.keys(), shares.values(), "o-", label=rule)
fixed.set(xlabel="Patterns / units", ylabel="Share that are fixed points")
fixed.legend()
figure.savefig("hopfield.png")
