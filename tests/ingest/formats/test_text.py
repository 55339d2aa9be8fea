import pytest
from ingest.formats.deliveries import land, refusal

COLUMNS = {"id": "bigint", "name": "varchar"}


def table(*names):
    return "id,name\n" + "".join(f"{n},{name}\n" for n, name in enumerate(names))


def names(content, **read):
    return [name for _, name in land(content, COLUMNS, read=read).clean]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be"))]
)
def test_unicode_is_recognised_with_or_without_a_mark(encoding):
    assert names(table("Zoë", "森 🌱").encode(encoding)) == ["Zoë", "森 🌱"]


@pytest.mark.parametrize(
    "name",
    [
        "Crème brûlée à 5 €",
        "„Viel Spaß“ – Größe",
        "«\xa0café\xa0» où cœur",
        "São João, informações".replace(",", ""),
        "¿Señor Muñoz? 1º",
        "Bjørn Åkesson på Ærø",
        "Jyväskylä pää",
        "O’Neil £5 20°C 3m² ½ ©Acme™",
        "così è perché você",
        "o comitê vê o bebê no ateliê",
    ],
)
def test_western_text_is_read_as_windows_1252(name):
    landed = land(table(name).encode("cp1252"), COLUMNS)
    assert landed.clean == [("0", name)]
    assert "Windows-1252" in landed.made.notes[0]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Иван Петров", "cp1251"),
        ("Αθήνα", "cp1253"),
        ("Łódź Wałęsa", "cp1250"),
        ("proszę się", "cp1250"),
        ("Dvořák Němec", "cp1250"),
        ("Yılmaz Doğan", "cp1254"),
        ("東京都 山田", "shift_jis"),
        ("北京 王伟", "gbk"),
        ("서울 김민수", "euc_kr"),
        ("Café Müller", "mac_roman"),
        ("Café Müller", "cp850"),
    ],
)
def test_another_code_page_is_refused_until_it_is_named(name, encoding):
    content = table(name).encode(encoding)
    assert "read.encoding" in refusal(content, COLUMNS)
    assert names(content, encoding=encoding) == [name]


@pytest.mark.parametrize(
    ("name", "named"),
    [("Ян", "cp1251"), ("Zoë", "cp1252"), ("Wałęsa", "cp1252"), ("ok 🌱", "cp1252"), ("山田", "shift_jis")],
)
def test_a_named_code_page_does_not_garble_a_file_that_is_utf8(name, named):
    assert names(table(name).encode(), encoding=named) == [name]
    assert names(table(name).encode("utf-8-sig"), encoding=named) == [name]


def test_a_stray_byte_does_not_turn_a_utf8_file_into_the_named_code_page():
    landed = land(table(*["Zoë"] * 30).encode() + b"30,Caf\xe9\n", COLUMNS, read={"encoding": "cp1252"})
    assert ({name for _, name in landed.rows}, list(landed.reasons)) == ({"Zoë"}, [32])


@pytest.mark.parametrize(("name", "named"), [("PÓŁ", "cp1250"), ("Ні", "cp1251"), ("茅", "gb18030")])
def test_a_named_code_page_holds_where_its_bytes_are_utf8_by_chance(name, named):
    content = table(*[name] * 9).encode(named)
    assert name not in content.decode()
    assert names(content, encoding=named) == [name] * 9


def test_a_stray_byte_rejects_its_row_and_does_not_change_the_others():
    landed = land(table("Zoë", "Åsa").encode() + b"2,Caf\xe9\n", COLUMNS)
    assert landed.rows == [("0", "Zoë"), ("1", "Åsa")]
    assert (landed.dead[0]["raw"], "not UTF-8" in landed.reasons[4]) == ("2,Caf\\xe9", True)


def test_a_file_that_mixes_encodings_is_refused():
    assert "mixes encodings" in refusal(table("Zoë").encode() + "1,Café crème\n".encode("cp1252"), COLUMNS)


def test_utf16_cut_within_a_character_is_refused():
    assert "cut short" in refusal(table("Zoë").encode("utf-16")[:-1], COLUMNS)
