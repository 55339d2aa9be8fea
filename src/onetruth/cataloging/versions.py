"""What tells one version of the project, or of the code that traces it, from another."""

import hashlib
import importlib.util
import subprocess
from pathlib import Path


def git_commit(root: Path) -> str | None:
    """None outside a repository, before its first commit, or without git."""
    command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=10, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """Changes whenever the file does: copying can keep a modification time, but not a change time."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def code_stamp(*packages: str) -> list[str]:
    """Part of cache keys, so that an upgrade never answers from what older code worked out. Imports nothing."""
    own = Path(__file__).parent.parent
    files = sorted(path for package in packages for path in (own / package).rglob("*.py"))
    if (sqlglot := importlib.util.find_spec("sqlglot")) and sqlglot.origin:
        files.append(Path(sqlglot.origin).with_name("_version.py"))
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in files if path.is_file()]
