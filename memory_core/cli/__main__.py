"""For programs that start the command without the user's PATH."""

from memory_core.cli import main

main(prog_name="threadback")
