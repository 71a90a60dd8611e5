from regretproof.cli import main

main(prog_name="regretproof")
