"""Where long work reports how far it has come."""


class Meter:
    """Shows nothing. The command line has one that draws a bar."""

    def stage(self, name: str, done: int, total: int) -> None:
        """A pass over `total` samples starts."""

    def advance(self, count: int) -> None:
        """That many more are done."""
