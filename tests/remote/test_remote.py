"""Sources in object storage and behind URLs."""

import logging
import ssl
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from monitor.servers import serving
from remote.servers import KEY, REGION, SECRET, Site, free_ports

from onetruth import ConfigError, UsageError
from onetruth.ingest.remote.buckets import Bucket
from onetruth.pipeline.context import Request, locked
from onetruth.pipeline.supplying import land as land_all

COLUMNS = {"id": "integer", "name": "varchar"}
SIGNATURE = "s1gn%2Fed%3D"


def land(project):
    """A run's first step alone: the paths that landed, and the errors."""
    with locked(project._lake(), Request(), lambda _: None, builds=False) as context:
        return [batch.path for batch in land_all(context)[0]], "".join(context.intake.source_errors.values())


def keys(s3):
    return {
        "endpoint": s3.meta.endpoint_url,
        "region": REGION,
        "access_key_env": "LAKE_KEY",
        "secret_key_env": "LAKE_SECRET",
    }


def put(s3, key, *rows):
    s3.put_object(Bucket="lake", Key=key, Body="".join(f"{row}\n" for row in ("id,name", *rows)).encode())


def holders_of(project, *secrets):
    files = (file for file in project.root.rglob("*") if file.is_file())
    return [file.name for file in files if any(secret.encode() in file.read_bytes() for secret in secrets)]


@pytest.fixture
def downloads(monkeypatch):
    made, get = [], Bucket._get

    async def counted(self, key, target):
        made.append(key)
        return await get(self, key, target)

    monkeypatch.setattr(Bucket, "_get", counted)
    return made


def test_objects_land_like_files_and_only_what_changed_is_downloaded(project, s3, downloads):
    put(s3, "crm/day 1+ü.csv", "1,Ada")
    put(s3, "crm/day 2.csv", "2,Bo")
    drafted = project.source_add("s3://lake/crm/day 2.csv", settings=keys(s3))
    assert drafted.source == "files.crm" and "s3://lake/crm/*" in drafted.yaml
    downloads.clear()
    project.publish()
    answer = project.sql("select name from silver.files__crm order by id")
    assert answer.rows == [["Ada"], ["Bo"]]
    assert {batch.file for batch in answer.receipt.batches} == {"s3://lake/crm/day 1+ü.csv", "s3://lake/crm/day 2.csv"}
    assert project.run().status == "unchanged" and len(downloads) == 2

    put(s3, "crm/day 2.csv", "2,Cy")
    s3.delete_object(Bucket="lake", Key="crm/day 1+ü.csv")
    project.publish()
    assert project.column("select name from silver.files__crm order by id") == ["Ada", "Cy"]
    assert downloads[2:] == ["crm/day 2.csv"]
    project.withdraw("s3://lake/crm/day 2.csv")
    assert project.publish().landed == []
    assert project.column("select name from bronze.files__crm order by id") == ["Ada", "Bo"]
    assert holders_of(project, KEY, SECRET) == []


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("tree/a.csv", ["a.csv"]),
        ("tree", ["a.csv", "a.csv.txt"]),
        ("tree/", ["a.csv", "a.csv.txt"]),
        ("tree/?.csv", ["a.csv"]),
        ("tree/*/*", ["x/b.csv"]),
        ("tree/**/*.csv", ["a.csv", "x/b.csv", "x/y/c.csv"]),
        ("tree/none*", []),
    ],
)
def test_patterns_mean_what_they_do_on_disk(project, s3, pattern, found):
    for key in ("a.csv", "a.csv.txt", "b.csv.part", "_SUCCESS", "x/b.csv", "x/y/c.csv", ".hidden/d.csv"):
        put(s3, f"tree/{key}", f"1,{key}")
    put(s3, "tree2/e.csv", "1,e")
    project.source("crm.people", COLUMNS, path=f"s3://lake/{pattern}", remote=keys(s3))
    assert sorted(land(project)[0]) == [f"s3://lake/tree/{name}" for name in found]


def test_a_bucket_that_cannot_be_read_removes_no_document_and_stops_no_other_source(project, s3, monkeypatch):
    for name in ("a", "b"):
        s3.put_object(Bucket="lake", Key=f"notes/{name}.md", Body=f"# {name}\n\nA note on {name}.\n".encode())

    def declare(path="s3://lake/notes/*", **remote):
        source = {"name": "team.notes", "kind": "documents", "path": path, "remote": keys(s3) | remote, "retries": 1}
        project.write("governance/a_notes.yml", {"sources": [source]})

    declare()
    assert len(land(project)[0]) == 2
    project.source("crm.people", COLUMNS)
    project.write("landing/people/1.csv", "id,name\n1,Ada\n")
    declare("s3://nowhere/notes/*")
    landed, error = land(project)
    assert landed == ["landing/people/1.csv"] and "NoSuchBucket" in error
    declare(endpoint=f"http://127.0.0.1:{free_ports(1)[0]}")
    assert "team.notes cannot be reached after 2 tries" in land(project)[1]
    declare(secret_key_env="UNSET_SECRET")
    assert "UNSET_SECRET, which is not set" in land(project)[1]
    declare(secret_key_env="WRONG")
    monkeypatch.setenv("WRONG", "another-secret")
    error = land(project)[1]
    assert "SignatureDoesNotMatch" in error and KEY not in error and "another-secret" not in error
    assert {batch.status for batch in project.batches("team.notes").batches} == {"current"}

    declare()
    s3.delete_object(Bucket="lake", Key="notes/a.md")
    land(project)
    assert [b.file for b in project.batches("team.notes").batches if b.status == "current"] == ["s3://lake/notes/b.md"]


def test_a_signed_url_is_drafted_and_read_and_its_signature_is_kept_nowhere(project, s3, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "fsspec")
    put(s3, "signed/people.csv", "1,Ada")
    url = s3.generate_presigned_url("get_object", {"Bucket": "lake", "Key": "signed/people.csv"})
    signature = url.rpartition("=")[2]
    added = project.call("source", "add", url, "--name", "crm.people")
    assert added.returncode == 0 and "CRM_PEOPLE_QUERY" in added.stdout, added.stderr
    monkeypatch.setenv("CRM_PEOPLE_QUERY", urlsplit(url).query)
    result, answer = (
        project.publish(),
        project.sql("select * exclude (_batch_id, _line, _loaded_at) from silver.crm__people"),
    )
    assert answer.rows == [[1, "Ada"]]
    monkeypatch.setenv("CRM_PEOPLE_QUERY", urlsplit(url).query + "0")
    error = land(project)[1]
    assert "403 Forbidden" in error
    said = added.stdout + added.stderr + result.model_dump_json() + repr(answer.receipt) + error + caplog.text
    assert signature not in said and KEY not in said and holders_of(project, signature, KEY) == []


@pytest.mark.parametrize(("validators", "second"), [(("ETag",), 304), (("Last-Modified",), 304), ((), 200)])
def test_an_unchanged_url_is_not_sent_again_if_its_server_can_tell(project, site, validators, second):
    site.body, site.validators = b"id,name\n1,Ada\n", validators
    project.source("crm.people", COLUMNS, path=f"{site.url}/sheet/pub?gid=0&output=csv", mode="replace")
    assert land(project) == ([f"{site.url}/sheet/pub"], "")
    assert land(project) == ([], "")
    assert site.requests == [("/sheet/pub?gid=0&output=csv", None, status) for status in (200, second)]
    site.body, site.time = b"id,name\n1,Eve\n", site.time + 5
    land(project)
    assert project.column("select name from bronze.crm__people") == ["Eve"]


def test_a_second_write_within_the_second_of_the_first_is_seen(project, site):
    site.body, site.validators, site.time = b"id,name\n1,Ada\n", ("Last-Modified",), time.time() + 60
    project.source("crm.people", COLUMNS, path=f"{site.url}/people.csv")
    land(project)
    site.body = b"id,name\n1,Eve\n"
    land(project)
    assert project.column("select name from bronze.crm__people") == ["Eve"]


def test_a_download_that_is_cut_off_never_lands(project, site, monkeypatch):
    monkeypatch.setenv("QUERY", f"?sig={SIGNATURE}")
    monkeypatch.setenv("LOGIN", "Bearer t0ken")
    remote = {"query_env": "QUERY", "authorization_env": "LOGIN"}
    project.source("crm.people", COLUMNS, path=f"{site.url}/people.csv?v=1", remote=remote, retries=2)
    site.body, site.statuses = b"id,name\n1,Adeline\n", [503, 202, "cut"]
    cut_off = f"crm.people cannot be reached after 3 tries: {site.url}/people.csv: the download was cut off."
    assert land(project) == ([], cut_off)
    assert site.requests[0] == (f"/people.csv?v=1&sig={SIGNATURE}", "Bearer t0ken", 503)
    site.statuses = [404]
    assert "answers 404 Not Found" in land(project)[1]
    site.statuses = ["cut", 302]
    land(project)
    assert project.column("select name from bronze.crm__people") == ["Adeline"]
    assert holders_of(project, SIGNATURE, "t0ken") == []


def test_a_file_whose_original_has_gone_is_fetched_to_be_read_under_new_options(project, site):
    site.body = b"id,name\n1,Ada\n2,Total\n"
    project.source("crm.people", COLUMNS, path=f"{site.url}/people.csv", read={"footer_rows": 0})
    land(project)
    for original in (project.root / ".onetruth/lake/originals").iterdir():
        original.unlink()
    project.source("crm.people", COLUMNS, path=f"{site.url}/people.csv", read={"footer_rows": 1})
    land(project)
    assert project.column("select name from bronze.crm__people") == ["Ada"]


def test_https_needs_a_certificate_that_is_trusted(project, tmp_path, monkeypatch):
    key, authority = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", authority], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(authority, key)
    with serving(Site(tls)) as site:
        site.body = b"id,name\n1,Ada\n"
        project.source("crm.people", COLUMNS, path=f"{site.url}/people.csv")
        assert "certificate is not trusted" in land(project)[1]
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        assert land(project) == ([f"{site.url}/people.csv"], "")


def test_a_harmless_query_is_drafted_into_the_path_and_a_url_can_be_tried(project, site):
    site.body = b"id,name\n1,Ada\n"
    drafted = project.source_add(f"{site.url}/d/pub?gid=0&output=csv", "crm.people")
    assert f"{site.url}/d/pub?gid=0&output=csv" in drafted.yaml and "query_env" not in drafted.yaml
    assert project.source_check("crm.people", f"{site.url}/other.csv").accepted == 1
    assert "hunter2" not in project.source_add(f"{site.url}/d/pub?x=hunter2", "crm.others").model_dump_json()
    with pytest.raises(UsageError, match="holds a login") as raised:
        project.source_add(site.url.replace("//", "//ada:hunter2@") + "/a.csv")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("path", "remote", "cause"),
    [
        ("https://ada:hunter2@files.invalid/a.csv", {}, "holds a login"),
        ("s3://ada:hunter2/x@lake/a.csv", {}, "holds a login"),
        ("https://files.invalid/a.csv?X-Amz-Signature=hunter2", {}, "query_env"),
        ("https://files.invalid/a.csv?api_key=hunter2", {}, "query_env"),
        ("https://files.invalid/a.csv", {"query_env": "sig=hunter2"}, "not its value"),
        ("https://files.invalid/a.csv", {"region": "eu"}, 'takes no "region"'),
        ("http://files.invalid/a.csv", {"authorization_env": "LOGIN"}, "in the clear"),
        ("s3://lake/a.csv", {"endpoint": "https://ada:hunter2@files.invalid"}, "hold no password"),
        ("s3://lake/a.csv", {"access_key_env": "KEY"}, "needs both"),
        ("s3://*/a.csv", {}, "plain bucket name"),
        ("ftp://ada:hunter2@files.invalid/a.csv", {}, "ftp:// cannot be read"),
        ("landing/a.csv", {"region": "eu"}, "remote applies only"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_line_and_without_its_secret(project, path, remote, cause):
    project.source("crm.people", COLUMNS, path=path, remote=remote)
    with pytest.raises(ConfigError, match=rf"crm.people.yml:\d+: .*{cause}") as raised:
        project.batches()
    assert "hunter2" not in str(raised.value)
