from contextlib import closing

import pytest

from mark1.boards import BOARDS
from tests.boards.netlist import Netlist
from tests.boards.training import train_beside_the_model, train_from_the_flash, train_from_the_sdram

pytestmark = pytest.mark.usefixtures("yosys", "backups")
slow = pytest.mark.slow
PRIMITIVES = {
    "icebreaker": {"SB_PLL40_PAD", "SB_SPRAM256KA", "SB_RAM40_4K", "SB_IO"},
    "ice40-hx8k": {"SB_PLL40_CORE", "SB_RAM40_4K"},
    "ulx3s-25f": {"EHXPLLL", "TRELLIS_FF", "LUT4"},
    "tang-nano-9k": {"rPLL", "ALU", "LUT4"},
}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[slow] * (name != "icebreaker"))
        for name, board in BOARDS.items()
        if board.simulated
    ],
)
def test_the_netlist_learns_through_its_pins_as_the_golden_model_does(name, tiny, tmp_path):
    netlist = Netlist(tiny, BOARDS[name], tmp_path)
    assert PRIMITIVES[name] <= netlist.cell_types
    assert netlist.has_memories == BOARDS[name].sdram
    for host_speed in 0.98, 1, 1.02:
        with closing(netlist.power_up(host_speed)) as port:
            assert port.listen(4000) == b"", "a board says nothing as it starts"
            board = train_beside_the_model(port, tiny)
            if netlist.has_memories and host_speed == 1:
                train_from_the_flash(board)
                train_from_the_sdram(board)


@slow
def test_the_leds_show_life_learning_and_mistakes(tiny, tmp_path):
    board = type(BOARDS["ice40-hx8k"])()
    board.clock_mhz = 16.7  # The slowest clock blinks in the fewest cycles.
    with closing(Netlist(tiny, board, tmp_path).power_up()) as port:
        port.listen(4_300_000)
        assert port.leds_changed == {"alive"}
        train_beside_the_model(port, tiny)
        port.listen(600_000)
        assert port.leds_changed == {"alive", "learning", "mistake"}
