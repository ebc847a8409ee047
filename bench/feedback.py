"""Annealing on the iCEBreaker, beside dwave-samplers' simulated annealing."""

import time

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

from mark1.boards import BOARDS
from mark1.boards.chips import BLOCK_RAMS, CELLS
from mark1.learn import Boltzmann

from .boards import announced_build, usage
from .common import machine, table

NODES, SWEEPS, READS, PEER_READS = 256, 300, 4, 200
DENSITIES = (0.02, 0.1, 0.5)


def graph(density: float) -> np.ndarray:
    """Its upper triangle."""
    return np.triu(np.random.default_rng(1).random((NODES, NODES)) < density, 1).astype(int)


def peer_cut(edges: np.ndarray, sweeps: int) -> tuple[float, float]:
    """The mean cut with its default schedule, and its sweeps in a CPU second."""
    couplings = {(int(a), int(b)): 1 for a, b in np.argwhere(edges)}
    started = time.process_time()
    found = SimulatedAnnealingSampler().sample_ising(
        {}, couplings, num_sweeps=sweeps, num_reads=PEER_READS, seed=0
    )
    rate = sweeps * PEER_READS / (time.process_time() - started)
    return (edges.sum() - found.record.energy.mean()) / 2, rate


def measure() -> str:
    board, rows = BOARDS["icebreaker"], []
    with Boltzmann(NODES, board=board.name) as net:
        built = announced_build(net.design, board)
        for density in DENSITIES:
            edges = graph(density)
            net.write_weights(-edges - edges.T)
            before = net.learner.counters().busy_cycles
            sides = net.anneal(READS, sweeps=SWEEPS)
            cycles = (net.learner.counters().busy_cycles - before) / (READS * SWEEPS)
            cut = (sides @ (edges + edges.T) * (1 - sides)).sum(1).mean()
            theirs, their_rate = peer_cut(edges, SWEEPS)
            rate = built.clock_mhz * 1e6 / cycles
            rows.append(
                [
                    f"{edges.sum():,}",
                    f"{cut:,.1f}",
                    f"{theirs:,.1f}",
                    f"{cut / theirs - 1:+.2%}",
                    f"{rate:,.0f} ({cycles:,.0f})",
                    f"{their_rate:,.0f}",
                    f"{rate / their_rate:.3f}",
                ]
            )
    header = [
        "Edges",
        "Cut",
        "Their cut",
        "Difference",
        "Sweeps/s (cycles)",
        "Their sweeps/s",
        "Ratio",
    ]
    return f"""\
## Annealing

Max-cut on random graphs of {NODES} nodes, with {SWEEPS} sweeps and each side's default schedule:
`Boltzmann.anneal` in the RTL as the iCEBreaker has it (the mean of {READS} runs), beside the
`SimulatedAnnealingSampler` of `dwave-samplers` (the mean of {PEER_READS}) on one thread of:
{machine()}.

{table(header, rows)}

`net-256` takes {usage(built)[CELLS]} logic cells and {usage(built)[BLOCK_RAMS]} block RAMs,
and runs at {built.clock_mhz:g} MHz (routed for {built.fmax_mhz:.1f}).
A sweep reads every weight, whatever the graph.
"""
