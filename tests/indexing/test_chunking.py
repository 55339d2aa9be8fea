import random

from hypothesis import given
from hypothesis import strategies as st

from onetruth.config.search import Chunking
from onetruth.indexing.chunking import Paragraph, cut_section, tokens_in
from onetruth.indexing.mentions import Names

SIZES = Chunking(tokens=48, overlap=8, section_tokens=100_000)
WORDS = st.sampled_from(["ore", "concentrate.", "4,471", "銅鉱山。", "é", "x" * 700, "a\nb"])
PARAGRAPHS = st.lists(st.lists(WORDS, min_size=1, max_size=60).map(" ".join).map(Paragraph), min_size=1, max_size=8)


def prose(seed, words):
    chosen = random.Random(seed)
    return " ".join(f"w{chosen.randrange(999)}" + "." * (place % 6 == 5) for place in range(words))


@given(PARAGRAPHS)
def test_chunks_fit_lie_in_their_section_and_lose_nothing(paragraphs):
    cuts, (section,) = cut_section(paragraphs, SIZES)
    assert section == "\n\n".join(each.text for each in paragraphs)
    assert all(cut.text in section and tokens_in(cut.text) <= SIZES.tokens for cut in cuts)
    assert sum(len("".join(cut.text.split())) for cut in cuts) >= len("".join(section.split()))


def test_a_long_paragraph_is_cut_between_sentences_with_an_overlap():
    cuts, _ = cut_section([Paragraph(prose(1, 60))], SIZES)
    assert len(cuts) > 2
    for before, after in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        assert before.text.endswith(".")
        assert " ".join(before.text.split()[-3:]) in after.text


def test_an_edit_changes_only_the_chunks_around_it():
    paragraphs = [Paragraph(prose(seed, 7)) for seed in range(200)]
    before = {cut.text for cut in cut_section(paragraphs, SIZES)[0]}
    for place in range(0, 200, 9):
        edited = [*paragraphs[:place], Paragraph(f"{paragraphs[place].text} And more words."), *paragraphs[place + 1 :]]
        new = {cut.text for cut in cut_section(edited, SIZES)[0]} - before
        assert 1 <= len(new) <= 2


def test_a_table_stays_whole_or_becomes_rows_under_their_header():
    header = "| mine | tonnes |\n| --- | --- |\n"
    small, large = (header + "\n".join(f"| m{n} | {n} |" for n in range(rows)) for rows in (2, 60))
    cuts, _ = cut_section([Paragraph("Before."), Paragraph(small, is_table=True), Paragraph("After.")], SIZES)
    assert [cut.text for cut in cuts] == ["Before.", small, "After."]
    cuts, (section,) = cut_section([Paragraph(large, is_table=True)], SIZES)
    assert section == large
    assert all(cut.text.startswith(header) for cut in cuts)
    assert header + "\n".join(cut.text.removeprefix(header) for cut in cuts) == large


def test_a_long_section_is_returned_in_parts_and_a_chunk_keeps_to_its_page():
    paragraphs = [Paragraph(prose(seed, 5), page=1 + seed // 3) for seed in range(40)]
    cuts, parts = cut_section(paragraphs, Chunking(tokens=48, overlap=0, section_tokens=120))
    assert len(parts) > 3
    assert all(tokens_in(part) <= 120 for part in parts)
    assert all(cut.text in parts[cut.passage] for cut in cuts)
    pages = {each.text: each.page for each in paragraphs}
    assert all(pages[text] == cut.page for cut in cuts for text in cut.text.split("\n\n"))


def test_the_longest_whole_name_is_the_one_mentioned():
    names = Names([("Türnhalde", "parent"), ("Türnhalde Mining", "child"), ("AB", "short"), ("Ore", "ore")])
    assert names.mentioned_in("TURNHALDE mining and AB, before") == ["child"]
    assert names.mentioned_in("Türnhalde's ore") == ["ore", "parent"]
