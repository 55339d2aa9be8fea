import errno
import json
from pathlib import Path

import pytest
from demo.running import onetruth

from onetruth.demo.folder import write_example
from onetruth.errors import UsageError


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["notes.txt", "dbt_project.yml", ".hidden"])
def test_a_folder_with_other_files_is_refused_and_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    refused = json.loads(onetruth("demo", tmp_path, "--json", code=2).stdout)
    assert "new or empty folder" in refused["error"]
    assert contents(tmp_path) == {Path(name): b"mine"}


def test_a_file_is_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(UsageError, match="is a file"):
        write_example(tmp_path / "file")


def test_edits_additions_and_deletions_outlive_a_second_write(tmp_path):
    assert write_example(tmp_path)
    (tmp_path / "models/marts/sales/customers.sql").write_text("select 1 as mine")
    (tmp_path / "models/mine.sql").write_text("select 2 as mine")
    (tmp_path / "landing/treasury/rates.tsv").unlink()
    edited = contents(tmp_path)
    assert not write_example(tmp_path)
    assert contents(tmp_path) == edited


def test_a_write_that_was_cut_short_is_finished_by_the_next(tmp_path, monkeypatch):
    write_example(tmp_path / "whole")
    write_bytes = Path.write_bytes

    def fill_the_disk(path, content):
        if "erp_eu" in path.parts:
            write_bytes(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", fill_the_disk)
        write_example(tmp_path / "cut")
    assert write_example(tmp_path / "cut")
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")
