"""A Gradescope autograder: the zip to upload, and the `results.json` that it writes."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import json
import shlex
import sys
import zipfile
from collections.abc import Mapping
from datetime import datetime
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions, version

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from regretproof import installation
from regretproof.grading.assignment import Assignment
from regretproof.grading.studentcopy import portable

_SETUP = """\
#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
[ -f "$source/assignment.toml" ] || source=/autograder/source
root="$(dirname "$source")"

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends python3-pip libseccomp2

# The image's own Python is too old, and Gradescope's harness needs it unchanged.
# uv fetches Python {python}, with which the assignment was validated.
python3 -m pip install --no-cache-dir --target "$root/uv" uv
export PATH="$root/uv/bin:$PATH" UV_PYTHON_INSTALL_DIR="$root/python" UV_NO_CACHE=1
uv venv --python {python} "$root/venv"
uv pip install --python "$root/venv" --compile-bytecode --constraint "$source/constraints.txt" \\
    "$source/{wheel}" {libraries}

# An image that cannot grade should fail now, and not at a student's first upload.
"$root/venv/bin/regretproof" prove "exp(x) >= 1 + x"
"""

_RUN = """\
#!/usr/bin/env bash
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source" ] || root="$(dirname "$root")"
mkdir -p "$root/results"
# Students' code is confined. This shuts it out of the answers and the results a second time.
chmod 700 "$root/source" "$root/results"
# Replaced as soon as the grader starts. Without any results Gradescope shows only an error.
echo '{"score": 0, "output": "The autograder did not start. Please tell the teaching staff."}' \\
    > "$root/results/results.json"
exec "$root/venv/bin/python" -P -m regretproof.autograder "$root"
"""


def autograder_zip(assignment: Assignment) -> bytes:
    wheel = f"regretproof-{version('regretproof')}-py3-none-any.whl"
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    libraries = _libraries(assignment)
    texts = {
        "setup.sh": _SETUP.format(python=python, wheel=wheel, libraries=shlex.join(libraries)),
        "run_autograder": _RUN,
        "constraints.txt": _constraints(libraries),
    }
    own = {name: text.encode() for name, text in texts.items()} | {wheel: _wheel()}
    return _zipped(portable(assignment, secrets=True) | own)


def _libraries(assignment: Assignment) -> list[str]:
    """The distributions that provide what students may import."""
    providers = packages_distributions() if assignment.imports else {}
    names = [name for name in assignment.imports if name not in (*sys.stdlib_module_names, "regretproof")]
    for name in names:
        if name not in providers:
            raise assignment.table.error("imports", f"{name} is not installed here, so its version cannot be pinned")
    return sorted({provider for name in names for provider in providers[name]})


def _constraints(libraries: list[str]) -> str:
    """The versions in use here of all that Gradescope's Linux needs. Another solver might give other grades."""
    linux = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}
    pins: dict[str, str] = {}
    pending = [Requirement(name) for name in ("regretproof", *libraries)]
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        if name in pins or (requirement.marker and not requirement.marker.evaluate(linux)):
            continue
        try:
            installed = distribution(name)
        except PackageNotFoundError:  # the sandbox's packages, away from Linux: the oldest versions that we accept
            if oldest := [each.version for each in requirement.specifier if each.operator == ">="]:
                pins[name] = oldest[0]
            continue
        pins[name] = Version(installed.version).public
        pending += map(Requirement, installed.requires or ())
    return "".join(f"{name}=={pinned}\n" for name, pinned in sorted(pins.items()) if name != "regretproof")


def _wheel() -> bytes:
    """The running package as a wheel. An installed package has no source tree to build one from."""
    files = {name: path.read_bytes() for name, path in installation.files()}
    installed = distribution("regretproof")
    info = f"regretproof-{installed.version}.dist-info"
    files[f"{info}/METADATA"] = (installed.read_text("METADATA") or installed.read_text("PKG-INFO") or "").encode()
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: regretproof\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = io.StringIO()
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        csv.writer(record).writerow([name, f"sha256={digest}", len(data)])
    return _zipped(files | {f"{info}/RECORD": f"{record.getvalue()}{info}/RECORD,,\r\n".encode()})


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in ("setup.sh", "run_autograder") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def results(tests: list[dict[str, object]], score: float, output: str, due: datetime | None) -> str:
    """An export repeats `extra_data`, and tells in no other way of a student's extension."""
    extra = {"regretproof_due": due.isoformat()} if due else {}
    # Gradescope's default format for `output` renders HTML, and the text holds students' words and `<`.
    values = {"score": score, "output": output, "output_format": "text", "tests": tests, "extra_data": extra}
    return json.dumps(values, indent=1)
