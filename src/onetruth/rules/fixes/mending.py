"""Applies every mechanical fix, or none."""

from collections.abc import Callable, Sequence

from onetruth.catalog.model import Asset
from onetruth.config.editing import replace_files
from onetruth.errors import ConfigError, OnetruthError
from onetruth.rules.baseline import FILE, baseline_change, read_baseline
from onetruth.rules.evidence import Evidence
from onetruth.rules.findings import Finding
from onetruth.rules.fixes.files import Files
from onetruth.rules.fixes.properties import add_contract, add_key_tests
from onetruth.rules.fixes.stars import expand_star
from onetruth.rules.report import Fix, still_found
from onetruth.words import counted

Mender = Callable[[Evidence, Asset, Files], tuple[str, str] | None]
"""Gives the file that it changed and what it did, or None where a person must decide."""

MENDERS: dict[str, Mender] = {
    "select-star": expand_star,
    "tier1-key-tests": add_key_tests,
    "tier1-contract": add_contract,
}


def mend(
    evidence: Evidence, findings: Sequence[Finding], look: Callable[[], Evidence], whole: bool
) -> tuple[Evidence, tuple[Fix, ...]]:
    """`whole` says that `findings` are all there are, so that what else the baseline holds has been mended."""
    files, fixes = Files(evidence.root), []
    for finding in findings:
        asset, mender = evidence.catalog.assets.get(finding.subject), MENDERS.get(finding.rule)
        if not (asset and mender) or finding.status == "waived" or evidence.code.project not in (None, asset.package):
            continue
        if done := mender(evidence, asset, files):
            fixes.append(Fix(rule=finding.rule, subject=asset.name, file=done[0], change=done[1]))
    changes = files.changes()
    if whole:
        # Artifacts show a finding until dbt has written them again.
        mended = {(fix.rule, fix.subject) for fix in fixes if not evidence.attached}
        kept = still_found(evidence, [finding for finding in findings if (finding.rule, finding.subject) not in mended])
        if kept != (recorded := read_baseline(evidence.root)):
            changes |= baseline_change(evidence.root, kept)
            lines = counted(sum(kept.get(key) != recorded[key] for key in recorded), "line")
            fixes.append(Fix(rule="baseline", subject=None, file=FILE, change=f"took what is mended out of {lines}"))
    seen = [evidence]

    def verify() -> None:
        try:
            seen.append(look())
        except OnetruthError as error:
            raise ConfigError(f"Nothing was changed, since the project would be wrong afterwards: {error}") from None

    replace_files(evidence.root, changes, verify)
    return seen[-1], tuple(fixes)
