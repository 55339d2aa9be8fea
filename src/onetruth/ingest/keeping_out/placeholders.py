"""Values that stand in for a missing one, and so name nobody."""

import re

_NOTHING = (
    "na|nan|nil|null|none|no|nobody|missing|empty|blank|unknown|unbekannt|inconnu|desconocido|undefined|unspecified|"
    "unavailable|unassigned|anonymous|anon|guest|default|dummy|placeholder|test|tbd|tba|tbc|pending|redacted|removed|"
    "deleted|erased|withheld|refused|declined|invalid|noreply|donotreply|x{2,}|"
    "not(?:known|given|set|provided|available|applicable|specified|supplied|disclosed)"
)
_WORDS = re.compile(rf"(?:{_NOTHING})(?:e?mail|name|phone|address|user|customer|person|value)?|johndoe|janedoe")
_DIGITS = re.compile(r"0*|(\d)\1{5,}|0?123456789?0?|(?:1900|1970|0001)0101|99991231")


def is_placeholder(value: str) -> bool:
    letters = re.sub(r"[\W_]+", "", value.lower().partition("@")[0])
    return value.strip() == "-1" or bool(_WORDS.fullmatch(letters) or ("@" not in value and _DIGITS.fullmatch(letters)))
