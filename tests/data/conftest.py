import pytest


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or rows of cells to a file, and give its path."""

    def write(content, name="data.csv", separator=","):
        if not isinstance(content, str | bytes):
            content = "".join(separator.join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
