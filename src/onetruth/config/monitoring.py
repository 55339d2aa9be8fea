"""What is watched, who is told, and what work costs."""

from onetruth.values import Value


class Budget(Value):
    monthly: float


class Monitoring(Value):
    pass


class Rates(Value):
    pass


class Owner(Value):
    name: str
