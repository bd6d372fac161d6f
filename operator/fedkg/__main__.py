"""`python -m fedkg`."""

from fedkg.cli import main

main()
