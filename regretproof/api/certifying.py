"""`regretproof.certify`: prove theorems and search them for violations."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from regretproof.caching import use_user_cache
from regretproof.certification.results import Certificate
from regretproof.certification.running import Progress, Settings, run
from regretproof.certification.subjects import Target, select
from regretproof.errors import InputError
from regretproof.prover.second_opinion import require_cvc5
from regretproof.reports.certificate.export import write_obligations
from regretproof.reports.certificate.html import write_report


def certify(
    targets: Target | Iterable[Target] = (),
    *,
    seed: int = 0,
    html: Target | None = None,
    smt: Target | None = None,
    cvc5: bool = False,
    timeout: float = 30,
    jobs: int | None = None,
    witnesses: Target | None = None,
    progress: Progress | None = None,
) -> Certificate:
    """Check the proof of each target and search it for violations; with no target, the whole library.

    A target is a theorem's id, a section of the library, a `.proof` file or a folder of them.
    `html` is the file for the report, `smt` the folder for the solver's obligations, and `witnesses` the folder
    for replayable violations. `timeout` is the seconds for one step, and `jobs` the number of processes.

    >>> [(theorem.id, theorem.status) for theorem in certify("cosh").theorems]
    [('cosh', 'proved')]
    >>> certificate = certify("slip-range")  # an erratum, which passes if its claim is refuted
    >>> certificate.ok, certificate.errata[0].status
    (True, 'refuted')
    """
    use_user_cache()
    settings = checked_settings(seed=seed, timeout=timeout, cvc5=cvc5, smt=smt, witnesses=witnesses)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    subjects = select([targets] if isinstance(targets, str | os.PathLike) else targets)
    if html is not None:
        check_report_path(Path(html))
    certificate = run(subjects, settings, jobs, progress)
    if smt is not None:
        write_obligations(certificate, Path(smt))
    if html is not None:
        write_report(certificate, Path(html))
    return certificate


def checked_settings(
    *, seed: int, timeout: float, cvc5: bool, smt: Target | None = None, witnesses: Target | None = None
) -> Settings:
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"the seed must be a whole number from 0 up, not {seed!r}")
    if not 0 < timeout <= 86400:
        raise InputError(f"the timeout must be more than 0 and at most 86400 seconds, not {timeout}")
    if cvc5:
        require_cvc5()
    if smt is not None:
        _check_folder(Path(smt), Path(smt))
    return Settings(seed, timeout, smt is not None, cvc5, None if witnesses is None else Path(witnesses))


def check_report_path(path: Path) -> None:
    """Refuse before the run what would fail after it, or would overwrite a proof."""
    if path.suffix.lower() == ".proof":
        raise InputError(f"the report would be written over {path}; give it a name such as report.html")
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; the report needs a file name such as report.html")
    if os.path.isfile(path) or not os.path.exists(path):
        _check_folder(path.parent, path)


def _check_folder(folder: Path, goal: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.exists(place))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write {goal}: {nearest} is not a folder that you may write in")
