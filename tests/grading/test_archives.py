import gzip
import io
import os
import tarfile

import pytest

from regretproof.grading import archives
from regretproof.grading.archives import Allowance, folder_entries, tidy, unpacked


@pytest.fixture
def opened(tmp_path, write_tree):
    def run(files):
        entries = unpacked(folder_entries(write_tree(tmp_path, files)), Allowance())
        return {entry.path: entry.refusal or entry.read() for entry in entries}

    return run


def tarred(mode, *members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in members:
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.tar", "w"), ("a.tar.gz", "w:gz"), ("a.tar-1.gz", "w:gz"), ("a.tgz", "w:gz"), ("a.tar.bz2", "w:bz2"),
     ("a.tar.xz", "w:xz")],
)  # fmt: skip
def test_a_tar_is_opened_and_its_links_are_not(opened, name, mode):
    data = tarred(mode, ("./hw/1.tex", b"$x$"), ("hw/2.tex", "1.tex"), ("../3.tex", b""))
    assert opened({name: data}) == {
        f"{name}/hw/1.tex": b"$x$",
        f"{name}/hw/2.tex": "it is a link or a device, not a file",
        f"{name}/../3.tex": "its path leads outside the archive",
    }


def test_one_compressed_file_is_opened_within_the_limit(opened, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 1000)
    found = opened({"1.tex.gz": gzip.compress(b"$x$"), "big.gz": gzip.compress(bytes(5000)), "cut.tgz": b"\x1f\x8b"})
    assert found["1.tex.gz/1.tex"] == b"$x$"
    assert found["big.gz"] == "it expands to more than 1,000 bytes"
    assert found["cut.tgz"].startswith("it is damaged")


def test_the_files_of_all_archives_count_together(opened, zipped, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_FILES", 50)
    inner = zipped({f"{k}.txt": "" for k in range(20)})
    found = opened({"all.zip": zipped({f"{k}.zip": inner for k in range(20)})})
    assert len(found) == 39
    assert "at most 50 files in all" in found["all.zip/1.zip"]


def test_a_long_name_is_cut_and_refused(opened, zipped):
    [(path, refusal)] = opened({"a.zip": zipped({"x" * 5000: ""})}).items()
    assert len(path) < 400
    assert "more than 300 characters" in refusal


def test_a_folder_that_cannot_be_listed_is_reported(opened, monkeypatch):
    def scandir(path, list_folder=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return list_folder(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert opened({"locked/1.tex": ""}) == {"locked/*": "its folder cannot be listed (Permission denied)"}


def test_names_that_differ_in_a_latin_1_letter_stay_apart():
    assert [tidy("M\udcfcller/é.tex"), tidy("M\udcf6ller/é.tex")] == ["Müller/é.tex", "Möller/é.tex"]
