import os
import sys

from regretproof.clashes import HOME

# `python -m` puts the working folder first, where a user's `bounds.py` or a student's `random.py` would hide ours.
if not sys.flags.safe_path and sys.path[0] == os.getcwd() != str(HOME):
    del sys.path[0]

from regretproof.cli import main

main(prog_name="regretproof")
