"""How often each caller may ask."""

import math
import time

from onetruth.config.serving import ServerSettings
from onetruth.server.replies import Declined


class Rates:
    """A bucket for each user, which all their tokens draw on."""

    def __init__(self) -> None:
        self._buckets: dict[str, tuple[float, float]] = {}

    def take(self, user: str, settings: ServerSettings) -> None:
        now, rate = time.monotonic(), settings.requests_per_second
        level, then = self._buckets.get(user, (settings.burst, now))
        level = min(settings.burst, level + (now - then) * rate)
        if level < 1:
            raise Declined(429, f"More than {rate:g} requests a second. Slow down.", math.ceil((1 - level) / rate))
        self._buckets[user] = (level - 1, now)
