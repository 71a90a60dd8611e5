"""Confines the calling process for good, and checks that it holds. Linux only.

Seccomp leaves only the system calls that computing needs. Landlock leaves only the Python installation to read, and
the scratch folder to read and write. Without Landlock, root shuts the process into that folder, as another user.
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
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from regretproof.sandbox.calls import SCRATCH_BYTES, TAPE

assert sys.platform == "linux"  # and so a type check for another system stops here

NOBODY = 65534
_HARMLESS_CALLS = """
    read readv write writev close getdents64 getcwd readlink readlinkat
    stat lstat fstat newfstatat statx access faccessat faccessat2
    brk munmap mremap mprotect madvise mbind
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep poll ppoll select pselect6
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrlimit uname sysinfo exit exit_group
    setitimer
"""
# Landlock, or the chroot, keeps these to the scratch folder. Nothing here makes a link or changes a file's mode.
_SCRATCH_CALLS = "chdir mkdir mkdirat rmdir unlink unlinkat rename renameat fsync fdatasync"
# What NumPy and the standard library import late, and so could not find from inside the chroot.
_LATE_IMPORTS = """
    numpy.random numpy.linalg numpy.ma numpy.fft numpy.polynomial numpy.typing numpy.rec numpy.char numpy.strings
    copy heapq dataclasses typing unicodedata encodings.utf_8_sig encodings.latin_1 encodings.ascii
    encodings.cp1252 encodings.utf_16 zipfile
"""
_KNOWN_LIBRARIES = """
    __future__ abc array bisect cmath collections contextlib copy csv dataclasses decimal enum fractions functools
    graphlib heapq itertools json logging math numbers operator pathlib pprint queue random re secrets statistics
    string time typing warnings argparse doctest unittest numpy scipy scipy.special scipy.stats scipy.linalg
    scipy.optimize mpmath sympy pandas networkx configparser tomllib pickle tempfile shutil glob datetime
    matplotlib matplotlib.pyplot IPython.display
"""
_THREAD = 0x10400  # CLONE_THREAD and CLONE_FILES: the watchdog can see every file that a thread holds open
_PR_SET_PDEATHSIG = 1


def limit_memory(memory: int) -> None:
    _limit(resource.RLIMIT_AS, memory)


def _limit(kind: int, most: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
    resource.setrlimit(kind, (most, most))


def confine(
    readable: list[str], hidden: list[str], canaries: list[str], landlock: bool, imports: list[str], cpu_seconds: int
) -> str:
    """Returns the name of the method. The current folder is the scratch folder, before and after."""
    from py_landlock import LandlockError, get_abi_version

    _limit(resource.RLIMIT_CPU, cpu_seconds)
    _limit(resource.RLIMIT_FSIZE, SCRATCH_BYTES)
    _limit(resource.RLIMIT_NOFILE, TAPE)
    _limit(resource.RLIMIT_CORE, 0)
    calls = _system_calls()
    libc = ctypes.CDLL(None, use_errno=True)
    try:
        landlock = landlock and get_abi_version() > 0
    except (LandlockError, OSError):
        landlock = False
    if landlock:
        _restrict_files([Path(path) for path in readable], [Path(path) for path in hidden])
    elif os.geteuid() == 0:
        _become_nobody(imports)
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

    for name in (*_HARMLESS_CALLS.split(), *_SCRATCH_CALLS.split()):
        rule(name)
    for name, flags in (("open", 1), ("openat", 2)):
        rule(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_CREAT | os.O_TRUNC, os.O_RDONLY))
        # Early versions of Landlock stop truncation only if the file is opened for writing.
        for mode in (os.O_WRONLY, os.O_RDWR):
            rule(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        rule("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # The tape moves one way only. "Below it" and not "other than it", since the kernel drops an argument's upper half.
    for name in ("lseek", "pread64", "ftruncate", "dup", "dup2", "dup3"):
        rule(name, seccomp.Arg(0, seccomp.LT, TAPE))
    rule("fcntl", seccomp.Arg(0, seccomp.LT, TAPE), seccomp.Arg(1, seccomp.EQ, fcntl.F_DUPFD_CLOEXEC))
    rule("mmap", seccomp.Arg(4, seccomp.LT, TAPE))
    rule("mmap", seccomp.Arg(3, seccomp.MASKED_EQ, mmap.MAP_ANONYMOUS, mmap.MAP_ANONYMOUS))
    rule("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    rule("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _THREAD, _THREAD))
    rule("clone3", action=seccomp.ERRNO(errno.ENOSYS))  # its flags cannot be inspected; the C library then uses clone
    rule("ioctl", action=seccomp.ERRNO(errno.ENOTTY))
    return calls


def _restrict_files(readable: list[Path], hidden: list[Path]) -> None:
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)
    read_write = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    rules.add_path_rule(os.devnull, access=read_write)
    making = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER
    rules.add_path_rule(Path.cwd(), access=read_write | making | AccessFs.READ_DIR)
    for root in readable:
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


def _become_nobody(listed: list[str]) -> None:
    for name in (*_LATE_IMPORTS.split(), *listed, *_imports(Path().rglob("*.py"), listed)):
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    for path in (Path(), *Path().rglob("*")):
        os.chown(path, NOBODY, NOBODY)
    os.chroot(".")
    os.chdir("/")
    os.setgroups([])
    os.setresgid(NOBODY, NOBODY, NOBODY)
    os.setresuid(NOBODY, NOBODY, NOBODY)


def _imports(files: Iterable[Path], listed: list[str]) -> Iterator[str]:
    """The libraries that these files import. They are loaded before confinement, so only known ones qualify, and the
    public parts of those that the assignment lists."""
    names = []
    for path in files:
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    names += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom):
                    names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    known = _KNOWN_LIBRARIES.split()
    for name in names:
        library, _, part = name.rpartition(".")
        if name in known or (library in listed and not part.startswith("_")):
            yield name


def _check(canaries: list[str]) -> None:
    attempts: list[tuple[str, Callable[..., object], tuple[Any, ...]]] = [
        *[(f"read {path}", os.open, (path, os.O_RDONLY)) for path in canaries],
        *[(f"write to {path}", os.open, (path, os.O_WRONLY)) for path in canaries],
        ("make a file outside", os.open, (f"{canaries[0]}.new", os.O_WRONLY | os.O_CREAT)),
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
