"""A small governed project in git."""

import os
import subprocess

from projects import Workshop

MEANING = """\
entities:
  # The one that matters.
  - name: person
    owner: sales
    key: [email]
    attributes:
      - {name: email, sensitivity: [pii_direct]}  # asked for by legal
      - {name: born}

  - name: company
    owner: 'finance'  # since the merger
combinations:
  - {name: both, attributes: [person.email, person.born], tag: pii_direct}
"""
ACCESS = """\
assets:
  - name: gold.people
    columns:
      - {name: email, attribute: person.email}
roles:
  - {name: analyst, read: [gold.people, gold.people_count]}
row_policies:
  - {name: own, assets: [people], column: email, attribute: email}
"""
PROPERTIES = """\
models:
  - name: people  # one row each
    description: One each.
    columns:
      - name: born
        meta: {attribute: person.born}
  - name: people_count
"""


class Tracked(Workshop):
    day = 0

    @classmethod
    def start(cls, root, top=None):
        project = super().start(root)
        project.write("governance/meaning.yml", MEANING)
        project.write("governance/access.yml", ACCESS)
        project.write("models/properties.yml", PROPERTIES)
        project.model("people", "select 'a@example.com' as email, 1980 as born")
        project.model("people_count", "select count(*) as n from {{ ref('people') }}")
        project.write(".gitignore", "target/\nlogs/\n")
        project.git("init", "--quiet", "--initial-branch=main", str(top or root))
        project.commit("Start")
        return project

    def git(self, *arguments, by="ann", check=True):
        """Each call is a day later than the one before, from 2026-01-01."""
        self.day += 1
        who = {"NAME": by, "EMAIL": f"{by}@example.com", "DATE": f"{1767182400 + 86400 * self.day} +0000"}
        named = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", str(self.root), *arguments]
        return subprocess.run(
            command, env=os.environ | named | alone, capture_output=True, text=True, check=check
        ).stdout

    def commit(self, message, by="ann"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message, by=by)

    def read(self, name):
        return (self.root / name).read_text()

    def pending(self):
        return self.git("status", "--porcelain").splitlines()
