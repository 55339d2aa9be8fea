"""The commands, by the group that `--help` shows them in."""
