"""Users' files are read however they were saved, and a rewrite loses nothing."""

import sys
from pathlib import Path

import pytest

from regretproof.errors import InputError
from regretproof.files import decode, read_text, write_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "Müller,1", "it’s", "a – b", "“x” ± ½", "°C\r\n", "plain"])
def test_text_survives_each_usual_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "ℓ", "√ “", "证明", "Ã©", '<?xml version="1.0" encoding="cp1252"?>é'])
def test_valid_utf8_is_read_as_utf8(text):
    assert decode(text.encode()) == text


def test_every_kind_of_line_end_is_read_as_a_newline(tmp_path):
    (tmp_path / "a.txt").write_bytes("a\r\nb\rc\n".encode("utf-16"))
    assert read_text(tmp_path / "a.txt") == "a\nb\nc\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_rewrite_keeps_the_mode(tmp_path):
    path = tmp_path / "grades.csv"
    path.touch(0o600)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gives_a_message():
    with pytest.raises(InputError, match="cannot write /dev/full: No space left"):
        write_text(Path("/dev/full"), "text")
