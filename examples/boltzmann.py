"""A Boltzmann machine samples its distribution, and learns the 4-2-4 encoder of Ackley, Hinton and
Sejnowski (1985)."""

import sys

import matplotlib.pyplot as plt
import numpy as np

from mark1.learn import Boltzmann

on = sys.argv[1] if len(sys.argv) > 1 else "sim"
random = np.random.default_rng(0)

couplings = np.triu(random.normal(0, 0.4, (8, 8)), 1)
with Boltzmann(8, on=on) as machine:
    machine.write_weights(couplings + couplings.T, random.normal(0, 0.4, 8))
    exact = np.exp(-machine.energy(np.arange(256)[:, None] >> np.arange(8) & 1))
    exact /= exact.sum()
    samples = machine.sample(70_000, sweeps=16)
shares = np.bincount(samples @ 2 ** np.arange(8), minlength=256) / len(samples)
distance = abs(shares - exact).sum() / 2
print(f"The samples are {distance:.4f} from the exact distribution, in total variation.")

# The two groups can agree only through the two hidden units between them.
first, hidden, second = range(4), range(4, 6), range(6, 10)
visible, patterns = [*first, *second], np.tile(np.eye(4, dtype=int), 2)
# As in the paper, noise in the patterns keeps the weights small enough to leave a poor code.
noisy = np.tile(patterns, (2500, 1))
noisy ^= random.random(noisy.shape) < np.where(noisy, 0.15, 0.05)
with Boltzmann(10, unlinked=[(first, second), (hidden, hidden)], on=on) as encoder:
    encoder.learn(noisy, visible=visible, epochs=1)
    encoder.learn(patterns, visible=visible, epochs=100, step=1)
    ends = np.array([encoder.anneal(25, given=own, sweeps=50) for own in patterns[:, :4]])
    weights, _ = encoder.read_weights()
codes = np.median(ends[..., hidden], 1).astype(int)
passed_on = (ends[..., second] == patterns[:, None, 4:]).all(2).mean()
print(f"The hidden codes are {codes.tolist()}, and pass {passed_on:.0%} of the patterns on.")

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(11, 3.7), layout="constrained")
left.loglog(exact, shares, ".", exact, exact, "k")
left.set(xlabel="Exact probability", ylabel="Share of the samples", title="The 256 states")
middle.imshow(weights, cmap="RdBu_r", vmin=-abs(weights).max(), vmax=abs(weights).max())
middle.set(title="The encoder's weights")
right.imshow(ends.mean(1), cmap="Greys")
right.set(title="Units 0 to 3 held, and the rest annealed", xticks=range(10), yticks=[])
figure.savefig("boltzmann.png")
