"""`python -m onetruth` is the command line."""

from onetruth.cli.app import main

main()
