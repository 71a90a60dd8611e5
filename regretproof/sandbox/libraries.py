"""Which libraries a learner can count on."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.sandbox.bundle import Bundle
from regretproof.sandbox.calls import LearnerFailure
from regretproof.sandbox.session import Sandbox

# They are installed with regretproof, so no assignment needs to list them.
ALWAYS = frozenset({"numpy", "matplotlib", "mpl_toolkits", "pylab", "IPython"})


def unavailable(names: Sequence[str], *, trusted: bool = False) -> dict[str, str]:
    """Those of the libraries that cannot be imported in the sandbox, each with the error. Raises `ConfinementError`."""
    errors = {}
    for name in names:
        if not all(part.isidentifier() for part in name.split(".")):
            errors[name] = "this is not a name that `import` takes, as sklearn is for scikit-learn"
            continue
        bundle = Bundle(
            {"try-import.py": f"import {name} as library; Imported = type(library)".encode()}, "try-import.py"
        )
        with Sandbox(bundle, "Imported", imports=[name], trusted=trusted) as sandbox:
            try:
                sandbox.reset(0)
            except LearnerFailure as failure:
                errors[name] = failure.message.removeprefix("loading the file raised ")
    return errors
