import subprocess
import sys


def test_layouts_and_sources_are_read_without_importing_duckdb():
    code = "import sys, onetruth.config.sources, onetruth.ingest.formats.layout; print('duckdb' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
