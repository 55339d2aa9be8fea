"""How stewards tune the rules, and their waivers."""

from onetruth.values import Value


class RuleDecisions(Value):
    name: str


class Waiver(Value):
    name: str
