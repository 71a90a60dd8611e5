"""The command line. Each module here holds the command of its name, and imports what it needs only when run."""

from __future__ import annotations

import gc
import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from regretproof.caching import use_user_cache
from regretproof.errors import InputError

_ALLOCATIONS_BETWEEN_SWEEPS = 100_000  # modules and parsers last as long as the command, so sweeping them is waste


class _WrongCall(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Redirected output on Windows is in a code page such as cp1252, which has no η. Standard error escapes already.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _WrongCall(str(error)) from None
        except BrokenPipeError:  # click ends quietly when the reader of the output has gone
            raise
        except OSError as error:  # such as a full disk
            raise _WrongCall(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="regretproof")
def main() -> None:
    """Prove, attack and grade the bounds of online learning."""
    use_user_cache()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_SWEEPS)
