"""Mutants that change nothing at any port, each with the reason. Any other survivor is a miss."""

HARMLESS = {
    "a_units.py: > made >= in `return Cat(Mux(this > that, this, that) for this, that in pairs)`": (
        "It differs only for two equal values, and takes the other of them."
    ),
    "curves.py: < made <= in `return Mux(value < low, low, Mux(value > high, high, value))`": (
        "It differs only for a value equal to `low`, which gives `low` either way."
    ),
    "curves.py: 1 added after < in "
    "`return Mux(value < low, low, Mux(value > high, high, value))`": (
        "It differs only for a value equal to `low`, which gives `low` either way."
    ),
    "export/image_steps.py: > made >= in `with m.If(first | (pixel > high)):`": (
        "It differs only for a pixel equal to `high`, and stores that same value."
    ),
    "registers.py: assignment dropped in `port.word.eq(0),`": (
        "Clearing starts after a reset, which zeroes the word, or after a write to CLEAR, which is "
        "on page 0, for which Decode has chosen word 0."
    ),
}
