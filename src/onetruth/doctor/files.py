"""What to do about each damaged file, and the mending that needs no backup."""

from collections.abc import Iterator

from onetruth.config.governance import load_governance
from onetruth.doctor.survey import Damage, Survey
from onetruth.doctor.verdicts import Verdict, fault, ok
from onetruth.ingest.arrivals import current_batches
from onetruth.lake.iceberg import write_metadata
from onetruth.lake.inventory import Inventory, releases_holding
from onetruth.lake.layout import original_file
from onetruth.lake.store import Lake
from onetruth.state import batches, releases
from onetruth.state.records import Batch
from onetruth.words import counted

FIX = "onetruth doctor --fix"
_RESTORE = "Restore the file from a backup."
_UNREAD = ""
"""The key of no read options, so that a run takes the batch for one that was read under others."""


def check_files(lake: Lake, survey: Survey) -> Iterator[Verdict]:
    inventory = survey.inventory
    holding = releases_holding(lake, inventory.releases, {each.file for each in survey.damage})
    current = {release.id for release in releases.all_current(lake.state)}
    readable = _readable_again(lake, survey)
    for each in survey.damage:
        held = sorted(holding.get(each.file, ()))
        within = f", in release{'s' * (len(held) > 1)} {', '.join(map(str, held[-5:]))}" if held else ""
        batch = inventory.batch_of.get(each.file)
        if batch and batch.id in readable:
            step = "onetruth run" if batch.read_key == _UNREAD else FIX
            remedy = f"{_RESTORE} Or have {batch.path} read again: {step}"
        else:
            remedy = _remedy(inventory, each, held, is_current=not current.isdisjoint(held))
        yield fault("files", f"{lake.uri(each.file)} {each.problem} ({each.holder}{within}).", remedy)
    if not survey.damage:
        files, kept = counted(len(inventory.holders), "data file"), counted(len(inventory.releases), "release")
        yield ok("files", f"{files} and the metadata of {kept} are whole.")


def mend_files(lake: Lake, survey: Survey) -> Iterator[str]:
    """For the holder of the writer lock."""
    inventory, damaged = survey.inventory, {each.file for each in survey.damage}
    for version in inventory.versions:
        if version.table.metadata in damaged and damaged.isdisjoint(version.table.files):
            write_metadata(lake.store, version.name, version.table)
            yield f"Wrote the Iceberg metadata of {version.name} again."
    for batch in _readable_again(lake, survey).values():
        batches.save_batches(lake.state, batch.model_copy(update={"read_key": _UNREAD}))
        yield f"The next run reads {batch.path} (batch {batch.id}) again."
    in_tables = {file for version in inventory.versions for file in version.table.files}
    for batch in inventory.ledger:
        if batch.outcome == "read_again" and batch.file in damaged - in_tables:
            batches.save_batches(lake.state, batch.model_copy(update={"file": None, "rows": 0}))
            yield f"Forgot the lost file of batch {batch.id}, which has been read again."


def _readable_again(lake: Lake, survey: Survey) -> dict[int, Batch]:
    """The current deliveries that have lost a file, and whose bytes are still to be had."""
    inventory = survey.inventory
    harmed = {inventory.batch_of[each.file].id for each in survey.damage if each.file in inventory.batch_of}
    sources = load_governance(lake.project).decisions.sources if harmed else ()
    return {
        batch.id: batch
        for source in sources
        if not source.is_live
        for batch in current_batches(source, [each for each in inventory.ledger if each.source == source.name])
        if batch.id in harmed
        and (lake.store.exists(original_file(batch.content_hash)) or (lake.project / batch.path).is_file())
    }


def _remedy(inventory: Inventory, damage: Damage, held: list[int], is_current: bool) -> str:
    batch = inventory.batch_of.get(damage.file)
    is_needed = batch is not None and batch.file == damage.file and batch.outcome != "read_again"
    if damage.kind == "metadata":
        return f"Write it again from the state: {FIX}"
    if damage.kind == "original":
        return "Copy the delivery's file over it, or delete it. Bronze has its rows."
    if held and not is_current and not is_needed:
        return f"{_RESTORE} Or, as no current release holds it, expire the others: onetruth gc --days 0 --releases 1"
    if batch and batch.outcome == "read_again" and not held:
        return f"Nothing needs it any more. Forget it: {FIX if batch.file == damage.file else 'onetruth gc'}"
    if damage.kind == "index":
        return "Build it again: onetruth run --force"
    assets = (each.asset for each in inventory.versions if damage.file in each.table.files)
    asset = next(filter(None, assets), None)
    if asset and asset.node_id and asset.kind in ("model", "seed") and not asset.irreplaceable:
        return f"{_RESTORE} Or build it again: onetruth run --full-refresh --select {asset.node_id.split('.')[2]}"
    return _RESTORE
