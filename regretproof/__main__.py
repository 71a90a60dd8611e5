import os
import sys

from regretproof.installation import IMPORT_ROOT

# `python -m` puts the working folder first, where a student's `random.py` would hide the library's.
if not sys.flags.safe_path and sys.path[0] == os.getcwd() != str(IMPORT_ROOT):
    del sys.path[0]

from regretproof.cli import main

main(prog_name="regretproof")
