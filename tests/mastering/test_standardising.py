import pytest
from mastered import Bench

from onetruth.mastering.standardising.kinds import Standardiser


def standardiser(**settings):
    return Standardiser(Bench({"name": "organization"}, **settings).master)


standard = standardiser()
KINDS = "organization person_name address place postcode phone email date identifier title text number"


@pytest.mark.parametrize(
    ("kind", "expected", "spellings"),
    [
        ("organization", "brannoch holdings", ["The Brannoch Hldgs., Ltd.", "BRANNOCH HOLDINGS LIMITED"]),
        ("organization", "muller sohne", ["Müller & Söhne GmbH & Co. KG", "Muller and Sohne"]),
        ("organization", "ostrevant", ["N.V. Ostrevant", "Ostrevant N. V.", "Ostrevant S.A."]),
        ("organization", "ltd", ["Ltd."]),
        ("person_name", "ada quill", ["Quill, Dr. Ada", " ADA  QUILL ", "Ms Ada Quill"]),
        ("person_name", "bo omarsh jr", ["Bo O'Marsh, Jr.", "Bo O’Marsh Junior"]),
        ("address", "12 n 5 ave ste 3", ["12 North Fifth Avenue, Suite 3", "12 N. 5th Ave Ste 3"]),
        ("address", "haupt str 4", ["Hauptstraße 4", "Hauptstr. 4", "Haupt Strasse 4"]),
        ("place", "st etienne", ["Saint-Étienne", "St. Etienne"]),
        ("postcode", "2134", ["02134", "02134-1001", "2134.0"]),
        ("postcode", "ls14ap", ["LS1 4AP", "ls14ap"]),
        ("phone", "1134960123", ["+44 (0)113 496 0123", "0113 496 0123", "0044 113 4960123 ext. 12"]),
        ("phone", "2125550147", ["+1 212-555-0147", "1 (212) 555 0147", "212/555-0147", "2125550147.0"]),
        ("email", "ada@example.com", [" ADA@Example.com", "mailto:ada@example.com", "<ada@example.com>"]),
        ("identifier", "gb11112222", ["GB 1111-2222", "gb11112222"]),
        ("identifier", "4471", ["0004471", "4471.0"]),
        ("date", "19800325", ["1980-03-25", "1980-03-25 10:00:00", "25.3.1980", "3/25/1980", "25 March 1980"]),
        ("number", "1299.5", ["1,299.50", "$1299.5", "1299,5"]),
    ],
)
def test_spellings_come_to_one_form(kind, expected, spellings):
    assert {standard(kind, text)[0] for text in spellings} == {expected}


@pytest.mark.parametrize("kind", KINDS.split())
def test_blanks_and_placeholders_have_no_value(kind):
    assert {standard(kind, text) for text in ("", " \t", "-", "?", "N/A", "null", "Unknown", "TBD")} == {("", "")}


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("phone", "000-000-0000"),
        ("phone", "123 456 7890"),
        ("email", "noemail@example.com"),
        ("identifier", "999-99-9999"),
        ("identifier", "GB000000000"),
        ("date", "1900-01-01"),
        ("postcode", "00000"),
    ],
)
def test_what_is_typed_to_get_past_a_form_is_not_matched_on(kind, text):
    assert standard(kind, text)[0] == ""
    assert not standard.is_blank(kind, text)


@pytest.mark.parametrize(("kind", "text"), [("place", "NA"), ("person_name", "Null"), ("person_name", "Blank")])
def test_a_real_value_may_look_like_a_placeholder(kind, text):
    assert standard(kind, text)[0] == text.lower()


def test_a_project_adds_its_own_placeholders():
    assert standardiser(placeholders=["Walk-in customer"])("organization", "WALK IN CUSTOMER") == ("", "")


def test_the_table_of_legal_forms_can_be_edited():
    edited = standardiser(legal_forms={"spa": None, "ehf": ["einkahlutafélag"], "ltd": ["ltee"]})
    assert standard("organization", "Halvern Spa") == ("halvern", "spa")
    assert edited("organization", "Halvern Spa") == ("halvern spa", "")
    assert edited("organization", "Halvern Einkahlutafélag") == ("halvern", "ehf")
    assert edited("organization", "Halvern Ltée") == edited("organization", "Halvern Limited") == ("halvern", "ltd")
