"""Lands a project's live source in one process after another, each of which is killed at a seeded step.

Usage: python killed_loader.py PROJECT SEED KILLS. Prints the exit codes.
"""

import json
import os
import random
import signal
import sys
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import duckdb  # noqa: F401
import pyarrow as pa

from onetruth.config.governance import load_governance
from onetruth.engines.duckdb.database import Database
from onetruth.ingest.databases import capture, chunks, slots
from onetruth.ingest.intake import Intake
from onetruth.ingest.live import feed
from onetruth.ingest.live.following import land_waiting
from onetruth.lake.store import Lake
from onetruth.state.documents import Documents

STEPS = [
    (slots.Slot, "create"),
    (slots.Slot, "acknowledge"),
    (feed, "write_rows"),
    (feed.batches, "save_batches"),
    (Documents, "save"),
    (feed.Feed, "commit"),
]


def load(project, steps):
    """Dies just before or after one of STEPS."""

    def step():
        nonlocal steps
        if (steps := steps - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def mortal(function):
        def call(*arguments):
            step()
            result = function(*arguments)
            step()
            return result

        return call

    for owner, name in STEPS:
        setattr(owner, name, mortal(getattr(owner, name)))
    chunks.MOST_ROWS, capture.MESSAGES_A_ROUND = 40, 60
    lake = Lake(project)
    while True:
        with lake.writer(lambda _: None):
            intake = Intake(lake, cache(lambda: Database(lake.work)), "prod", "", datetime.now(UTC), lambda _: None)
            land_waiting(intake, SOURCE)
            if intake.source_errors or intake.warnings:
                sys.exit(f"{intake.source_errors} {intake.warnings}")
        time.sleep(0.05)


if __name__ == "__main__":
    root, rng, codes = Path(sys.argv[1]), random.Random(int(sys.argv[2])), []
    (SOURCE,) = load_governance(root).decisions.sources
    pa.array([0])  # what it imports on first use is imported once, for all the loaders
    for kill in range(int(sys.argv[3])):
        # The first ones die ever later in the first copy.
        steps = 5 + 2 * kill if kill < 9 else rng.randint(1, 40)
        if not (child := os.fork()):
            load(root, steps)
        codes.append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    print(json.dumps(codes))
