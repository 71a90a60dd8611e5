import io
import textwrap
import zipfile
from pathlib import Path

import pytest

from regretproof.grading.assignment import read_assignment


@pytest.fixture(scope="session")
def homework():
    return Path(__file__).parents[2] / "examples" / "homework"


@pytest.fixture
def assignment_of(tmp_path):
    def read(text):
        path = tmp_path / "assignment.toml"
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return read_assignment(path)

    return read


@pytest.fixture
def zipped():
    def build(files):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return buffer.getvalue()

    return build


@pytest.fixture
def write_tree():
    def write(folder, files):
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder

    return write
