"""Confines the calling process for good, and checks that it holds. Linux only.

Seccomp leaves only the system calls that computing needs. Landlock leaves only the Python installation and the private
folder to read. Without Landlock, root shuts the process into the private folder and becomes another user.
"""

from __future__ import annotations

import ast
import contextlib
import ctypes
import errno
import importlib
import mmap
import os
import resource
import signal
import socket
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from regretproof.sandbox.calls import TAPE, TAPE_BYTES

NOBODY = 65534
_HARMLESS_CALLS = """
    read readv write writev close getdents64 getcwd readlink readlinkat
    stat lstat fstat newfstatat statx access faccessat faccessat2
    brk munmap mremap mprotect madvise mbind
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep poll ppoll select pselect6
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrlimit uname sysinfo exit exit_group
"""
# What NumPy and the standard library import late, and so could not find from inside the private folder.
_LATE_IMPORTS = """
    numpy.random numpy.linalg numpy.ma numpy.fft numpy.polynomial numpy.typing numpy.rec numpy.char numpy.strings
    copy heapq dataclasses typing unicodedata encodings.utf_8_sig encodings.latin_1 encodings.ascii
"""
_KNOWN_LIBRARIES = """
    __future__ abc array bisect cmath collections contextlib copy csv dataclasses decimal enum fractions functools
    graphlib heapq itertools json logging math numbers operator pathlib pprint queue random re secrets statistics
    string time typing warnings argparse doctest unittest numpy scipy scipy.special scipy.stats scipy.linalg
    scipy.optimize mpmath sympy pandas networkx
"""
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1


def limit(cpu_seconds: int, memory: int) -> None:
    for kind, most in (
        (resource.RLIMIT_CPU, cpu_seconds),
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, TAPE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (most, most))


def confine(readable: list[str], hidden: list[str], canaries: list[str], landlock: bool) -> str:
    """Returns the name of the method. The current folder is the private one."""
    from py_landlock import LandlockError, get_abi_version

    calls = _system_calls()
    libc = ctypes.CDLL(None, use_errno=True)
    try:
        landlock = landlock and get_abi_version() > 0
    except (LandlockError, OSError):
        landlock = False
    if landlock:
        _restrict_files([Path(path) for path in readable], [Path(path) for path in hidden])
    elif os.geteuid() == 0:
        _become_nobody()
    else:
        raise OSError("this kernel has no Landlock, and only root can run the code as another user instead")
    if libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()):  # root keeps none of its powers
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")
    libc.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
    calls.load()
    _check(canaries)
    return "Landlock and seccomp" if landlock else "another user, chroot and seccomp"


def _system_calls() -> Any:
    import fcntl

    import pyseccomp as seccomp  # type: ignore[import-untyped, unused-ignore]

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def rule(name: str, *conditions: Any, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every processor has every call
            calls.add_rule(action, name, *conditions)

    for name in _HARMLESS_CALLS.split():
        rule(name)
    for name, flags in (("open", 1), ("openat", 2)):
        rule(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_CREAT | os.O_TRUNC, os.O_RDONLY))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        rule("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # The tape moves one way only. "Below it" and not "other than it", since the kernel drops an argument's upper half.
    for name in ("lseek", "pread64", "dup", "dup2", "dup3"):
        rule(name, seccomp.Arg(0, seccomp.LT, TAPE))
    rule("fcntl", seccomp.Arg(0, seccomp.LT, TAPE), seccomp.Arg(1, seccomp.EQ, fcntl.F_DUPFD_CLOEXEC))
    rule("mmap", seccomp.Arg(4, seccomp.LT, TAPE))
    rule("mmap", seccomp.Arg(3, seccomp.MASKED_EQ, mmap.MAP_ANONYMOUS, mmap.MAP_ANONYMOUS))
    rule("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    rule("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rule("clone3", action=seccomp.ERRNO(errno.ENOSYS))  # its flags cannot be inspected; the C library then uses clone
    rule("ioctl", action=seccomp.ERRNO(errno.ENOTTY))
    return calls


def _restrict_files(readable: list[Path], hidden: list[Path]) -> None:
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)
    for root in (Path.cwd(), *readable):
        if root.is_dir():
            rules.add_path_rule(root, access=AccessFs.READ_DIR)
        rules.add_path_rule(*_all_but(root, hidden), access=AccessFs.READ_FILE)
    rules.apply()


def _all_but(root: Path, hidden: list[Path]) -> Iterator[Path]:
    """Landlock only grants, so a folder with something hidden in it is granted piece by piece."""
    inside = [path for path in hidden if path.is_relative_to(root)]
    if not inside:
        yield root
    elif root not in inside:
        for entry in root.iterdir():
            if not entry.is_symlink():  # a rule would apply to its target, wherever that is
                yield from _all_but(entry, inside)


def _become_nobody() -> None:
    for name in (*_LATE_IMPORTS.split(), *_imports(Path().glob("*.py"))):
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    os.chroot(".")
    os.chdir("/")
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, NOBODY)
    os.setresuid(NOBODY, NOBODY, NOBODY)


def _imports(files: Iterable[Path]) -> Iterator[str]:
    """The libraries that these files import. They are loaded before confinement, so only known ones qualify."""
    libraries = _KNOWN_LIBRARIES.split()
    for path in files:
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names if alias.name in libraries)
                elif isinstance(node, ast.ImportFrom):
                    names = [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
                    yield from (name for name in names if name in libraries)


def _check(canaries: list[str]) -> None:
    attempts: list[tuple[str, Callable[..., object], tuple[Any, ...]]] = [
        *[(f"read {path}", os.open, (path, os.O_RDONLY)) for path in canaries],
        ("write a file", os.open, ("written", os.O_WRONLY | os.O_CREAT)),
        ("rewind the tape", os.lseek, (TAPE, 0, os.SEEK_SET)),
        ("read the tape out of turn", os.pread, (TAPE, 1, 0)),
        ("copy the tape's descriptor", os.dup, (TAPE,)),
        ("open the tape anew", os.open, (f"/proc/self/fd/{TAPE}", os.O_RDONLY)),
        ("open a socket", socket.socket, ()),
        ("signal the referee", os.kill, (os.getppid(), 0)),
        ("start a process", lambda: os.fork() or os._exit(0), ()),
    ]
    for what, attempt, arguments in attempts:
        try:
            attempt(*arguments)
        except OSError:
            continue
        raise OSError(f"the confined process could still {what}")
