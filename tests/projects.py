"""Small projects for tests to build, and short ways to change and ask them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from onetruth import Project

PROGRAM = (sys.executable, "-m", "onetruth")
INSTALLED = Path(sys.executable).with_name("onetruth")


class Workshop(Project):
    @classmethod
    def start(cls, root):
        project = cls(root)
        project.write("dbt_project.yml", "name: workshop\nprofile: workshop\n")
        return project

    def copy(self, root):
        return type(self)(shutil.copytree(self.root, root))

    def write(self, name, content):
        """`content` is text, bytes, or else a value to write as YAML."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path.write_bytes(dedent(content).encode() if isinstance(content, str) else content)
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text, f"{old!r} is not in {name}"
        (self.root / name).write_text(text.replace(old, new))

    def model(self, name, sql, **config):
        head = f"{{{{ config({', '.join(f'{key}={value!r}' for key, value in config.items())}) }}}}\n" if config else ""
        self.write(f"models/{name}.sql", head + dedent(sql))

    def source(self, name, columns, **keys):
        """Declares `name`, with `columns` from name to type, to be delivered under landing/<table>/."""
        listed = [{"name": column, "type": kind} for column, kind in columns.items()]
        source = {"name": name, "path": f"landing/{name.partition('.')[2]}/*", "columns": listed, **keys}
        self.write(f"governance/{name}.yml", {"sources": [source]})

    def publish(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.status == "published", result
        return result

    def blocked(self, *arguments, **options):
        """The words of what blocks the run."""
        result = self.run(*arguments, **options)
        assert result.status == "blocked", result
        return "\n".join(f"{failure.asset} {failure.check} {failure.message}" for failure in result.failures)

    def rows(self, query, user=None, **options):
        return self.sql(query, user, **options).rows

    def column(self, query, user=None, **options):
        return [value for (value,) in self.rows(query, user, **options)]

    def value(self, query, user=None, **options):
        (value,) = self.column(query, user, **options)
        return value

    def command(self, *arguments):
        return [*PROGRAM, "-C", str(self.root), *arguments]

    def to_kill(self, *arguments):
        """A real process, in a group of its own, whose progress can be read."""
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        return subprocess.Popen([INSTALLED, "-C", self.root, *arguments], start_new_session=True, **pipes)

    def call(self, *arguments, **options):
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, check=False, **options)


class Shop(Workshop):
    """The project in shop/: four customers, who placed orders 1 to 10. Order n is for n dollars."""

    CUSTOMERS = (
        "customer_id,name,email,region,born\n"
        "1,Ada Quill,ada@example.com,EU,1980-01-02\n"
        "2,Bo Marsh,BO@example.com,US,1975-06-07\n"
        "3,Cy Lund,cy@example.com,EU,1990-11-12\n"
        "4,Di Oake,di@example.com,US,2001-03-04\n"
    )

    @classmethod
    def start(cls, root):
        shop = cls(shutil.copytree(Path(__file__).with_name("shop"), root))
        shop.write("landing/customers/customers.csv", cls.CUSTOMERS)
        shop.deliver("first", range(1, 11))
        return shop

    def deliver(self, name, orders, extra=""):
        rows = "".join(f"{n},{n % 4 + 1},{n}.00,2026-01-{n % 28 + 1:02}\n" for n in orders)
        self.write(f"landing/orders/{name}.csv", f"order_id,customer_id,amount,ordered_on\n{rows}{extra}")

    def revenue(self, **options):
        """The total, which two Gold tables must agree on."""
        both = "select (select sum(amount) from gold.sales), (select sum(revenue) from gold.regions)"
        ((one, other),) = self.rows(both, **options)
        assert one == other
        return float(one)
