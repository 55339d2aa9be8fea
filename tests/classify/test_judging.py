import json
import random

import pytest
from stdnum import luhn
from stdnum.br import cpf
from stdnum.nl import bsn

from onetruth.classify.documents import fields_of
from onetruth.classify.judging import Setting, judge

CHANCE = random.Random(1)


def digits(length, count=40, first=""):
    return [first + "".join(CHANCE.choices("0123456789", k=length - len(first))) for _ in range(count)]


def kind(name, sample=(), table="events", sql_type="VARCHAR", **neighbours):
    verdict = judge(name, sql_type, sample, Setting.of(table, {name: sample, **neighbours}))
    assert verdict is None or not any(value in str(verdict) for value in sample if len(value) > 3)
    return verdict and verdict.kind


@pytest.mark.parametrize(
    ("wanted", "sample"),
    [
        ("email", ["Ada.Quill@example.com"]),
        ("email", [*(f"Parcel {n} was late" for n in range(30)), "Write to bo@example.org, please"]),
        ("phone", ["+44 20 7946 0261", "+1 202 555 0143", "+49 30 901820"]),
        ("phone", ["(202) 555-0143", "202-555-0199", "020 7946 0261"]),
        ("card", [number + luhn.calc_check_digit(number) for number in digits(15, first="4")]),
        ("iban", ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"]),
        ("national_id", [f"536-{n}-4399" for n in range(10, 30)]),
        ("national_id", list(filter(bsn.is_valid, digits(9, 300)))),
        ("national_id", list(filter(cpf.is_valid, digits(11, 2000)))),
        ("ip_address", ["109.249.185.68", "151.101.1.140", "2a00:1450:4009:81f::200e"]),
        ("address", ["12 Mill Lane", "4 High Street", "Hauptstraße 7", "9 rue Lepic", "77 Fifth Ave"]),
        *((None, digits(length)) for length in range(7, 20)),
        (None, digits(16, first="4")),
        (None, [str(4_000_000_000_000_000 + n) for n in range(200)]),
        (None, [str(1_700_000_000 + 977 * n) for n in range(200)]),
        (None, [digit * 10 for digit in "123456789"]),
        (None, ["1.2.0.14", "2.10.3.1", "12.0.1.4022", "4.1.1.7"]),
        (None, ["logo@2x.png", "react@18.2.0", "git@example.com:acme/x.git", "noreply@example.com"]),
        (None, ["+12.5", "+1200.75", "+4420794602.61"]),
        (None, ["2026-01-02", "2025-12-31", "1980-03-04"]),
    ],
)
def test_values_speak_for_a_column_whose_name_does_not(wanted, sample):
    assert kind("c7", sample) == wanted


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("email", "email contactEmail E-Mail email_address email_2"),
        ("phone", "phone mobile_no PhoneNumber Telefon"),
        ("person_name", "firstName SURNAME customer_name Prénom billing_address_name"),
        ("birth_date", "dob date_of_birth DateOfBirth born Geburtsdatum"),
        ("address", "street address_line_1 shipping_address"),
        ("postcode", "zip postal_code"),
        ("national_id", "ssn passport_number"),
        ("ip_address", "ip client_ip ip_address"),
        (None, "e_mobile category_ip"),
        (None, "name product_name file_name email_status email_id is_email has_phone num_emails phone_type address_id"),
        (
            None,
            "mac_address gift_card_number membership tip store_phone warehouse_zip number_of_emails orders_by_phone",
        ),
    ],
)
def test_names(wanted, names):
    assert {name: kind(name) for name in names.split()} == dict.fromkeys(names.split(), wanted)


def test_values_and_types_can_refute_a_name():
    assert kind("email", ["true", "false"]) is None
    assert kind("mobile", sql_type="BOOLEAN") is None
    assert kind("last_email", ["2026-01-02 10:00:00"]) is None
    assert kind("customer_name", ["Acme Ltd", "Borg GmbH"]) is None


def test_the_table_says_whose_a_phone_or_a_name_is():
    phones = ["+44 20 7946 0261", "+44 20 7946 0262", "+44 20 7946 0263"]
    assert kind("phone", phones, "shop__orders") == "phone"
    assert kind("phone", phones, "crm__companies") is None
    assert kind("phone", phones, "accounts", legal_name=["Acme Ltd", "Borg S.A."]) is None
    assert kind("owner_phone", phones, "crm__companies") == "phone"
    assert kind("name", ["Ada Quill"], "shop__customers") == "person_name"
    assert kind("name", ["Loyal"], "customer_tags") is None


def test_json_is_judged_by_key_and_no_value_becomes_a_key():
    people = {"Ada Quill": "ada@example.com", "Bo Marsh": "bo@example.com"}
    records = [{"id": 1, "by_name": {name: {"to": [to]}}, "by_mail": {to: 1}} for name, to in people.items()]
    fields = {keys: values for keys, values in fields_of([*map(json.dumps, records), "{cut"]).items() if values}
    assert fields == {
        (): ["{cut"],
        ("id",): ["1", "1"],
        ("by_name",): list(people),
        ("by_name", "*", "to"): list(people.values()),
        ("by_mail",): list(people.values()),
        ("by_mail", "*"): ["1", "1"],
    }
