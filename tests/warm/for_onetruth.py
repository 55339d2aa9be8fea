"""Imported once by the process that commands and the server's workers are forked from. It must start no thread."""

import importlib
import threading

from onetruth.values import Value

for name in (
    *("cli.app", "server.app", "server.worker", "server.site.job", "watch.job", "watch.watching", "monitor.watching"),
    *("pipeline.run", "pipeline.building", "pipeline.publishing", "pipeline.observing", "lake.iceberg"),
    *("access.session", "access.policies", "access.guards", "erasure.erasing", "state.schema"),
    *("metrics.flow", "ask.asking", "doctor.examining", "lake.sharing", "state.postgres"),
):
    importlib.import_module(f"onetruth.{name}")


def _build_validators(kind):
    for each in kind.__subclasses__():
        each.model_rebuild(raise_errors=False)
        _build_validators(each)


_build_validators(Value)
assert threading.active_count() == 1
