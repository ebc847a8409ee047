# amaranth: UnusedElaboratable=no
"""How good the checks in `rigs` are. `pytest -s` shows the figures."""

import re
from collections import Counter

import pytest

from mark1.spec import Mark1Error
from tests.gateware.harmless_mutants import HARMLESS
from tests.gateware.mutation import draw, mutate
from tests.gateware.rigs import RIGS
from tests.gateware.rigs.rig import Build, Top

pytestmark = pytest.mark.slow

MUTANTS_A_FILE = 6
SALT = "second draw"
"""No check was written with this draw's survivors in mind. Change it after writing one."""


def passes(rig, build, number):
    try:
        for check in rig.CHECKS:
            build.check(check, number)
    except (AssertionError, Mark1Error, LookupError, ValueError):
        return False
    return True


def test_the_checks_catch_95_percent_of_the_mutants_that_change_behaviour():
    possible = {rig: mutate(Top(rig.wire), {}) for rig in RIGS.values()}
    mutants = draw(set().union(*possible.values()), MUTANTS_A_FILE, SALT)
    numbers = {mutant: number for number, mutant in enumerate(mutants, 1)}
    alive = mutants
    for rig, own in possible.items():
        top = Top(rig.wire)
        mutate(top, numbers)
        build = Build(top)
        for check in rig.CHECKS:
            build.check(check, mutant=0)
        alive = [m for m in alive if m not in own or passes(rig, build, numbers[m])]

    missed = [mutant for mutant in alive if str(mutant) not in HARMLESS]
    caught = len(mutants) - len(alive)
    share = caught / (caught + len(missed))
    print(
        f"\n{len(mutants)} mutants in {len({m.file for m in mutants})} files: {caught} caught, "
        f"{len(alive) - len(missed)} harmless, {len(missed)} missed; {share:.1%}",
        *(f"missed {mutant}" for mutant in missed),
        sep="\n",
    )
    assert not HARMLESS.keys() & {str(m) for m in mutants if m not in alive}, "these do harm"
    assert len(mutants) >= 100
    assert share >= 0.95


def test_the_checks_reach_nearly_every_line_and_most_bits(tmp_path):
    total, reached = Counter(), Counter()
    for name, rig in RIGS.items():
        build, hits = Build(Top(rig.wire), coverage=True), Counter()
        for check in rig.CHECKS:
            build.check(check, coverage_file=tmp_path / "coverage.dat")
            text = (tmp_path / "coverage.dat").read_text()
            hits.update({key: int(n) for key, n in re.findall(r"C '(.*)' (\d+)", text)})
        lines = build.verilog.splitlines()
        for key, count in hits.items():
            fields = dict(field.split("\x02") for field in key.split("\x01")[1:])
            # Not the rig's own pins or its model of the flash, nor what runs only at power-up.
            is_gateware = re.search(r"rig\.(?!flash|array)", fields["h"])
            if is_gateware and not re.search("initial |power_up", lines[int(fields["l"]) - 1]):
                kind = "toggle" if "toggle" in fields["page"] else "line"
                for group in (name, "all"):
                    total[group, kind] += 1
                    reached[group, kind] += count > 0
    for key in sorted(total):
        print(*key, f"{reached[key] / total[key]:.1%} of {total[key]} points")
    assert reached["all", "line"] >= 0.95 * total["all", "line"]
    assert reached["all", "toggle"] >= 0.7 * total["all", "toggle"]
