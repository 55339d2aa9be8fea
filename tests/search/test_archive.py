"""One module, so that its tests share one built archive also when modules run in parallel."""

import hashlib
import io
import json
import shutil

import docx
import pytest
from ingest.documents import authoring
from search.archive import CANTEEN, DOCUMENTS

from onetruth.erasure.reports import Change
from onetruth.errors import OnetruthError, StorageError, UsageError

ENDED = ("2999-01-01", "2020-01-01")


def by_words(archive, text, user):
    return [hit for hit in archive.search(text, user, 100).hits if "words" in hit.found_by]


@pytest.mark.parametrize(
    ("text", "document", "page", "section", "ways"),
    [
        ("QX-4471", "free/parts.md", None, "Parts > Valves", {"words", "meaning"}),
        ("when can I eat", "free/canteen.md", None, "Canteen > Hours", {"meaning"}),
        ("top rung", "free/safety.pdf", 2, "Safety > Ladders", {"words", "meaning"}),
        ("days by grade", "free/handbook.docx", 2, "Handbook > Leave > By grade", {"words", "meaning"}),
        ("say this slowly", "free/plan.pptx", 1, "Plan", {"words", "meaning"}),
        ("9120.5", "free/prices.xlsx", 1, "Prices", {"words", "meaning"}),
    ],
)
def test_a_hit_cites_its_document_version_page_and_section(archive, text, document, page, section, ways):
    result = archive.search(text, "val", 1)
    (hit,) = result.hits
    assert (hit.document, hit.page, hit.section, set(hit.found_by)) == (document, page, section, ways)
    assert hit.version == hashlib.sha256((archive.root / document).read_bytes()).hexdigest()[:12]
    assert (result.mode, result.receipt.release, result.receipt.user) == ("hybrid", 1, "val")
    assert [batch.file for batch in result.receipt.batches] == [document]


def test_a_chunk_carries_its_labels_and_is_embedded_under_its_headings(archive):
    paid, bought = (archive.search(text, "sue", 1).hits[0] for text in ("forecast for mine 2", "zircon"))
    assert (paid.entitlements, paid.terms, paid.tier, paid.tags) == (("subscriber",), ("metal.CU",), 1, ())
    assert (bought.licenses, bought.tags, bought.tier) == (("survey",), ("licensed",), 2)
    assert paid.model == "Xenova/all-MiniLM-L6-v2"
    assert paid.run_id == archive.first.run_id
    passages = {row["passage"] for row in archive.indexed()}
    assert "Canteen > Payment\n\nThe till takes cards, and no cash." in passages


def test_originals_are_kept_and_elements_are_rows(archive):
    kept = {file.read_bytes() for file in (archive.root / ".onetruth/lake/originals").rglob("*") if file.is_file()}
    assert all((archive.root / name).read_bytes() in kept for name in DOCUMENTS)
    tables = "select page, section, text from {}.archive__free where kind = 'table' and document like '%docx'"
    table = ["Handbook > Leave > By grade", "| Grade | Days |\n| --- | --- |\n| A | 32 |"]
    assert archive.rows(tables.format("silver")) == [[2, *table]]
    assert archive.rows(tables.format("bronze")) == [["2", *table]]


def test_each_user_finds_what_they_may_read_and_no_more(archive):
    everyone = {name for name in DOCUMENTS if name.startswith("free/")}
    paying = {name for name in DOCUMENTS if name.startswith(("paid/", "bought/"))}
    people = {f"silver.reg__people/{name}@example.com" for name in ("ada", "bo", "cy")}
    assert set(archive.found("anything", "sue", 1000)) == everyone | paying | people
    assert set(archive.found("anything", "val", 1000)) == everyone | {"silver.reg__people/***"}
    assert "Molybdenum" not in str(archive.indexed())
    nothing = archive.search("copper", "nobody")
    assert (nothing.hits, nothing.receipt.assets, nothing.receipt.warnings) == ([], [], [])


def test_the_filter_runs_before_the_ranking(archive):
    assert all(name.startswith("paid/") for name in archive.found("copper output forecast", "sue", 4))
    assert archive.found("copper output forecast", "val", 1) == ["free/copper.html"]
    assert "paid" not in archive.everything("val")


def test_a_masked_value_is_neither_shown_nor_findable(archive):
    assert by_words(archive, "9003", "sue")[0].text == "Works as a cooper, and wears the badge ZK-9003."
    assert by_words(archive, "ZK-9003 cy", "val") == by_words(archive, "zircon", "val") == []
    result = archive.search("cooper", "val", 1)
    assert (result.hits[0].title, result.hits[0].text) == ("***", "Works as a cooper, and wears the badge ***.")
    assert {"silver.reg__people.badge", "silver.reg__people.email"} <= set(result.receipt.masked)
    assert not any(word in archive.everything("val") for word in ("ZK-", "cy@", "glacier"))


def test_a_row_policy_holds_by_a_column_that_is_not_indexed(archive):
    seen = archive.everything("val")
    assert ("glassblower" in seen, "cooper" in seen, "beekeeper" in seen) == (True, True, False)
    assert archive.search("beekeeper", "val").receipt.row_policies == ["own_region"]


POLICY = "  - {name: by_file, assets: [silver.archive__free], column: document, attribute: file}\nquestions:"
CHANGES = {
    "an entitlement is revoked": ("    entitlements: [subscriber]\n", "", "sue", "forecast"),
    "a source is put behind one": ("free/*, owner", "free/*, entitlements: [staff], owner", "sue", "Lunch"),
    "a grant is revoked": ("silver.archive__*, ", "", "val", "Lunch"),
    "a source falls to Tier 3": ("free/*, owner: research, tier: 1", "free/*, owner: research, tier: 3", None, "Lunch"),
    "a certificate is withdrawn": ("certified: true", "certified: false", None, "glacier"),
    "a licence ends": (*ENDED, "sue", "glacier"),
    "a licence ends for the operator too": (*ENDED, None, "glacier"),
    "a column is tagged": ("job, type: varchar", "job, type: varchar, sensitivity: [pii_indirect]", "sue", "cooper"),
    "a user changes region": ("region: [EU]", "region: [US]", "val", "cooper"),
    "a user loses their region": (", attributes: {region: [EU]}", "", "val", "Works as"),
    "documents get a row policy": ("questions:", POLICY, "sue", "Lunch"),
    "records are no longer indexed": ("  - {name: silver.reg__people, title", "  [] # ", None, "cooper"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_todays_decisions_hold_with_no_run(own_archive, change):
    old, new, user, word = CHANGES[change]
    assert word in own_archive.everything(user)
    own_archive.decide(old, new)
    assert word not in own_archive.everything(user)
    assert word not in own_archive.everything(user, release=1)


def test_a_company_leads_to_its_subsidiaries_and_their_assets(archive):
    result = archive.search("What went wrong at Acme Holdings?", "sue", 2)
    assert result.related == ["Amberfield", "Deepwell Boring", "Northern Ores"]
    assert {hit.document for hit in result.hits if "graph" in hit.found_by} == {"free/shaft.txt", "free/pit.txt"}
    assert "silver.node__company" in result.receipt.assets
    assert archive.search("Deepwell Boring", "sue").related == ["Amberfield"]


def test_the_start_of_a_name_will_do_if_it_is_one_companys_and_has_capitals(archive):
    related = [archive.search(f"news of {name}?", "sue", 1).related for name in ("Blue Sky", "blue sky", "Red Rock")]
    assert related == [["Cloudtop", "Red Rock East"], [], []]


def test_the_graph_leads_nowhere_that_its_user_could_not_go(own_archive):
    assert own_archive.search("Acme Holdings", "val").related == []
    own_archive.decide("{name: operator, type: bigint}", "{name: operator, type: bigint, sensitivity: [pii_indirect]}")
    assert own_archive.search("Acme Holdings", "sue").related == ["Deepwell Boring", "Northern Ores"]
    own_archive.decide(
        "reg.companies, attributes: [{name: name}]",
        "reg.companies, attributes: [{name: name, sensitivity: [pii_indirect]}]",
    )
    result = own_archive.search("Acme Holdings", "sue")
    assert result.related == []
    assert not any("graph" in hit.found_by for hit in result.hits)


def test_a_search_is_logged_without_its_text(own_archive):
    own_archive.search("Acme Holdings xylophone", "sue")
    log = str(own_archive.rows("select * from governance.access_log where user_name = 'sue'")).lower()
    assert "silver.archive__paid.text" in log
    assert "xylophone" not in log
    assert "acme" not in log


def test_the_cross_encoder_keeps_to_what_the_user_may_see(archive):
    result = archive.search("copper output forecast", "val", 1000, rerank=True)
    assert (result.mode, result.hits[0].document) == ("reranked", "free/copper.html")
    assert sorted(hit.document for hit in result.hits) == sorted(archive.found("anything", "val", 1000))


def test_the_index_is_in_impact(archive):
    assert "search_index" in archive.impact("bronze.archive__free.text").exposures
    assert "search_index" in archive.impact("silver.reg__people.job").exposures
    assert "search_index" not in archive.impact("silver.archive__scratch.text").exposures


def test_eval_search_scores_each_way_of_searching(archive):
    scored = archive.eval_search(limit=1)
    assert [each.mode for each in scored.scores] == ["lexical", "dense", "hybrid", "reranked"]
    assert (scored.mode, scored.of("hybrid").ndcg, scored.of("hybrid").answered) == ("hybrid", 1, 0.5)
    assert scored.of("lexical").recall < 1
    assert [each.answered for each in scored.questions] == [True, False, None]


def test_eval_search_goes_through_the_graph_as_search_does(own_archive):
    asked = "  - {name: group, text: Acme Holdings, documents: [free/pit.txt, free/shaft.txt, free/gone.md]}\n"
    own_archive.decide("questions:\n", f"questions:\n{asked}")
    scored = own_archive.eval_search(limit=2, rerank=False)
    assert scored.questions[0].missed == ("free/gone.md",)
    assert scored.warnings == ["group: 1 document not in the index: free/gone.md"]


def test_the_commands_print_hits_and_scores(archive):
    printed = archive.call("search", "top rung", "--as", "val", "--limit", "1").stdout
    assert all(words in printed for words in ("1. free/safety.pdf  page 2", "Safety > Ladders", "Receipt: release 1"))
    scored = json.loads(archive.call("eval", "search", "--no-rerank", "--json").stdout)
    assert (scored["mode"], len(scored["questions"])) == ("hybrid", 3)


@pytest.mark.parametrize(("text", "limit"), [(" ", 1), ("x" * 10_001, 1), ("x", 0), ("x", 1001)], ids=range(4))
def test_a_wrong_call_is_named(archive, text, limit):
    with pytest.raises(UsageError, match=r"limit must be|some words"):
        archive.search(text, limit=limit)


@pytest.mark.parametrize("text", ["' or 1=1 --", '"copper', "\0\ud800", "{{ x }} \\", "銅", "the", "copper " * 1400])
def test_any_text_is_only_text(archive, text):
    assert len(archive.found(text, "sue", 3)) == 3


def test_an_unknown_user_finds_nothing(archive):
    with pytest.raises(OnetruthError, match="No user is named"):
        archive.search("copper", "suse")


def test_versions_deletions_and_bad_files_in_one_run(own_archive):
    archive, first = own_archive, own_archive.indexes()
    archive.write("free/canteen.md", CANTEEN.replace("until two", "until three"))
    (archive.root / "free/parts.md").unlink()
    (archive.root / "free/pit.txt").rename(archive.root / "paid/pit.txt")
    bad = {
        "free/safety.pdf": (DOCUMENTS["free/safety.pdf"][:400], "damaged"),
        "free/locked.pdf": (authoring.locked_pdf(), "encrypted"),
        "free/scan.pdf": (authoring.pdf([], picture=True), "scanned"),
        "free/empty.docx": (b"", "empty"),
    }
    for name, (content, _) in bad.items():
        archive.write(name, content)
    archive.model("headings", "select distinct section from {{ source('archive', 'free') }} where title = 'Canteen'")

    assert archive.publish().embedded == 1
    letters = dict(archive.rows("select raw, reason from governance.dead_letters"))
    assert letters.keys() == bad.keys()
    assert all(cause in letters[name] for name, (_, cause) in bad.items())
    assert archive.column("from gold.headings order by 1") == ["Canteen", "Canteen > Hours", "Canteen > Payment"]
    (newest,) = set(archive.indexes()) - set(first)
    held = str(archive.indexed(newest))
    assert ("until three" in held, "until two" in held, "QX-4471" in held, "rung" in held) == (True, *[False] * 3)
    assert ("crusher" in archive.everything("sue"), "crusher" in archive.everything("val")) == (True, False)
    assert "until two" in archive.everything(release=1)
    assert archive.run().status == "unchanged"

    archive.gc(days=0, releases=1)
    assert archive.indexes() == [newest]
    assert archive.found("lunch", limit=1) == ["free/canteen.md"]


def test_an_ended_licence_leaves_the_index_and_can_be_purged(own_archive):
    archive, first = own_archive, own_archive.indexes()
    archive.decide(*ENDED)
    assert "silver.archive__bought is not searchable, since its licence has ended." in archive.publish().warnings
    assert "glacier" not in str(archive.indexed(*set(archive.indexes()) - set(first)))
    assert archive.erase(license="survey", yes=True).verified
    assert "glacier" not in str(archive.indexed())
    assert not [file for file in lake_files(archive) if b"glacier" in file.read_bytes()]
    assert archive.found("QX-4471", limit=1) == ["free/parts.md"]


def lake_files(archive):
    return [file for file in (archive.root / ".onetruth").rglob("*") if file.is_file()]


def split_across_runs():
    paragraph = (document := docx.Document()).add_paragraph("The kiln is looked after by ada@exa")
    paragraph.add_run("mple.com").bold = True
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_erasure_covers_originals_elements_vectors_and_index_files(own_archive):
    archive = own_archive
    archive.write("free/kiln.docx", split_across_runs())
    archive.write(
        "free/memo.pdf", authoring.pdf(["The furnace is relined in May.", "Ask ADA@example.com for the key."])
    )
    archive.write("free/ada@example.com.md", "# Appraisal\n\nA steady hand with the blowpipe.\n")
    archive.publish()
    theirs = [row for row in archive.indexed() if "ada@" in f"{row['document']} {row['passage']}".lower()]
    vectors = {tuple(row["vector"]) for row in theirs if "ada@" in row["passage"].lower()}
    assert len(vectors) == 4

    erasure = archive.erase("person", "email=ada@example.com", yes=True)
    assert erasure.verified
    assert "search_index" in {change.table for change in erasure.tables}
    left = archive.indexed()
    assert "ada@" not in str(left).lower()
    assert "glassblower" not in str(left)
    assert vectors.isdisjoint(tuple(row["vector"]) for row in left)
    assert not [file for file in lake_files(archive) if b"ada@exa" in file.read_bytes().lower()]
    originals = {file.read_bytes() for file in lake_files(archive) if "originals" in file.parts}
    assert originals.isdisjoint((archive.root / "free" / name).read_bytes() for name in ("kiln.docx", "memo.pdf"))
    assert CANTEEN.encode() in originals
    assert "ada@" not in str(archive.rows("from bronze.archive__free")).lower()
    assert archive.search("roof", "val", 1).hits[0].text == "The roof leaks over the archive."
    with pytest.raises(OnetruthError, match="eras"):
        archive.search("gutters", release=1)

    archive.write("free/later.md", "# Later\n\nThe annealer is mended.\n\nThanks go to ada@example.com.\n")
    archive.publish()
    assert "ada@" not in str(archive.indexed()).lower()
    assert archive.found("annealer", limit=1) == ["free/later.md"]


def test_the_proof_fails_on_an_index_that_an_erasure_did_not_reach(own_archive, monkeypatch):
    def untouched(job, contents, *others):
        return contents, Change(table="search_index", environment="prod")

    monkeypatch.setattr("onetruth.erasure.stores.published.with_clean_index", untouched)
    assert not own_archive.erase("person", "email=ada@example.com", yes=True).verified


def test_a_damaged_index_says_so_and_is_built_again(own_archive):
    (index,) = own_archive.indexes()
    shutil.rmtree(index / "chunks.lance" / "data")
    with pytest.raises(StorageError, match="run --force"):
        own_archive.search("copper")
    own_archive.publish(force=True)
    assert own_archive.found("QX-4471", limit=1) == ["free/parts.md"]
