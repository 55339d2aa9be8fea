"""Whether the state database can be used, and agrees with the place where the files are."""

from collections.abc import Iterator

from onetruth.doctor.files import FIX
from onetruth.doctor.verdicts import Verdict, fault, ok, warning
from onetruth.erasure.journal import read_journal
from onetruth.errors import StorageError
from onetruth.lake.store import Lake
from onetruth.rules.wording import listed
from onetruth.state import ownership, soundness
from onetruth.state.database import REVISION


def require_sound_state(lake: Lake) -> Verdict:
    """Raises if nothing more can be checked."""
    state = lake.database
    if damage := soundness.corruption(state):
        raise StorageError(f"The state database {state.name} is damaged: {damage}. Restore the lake from a backup.")
    found = state.revision()
    state = lake.state  # as for every command, this migrates an older format, and refuses a newer one
    migrated = f", migrated from {found}" if found != REVISION else ""
    return ok("state", f"{state.name} has format {REVISION}{migrated}.")


def check_pointers(lake: Lake) -> Iterator[Verdict]:
    if lake.has_moved:
        message = "The project has been moved or copied, and its Iceberg metadata names the old place."
        yield warning("pointers", message, f"The next run mends that, and so does: {FIX}")
    elif stray := soundness.stray_pointers(lake.state):
        message = f"Outside engines do not find the current release at {listed(stray)}."
        yield fault("pointers", message, f"Point them at it: {FIX}")
    else:
        yield ok("pointers", "The Iceberg catalog shows each environment's current release.")


def check_owner(lake: Lake) -> Iterator[Verdict]:
    if not lake.is_shared:
        return
    from onetruth.lake.sharing import OWNER, token_in

    # A writer may take its turn between the two reads, but not at each try.
    if not any((held := token_in(lake.store)) is None or held in ownership.tokens(lake.state) for _ in range(3)):
        message = f"The lake at {lake.store.root} was last written through another state database, or a later copy."
        remedy = f"Correct state.url_env. If this is now the lake's only database, delete {lake.uri(OWNER)}."
        yield fault("state", message, remedy)


def check_erasures(lake: Lake) -> Iterator[Verdict]:
    if journal := read_journal(lake):
        message = f"Erasure {journal.report.id} is unfinished. Its subject is still in the lake, and no run publishes."
        yield fault("erasures", message, "Unless it is under way now, finish it: onetruth erase --resume")
    else:
        yield ok("erasures", "None is unfinished.")
