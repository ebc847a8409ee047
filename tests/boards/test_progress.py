from queue import SimpleQueue

from mark1.boards import progress

ROUTING = """\
Info: Routing 138000 arcs.
Info:    IterCnt |  w/ripup   wo/ripup |  w/r  wo/r |      arcs| batch(sec) total(sec)|
Info:       7000 |     1736       5263 |  273   727 |    133564|       0.54       5.10|
Info:      15000 |     3475      11524 |  214   786 |    130349|       0.66      10.31|
"""


def test_a_long_run_says_which_step_it_is_at(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "REPORT_SECONDS", 0.01)
    log, said = tmp_path / "nextpnr.log", SimpleQueue()
    steps = {
        "Info: Packing IOs..\n": "mapping the logic",
        "Info: Device utilisation:\n": "placing",
        "Info: Running simulated annealing placer for refinement.\n": "refining the placement",
        ROUTING: "routing, 7,651 of 138,000 connections",
    }
    with progress.reporting(log, said.put):
        assert said.get(timeout=10).endswith("mapping the logic")
        for lines, step in steps.items():
            with log.open("a") as file:
                file.write(lines)
            assert any(said.get(timeout=10).endswith(step) for _ in range(1000)), step
