import codecs
import json
import random
from datetime import date

import pytest

from onetruth.config.editing import Edit, values_in
from onetruth.config.editing_text import rewritten
from onetruth.config.governance import load_governance
from onetruth.errors import ConfigError

BLOCK = """\
# Café 🙂: who we know
entities:
-   name: person   # the main one
    owner: 'sales'
    description: |
      Two
      lines.

    attributes:
      - {name: email,   sensitivity: [pii_direct]}  # aligned
      # about phones
      - name: phone
        definition:    # to do

-   name: company
    key: [ id, no ]
users: [
  {name: ana, attributes: {country: NO}},  # Norway
  # the boss
  {name: bo}
]
roles:
  - &base {name: analyst, read: &gold [gold.*]}
  - <<: *base
    name: second
  - {name: third, read: *gold}
products: []  # none yet
# the end"""
JSON = json.dumps(values_in(BLOCK), indent="\t") + "\n"


def write(root, content, name="all.yml"):
    path = root / "governance" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def attribute(edit, name):
    return edit.entry("entities", "person", "attributes", name)


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (lambda e: e.entry("entities", "PERSON").update(owner="it's"), "'sales'", "'it''s'"),
        (lambda e: e.entry("entities", "person").update(owner=None), "    owner: 'sales'\n", ""),
        (lambda e: e.entry("entities", "company").update(owner="no"), "no ]\n", 'no ]\n    owner: "no"\n'),
        (lambda e: e.entry("entities", "company")["key"].append("x"), "no ]", "no, x ]"),
        (lambda e: e.entry("entities", "company")["key"].remove("id"), "[ id, no ]", "[ no ]"),
        (lambda e: attribute(e, "email").update(owner="a, b"), "direct]}", 'direct], owner: "a, b"}'),
        (lambda e: attribute(e, "phone").update(definition="Rings."), "definition: ", "definition: Rings. "),
        (lambda e: attribute(e, "age"), "to do\n", "to do\n      - name: age\n"),
        (lambda e: e.entry("users", "cy", file="governance/all.yml"), "{name: bo}\n", "{name: bo},\n  {name: cy}\n"),
        (lambda e: e.remove("entities", "company"), "\n\n-   name: company\n    key: [ id, no ]", ""),
        (lambda e: e.entry("roles", "third")["read"].append("x"), "read: *gold", "read: [gold.*, x]"),
        (lambda e: e.entry("roles", "second").pop("read"), "second\n", "second\n    read: null\n"),
        (lambda e: e.entry("products", "p", file="governance/all.yml"), " []  # none yet", "  # none yet\n  - name: p"),
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [(b"", "\n"), (codecs.BOM_UTF8, "\r\n")])
def test_only_what_must_change_does(tmp_path, change, old, new, mark, newline):
    path = write(tmp_path, mark + BLOCK.replace("\n", newline).encode())
    edit = Edit(tmp_path)
    change(edit)
    assert edit.save() == ["governance/all.yml"]
    assert path.read_bytes() == mark + BLOCK.replace(old, new).replace("\n", newline).encode()


def test_a_change_to_an_anchor_does_not_reach_its_aliases(tmp_path):
    write(tmp_path, BLOCK)
    edit = Edit(tmp_path)
    edit.entry("roles", "analyst")["read"].append("silver.*")
    edit.save()
    reads = [role.read for role in load_governance(tmp_path).decisions.roles]
    assert reads == [("gold.*", "silver.*"), ("gold.*",), ("gold.*",)]


def test_json_stays_json(tmp_path):
    path = write(tmp_path, JSON)
    edit = Edit(tmp_path)
    edit.entry("assets", "gold.a", file="governance/all.yml").update(tier=1, certified=True, owner="x")
    edit.save()
    assert json.loads(path.read_text())["assets"] == [{"name": "gold.a", "tier": 1, "certified": True, "owner": "x"}]


def test_new_entries_go_to_predictable_files_and_empty_files_go(tmp_path):
    edit = Edit(tmp_path)
    edit.entry("assets", "gold.Orders", "columns", "email")["sensitivity"] = ("pii_direct",)
    edit.entry("licenses", "atlas").update(covers=["gold.*"], expires=date(2030, 1, 2))
    assert edit.save() == ["governance/assets/gold__orders.yml", "governance/licenses.yml"]
    assert (tmp_path / "governance/assets/gold__orders.yml").read_text() == (
        "assets:\n  - name: gold.Orders\n    columns:\n      - {name: email, sensitivity: [pii_direct]}\n"
    )
    assert edit.save() == []
    assert edit.remove("licenses", "atlas")
    assert not edit.remove("licenses", "atlas")
    edit.save()
    assert not (tmp_path / "governance/licenses.yml").exists()


def test_a_wrong_edit_leaves_every_file_as_it_was(tmp_path):
    path = write(tmp_path, BLOCK)
    edit = Edit(tmp_path)
    edit.entry("assets", "gold.a")["tier"] = 1
    edit.entry("users", "bo")["roles"] = ["nobody"]
    with pytest.raises(ConfigError, match=r'Nothing was changed.*No role is named "nobody"'):
        edit.save()
    edit.entry("users", "bo")["roles"] = ["analyst"]
    with pytest.raises(ZeroDivisionError):
        edit.save(verify=lambda: 1 / 0)
    assert path.read_text() == BLOCK
    assert [found for found in tmp_path.rglob("*") if found.is_file()] == [path]


def test_a_file_that_changed_meanwhile_is_not_overwritten(tmp_path):
    path = write(tmp_path, BLOCK)
    edit = Edit(tmp_path)
    edit.entry("users", "bo")["team"] = "x"
    path.write_text("users: []")
    with pytest.raises(ConfigError, match="changed meanwhile"):
        edit.save()
    assert path.read_text() == "users: []"


TEXTS = [
    "a",
    "null",
    "",
    "a: b",
    " # x",
    "- y",
    "010",
    "two\nlines",
    "é\u2028\x85",
    "*z",
    "{",
    "it's",
    "a,b",
    "x" * 130,
]


def invented(chance, depth=0):
    kind = chance.randrange(4 if depth < 2 else 2)
    if kind < 2:
        return chance.choice(TEXTS)
    parts = [invented(chance, depth + 1) for _ in range(chance.randrange(3))]
    return parts if kind == 2 else {f"k{index}": part for index, part in enumerate(parts)}


def disturb(chance, value):
    places = list(value) if isinstance(value, dict) else list(range(len(value)))
    place = chance.choice(places) if places else None
    if place is not None and not isinstance(value[place], str) and chance.random() < 0.75:
        disturb(chance, value[place])
    elif place is not None and chance.random() < 0.35:
        del value[place]
    elif place is not None and chance.random() < 0.5:
        value[place] = invented(chance)
    elif isinstance(value, dict):
        value[f"new{chance.randrange(9)}"] = invented(chance)
    else:
        value.insert(chance.randint(0, len(value)), invented(chance))


@pytest.mark.parametrize("start", [BLOCK, BLOCK.replace("\n", "\r\n"), JSON, "# only a comment", "---\n"])
def test_any_series_of_changes_reads_back_as_it_was_meant(start):
    chance = random.Random(4)
    for _ in range(60):
        text = start
        for _ in range(4):
            wanted = values_in(text)
            for _ in range(chance.randint(1, 4)):
                disturb(chance, wanted)
            before, text = text, rewritten(text, wanted)
            assert values_in(text) == wanted, before
