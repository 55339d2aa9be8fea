"""Whether classified data stays hidden."""

from collections.abc import Iterator

from onetruth.catalog.model import ColumnId, full_name
from onetruth.catalog.policy.roles import Reader, member_of, reader_named
from onetruth.catalog.policy.sight import Policy
from onetruth.rules.book import Rule
from onetruth.rules.evidence import Evidence, Fault
from onetruth.rules.subjects import is_named
from onetruth.rules.wording import listed


def lapsed_declassification(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    before = evidence.base.catalog.columns_by_id() if evidence.base else {}
    for asset in evidence.assets():
        for column in asset.columns:
            # Where there is no release to remember what was judged, as in CI, the base stands in for it.
            old = before.get((asset.name, column.name))
            unjudged = old and old.declassify == column.declassify and old.calculation_key != column.calculation_key
            if column.declassify and (column.lapsed or (unjudged and not column.declassify.fingerprint)):
                message = (
                    f"The declassification of {asset.name}.{column.name} has lapsed: its calculation has changed since "
                    f"{column.declassify.by} judged it. Its fingerprint is now {column.calculation_key}."
                )
                yield Fault(asset.name, message, (f"{column.name} {column.calculation_key}",))


def broad_access(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    decisions, tags = evidence.governance.decisions, set(rule.options["tags"])
    users = [reader_named(decisions, user.name) for user in decisions.users]
    members = {role.name: {user.name for user in users if user.has_any([role.name])} for role in decisions.roles}
    least, percent = int(rule.options["members"]), int(rule.options["percent"])
    most = {name for name, held in members.items() if len(held) >= least and len(held) * 100 > percent * len(users)}
    named = {name for name in members if is_named(name.lower(), rule.options["roles"])}
    broad = {name: member_of(decisions, name) for name in members if name in most | named}
    for name, own in broad.items():
        if not (unmasked := tags & own.unmask):
            continue
        # Roles add up: one broad role may grant what another unmasks.
        together = [other for other in broad if other == name or other in named or members[other] & members[name]]
        reader = Reader(name, tuple(role for other in together for role in broad[other].roles))
        policy = Policy(evidence.catalog, decisions, evidence.today)
        why = f"which {len(members[name])} of {len(users)} users have" if name in most else "which counts as broad"
        for asset in evidence.assets():
            classified = [column for column in asset.columns if unmasked.intersection(column.tags)]
            if not classified or asset.materialized == "ephemeral" or asset.kind == "external":
                continue
            sight = policy.sight(reader, asset.name)
            if not sight.denied and (seen := [c.name for c in classified if c.name not in sight.hidden]):
                how = "" if own.grant(asset) or not sight.grant else f", which {sight.grant.role} grants"
                message = f"The role {name}, {why}, reads classified data in {asset.name}{how}: {listed(seen, 8)}."
                causes = tuple(f"{name}: {column}" for column in seen)
                yield Fault(asset.name, message, causes, place=evidence.governance.places["roles", name])


def untagged_join_key(evidence: Evidence, rule: Rule) -> Iterator[Fault]:
    tags = set(rule.options["tags"])
    # A column of unknown lineage has tags only as a precaution.
    classified = {
        (asset.name, column.name.lower()): held
        for asset in evidence.assets()
        for column in asset.columns
        if column.tags and (held := tags.intersection(column.tags)) and column.status != "unknown"
    }
    for asset, shape in evidence.shapes() if classified else ():
        equal: dict[ColumnId, tuple[ColumnId, int]] = {}
        for line, pair in ((join.spot.line, pair) for join in shape.joins for pair in join.equates):
            sides = [(p.name, name) for table, name in pair if (p := evidence.parent_named(asset, table))]
            for one, other in (sides, sides[::-1]) if len(sides) == 2 else ():
                if other in classified:
                    equal[one] = (other, line)
        for column in asset.columns if equal else ():
            copied = ((edge.origin[0], edge.origin[1].lower()) for edge in column.edges if edge.kind == "copy")
            if origin := next((origin for origin in copied if origin in equal), None):
                other, line = equal[origin]
                if lacking := sorted(classified[other] - {*column.tags, *column.lifted}):
                    message = (
                        f"{asset.name}.{column.name} is a copy of {full_name(origin)}, which a join equates with "
                        f"{full_name(other)}, but it is not tagged {listed(lacking)}."
                    )
                    yield Fault(asset.name, message, (column.name,), line)
