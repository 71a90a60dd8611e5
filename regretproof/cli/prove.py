"""`regretproof prove`."""

from __future__ import annotations

import click


# A claim may start with a minus sign, and is then no option.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("claim")
@click.option("--given", multiple=True, metavar="FORMULA", help="A hypothesis. Repeat it for more.")
@click.option("--ints", "--int", multiple=True, metavar="NAMES", help="The integers, as in N,M.")
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(claim: str, given: tuple[str, ...], ints: tuple[str, ...], timeout: float, as_json: bool) -> None:
    """Prove a claim, or find a point at which it fails.

    Exits 0 if it is proved, 1 if not, and 2 for a wrong call or hypotheses that contradict each other.
    """
    from regretproof.api.proving import prove

    result = prove(claim, given, ints, timeout)
    if as_json:
        from regretproof.schema.codec import encode

        click.echo(encode(result.record(), indent=2))
    else:
        click.echo(result)
    raise SystemExit(0 if result else 1)
