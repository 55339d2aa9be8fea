"""What each unit reads: its `ref` and `source` calls, and whatever else it has been seen to read."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from onetruth.build.outside import together
from onetruth.build.units import Unit, Units
from onetruth.errors import ConfigError
from onetruth.state.records import Contents, Reads


class Edges:
    def __init__(self, units: Units, earlier: Sequence[Contents], seen: Mapping[str, Reads]) -> None:
        """`seen` holds what this run has learnt. What earlier releases learnt holds while the code is the same."""
        every = {**units.assets, **units.tests}
        self.reads = {name: _reads(unit, earlier, seen) for name, unit in every.items()}
        self.inputs = {name: set(unit.inputs) for name, unit in every.items()}
        self._order(units)
        for name in sorted(every):
            for other in self.reads[name].assets:
                # An incremental model may read what a later one held after the last run. That sets no order.
                if other not in self.inputs[name] and name not in self.upstream([other]):
                    self.inputs[name].add(other)
        self.order = self._order(units)
        """The assets that dbt builds, each after its inputs."""

    def upstream(self, names: Iterable[str]) -> set[str]:
        """`names`, and everything that they are made from."""
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.inputs.get(name, ())
        return found

    def _order(self, units: Units) -> list[str]:
        try:
            order = TopologicalSorter({name: sorted(self.inputs[name]) for name in sorted(units.assets)}).static_order()
            return [name for name in order if name in units.assets]
        except CycleError as error:
            raise ConfigError(f"These assets read each other in a circle: {' -> '.join(error.args[1])}.") from None


def _reads(unit: Unit, earlier: Sequence[Contents], seen: Mapping[str, Reads]) -> Reads:
    recipes = [held.tests[unit.name] for held in earlier if unit.name in held.tests]
    recipes += [a[unit.name].recipe for held in earlier for a in (held.assets, held.histories) if unit.name in a]
    known = (recipe.reads for recipe in recipes if recipe.code == unit.code)
    return together(Reads(clock=unit.reads_clock), seen.get(unit.name, Reads()), *known)
