"""The rules in force: those that onetruth ships, as stewards have tuned them, and the project's own."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from onetruth.config.governance import Governance
from onetruth.config.labels import Tag
from onetruth.config.rules import Action, RuleDecisions, Scope, Severity
from onetruth.config.yaml_files import read_yaml
from onetruth.errors import ConfigError, suggest
from onetruth.values import Value

_SHIPPED = Path(__file__).with_name("shipped.yml")
_ERROR_BLOCKS: tuple[Action, ...] = ("release", "merge")


class Rule(Value):
    name: str
    origin: Literal["shipped", "tuned", "project"] = "shipped"
    enabled: bool = True
    criteria: str
    remedy: str
    severity: Severity
    blocks: tuple[Action, ...] = ()
    scope: Scope = Scope()
    options: Mapping[str, Any] = {}
    sql: str | None = None
    python: str | None = None


class Rules(Value):
    rules: tuple[Rule, ...]


@cache
def shipped() -> dict[str, Rule]:
    return {rule.name: rule for rule in read_yaml(_SHIPPED.parent, _SHIPPED, Rules).value.rules}


def rule_book(governance: Governance) -> dict[str, Rule]:
    rules = dict(shipped())
    for entry in governance.decisions.rules:
        name, place = entry.name.lower(), governance.places["rules", entry.name]
        try:
            rules[name] = _tuned(rules[name], entry) if name in rules else _own(entry)
        except ValueError as error:
            raise ConfigError(f"{place}: {error}") from None
    for waiver in governance.decisions.waivers:
        if waiver.rule.lower() not in rules:
            place = governance.places["waivers", waiver.name]
            raise ConfigError(f'{place}: No rule is named "{waiver.rule}".{_hint(waiver.rule, rules)}')
    return rules


def _tuned(rule: Rule, entry: RuleDecisions) -> Rule:
    if entry.sql or entry.python:
        raise ValueError(f'onetruth ships a rule named "{rule.name}". Give yours another name.')
    changes = {key: getattr(entry, key) for key in entry.model_fields_set - {"name", "scope", "options"}}
    # Whoever gives only one of severity and blocks means the other to follow.
    if entry.severity not in (None, rule.severity) and entry.blocks is None:
        changes["blocks"] = _ERROR_BLOCKS if entry.severity == "error" else ()
    if entry.blocks is not None and entry.severity is None:
        changes["severity"] = "error" if entry.blocks else "warning" if rule.severity == "error" else rule.severity
    changes["scope"] = rule.scope.model_copy(update={k: getattr(entry.scope, k) for k in entry.scope.model_fields_set})
    changes["options"] = {**rule.options, **{key: _option(rule, key, value) for key, value in entry.options.items()}}
    return rule.model_copy(update={**changes, "origin": "tuned"})


def _option(rule: Rule, key: str, value: object) -> object:
    if key not in rule.options:
        raise ValueError(f'the rule "{rule.name}" has no option "{key}".{suggest(key, rule.options)}')
    usual = rule.options[key]
    if isinstance(usual, list):
        value = (value,) if isinstance(value, str) else value
        wanted, fits = "a list", isinstance(value, tuple)
    elif isinstance(usual, dict):
        wanted, fits = "a mapping", isinstance(value, Mapping)
    elif usual.isdigit():
        wanted, fits = "a whole number", isinstance(value, str) and value.isascii() and value.isdigit()
    else:
        wanted, fits = "text", isinstance(value, str)
    if not fits:
        raise ValueError(f'the option "{key}" of "{rule.name}" must be {wanted}.')
    for tag in value if key == "tags" and isinstance(value, tuple) else ():
        if tag not in get_args(Tag):
            raise ValueError(f'"{tag}" is not a tag.{suggest(tag, get_args(Tag))}')
    return value


def _own(entry: RuleDecisions) -> Rule:
    if not (entry.sql or entry.python) or not entry.criteria:
        hint = _hint(entry.name, shipped())
        raise ValueError(f'No rule is named "{entry.name}".{hint} A rule of your own needs sql or python.')
    severity = entry.severity or ("error" if entry.blocks else "warning")
    return Rule(
        name=entry.name.lower(),
        origin="project",
        criteria=entry.criteria,
        remedy=entry.remedy or entry.criteria,
        severity=severity,
        blocks=entry.blocks if entry.blocks is not None else _ERROR_BLOCKS if severity == "error" else (),
        **{key: getattr(entry, key) for key in ("enabled", "scope", "options", "sql", "python")},
    )


def _hint(name: str, rules: Mapping[str, Rule]) -> str:
    return suggest(name, rules) or " See them with: onetruth rules."


def blocking_rules(governance: Governance, action: Action) -> list[Rule]:
    return [rule for rule in rule_book(governance).values() if rule.enabled and action in rule.blocks]
