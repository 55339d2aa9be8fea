"""Puts the project's files, as a commit had them, in a folder of their own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml
from filelock import FileLock

from onetruth.cataloging.folders import own_folder
from onetruth.errors import UsageError
from onetruth.review.git import git, top_of

_PACKAGES = "dbt_packages"
_PACKAGE_FILES = ("packages.yml", "dependencies.yml")
_NEVER_SHARED = frozenset({".onetruth", "governance", "logs", "target", _PACKAGES})


@contextmanager
def exported(root: Path, commit: str) -> Iterator[Path]:
    """The folder is the same each time, so that dbt parses only what changed. It is empty if the project is new."""
    # Not in the cache, which a run may clear while these files are being built.
    top, home = top_of(root), own_folder(root) / "review"
    home.mkdir(exist_ok=True)
    copy = home / "files"
    with FileLock(home / "review.lock"):
        shutil.rmtree(copy, ignore_errors=True)
        try:
            tree = copy / root.relative_to(top)
            tree.mkdir(parents=True)
            _check_out(top, commit, root, copy)
            for package in _local_packages(root, tree):
                if package.is_relative_to(top):
                    _check_out(top, commit, package, copy)
            _share_ignored(root, tree)
            _share_packages(root, tree, top, copy)
            yield tree
        finally:
            shutil.rmtree(copy, ignore_errors=True)
            (home / "index").unlink(missing_ok=True)


def _check_out(top: Path, commit: str, folder: Path, copy: Path) -> None:
    own = {"GIT_INDEX_FILE": str(copy.with_name("index")), "GIT_LITERAL_PATHSPECS": "1"}
    read = git(top, "read-tree", "--no-sparse-checkout", commit, environment=own)
    files = git(top, "ls-files", "-z", "--", str(folder.relative_to(top)), environment=own)
    written = git(top, "checkout-index", "-fz", "--stdin", f"--prefix={copy}/", given=files or "", environment=own)
    if None in (read, files, written):
        raise UsageError(f"git cannot give the files of the commit {commit[:12]}. Fetch it in full, and try again.")


def _local_packages(root: Path, tree: Path) -> Iterator[Path]:
    for file in (tree / name for name in _PACKAGE_FILES if (tree / name).is_file()):
        try:
            packages = yaml.load(file.read_bytes(), yaml.BaseLoader)["packages"]
            yield from [(root / package["local"]).resolve() for package in packages if "local" in package]
        except (yaml.YAMLError, TypeError, KeyError):
            continue  # dbt reports what is wrong with it


def _share_ignored(root: Path, tree: Path) -> None:
    """Files that git never holds, such as a database that models attach, are the same on both sides."""
    listed = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or ""
    for name in map(Path, filter(None, listed.split("\0"))):
        link = tree / name
        if name.parts and name.parts[0] not in _NEVER_SHARED and link.parent.is_dir() and not link.exists():
            with suppress(OSError):
                link.symlink_to(root / name)


def _share_packages(root: Path, tree: Path, top: Path, copy: Path) -> None:
    """Where the commit asks for other packages, dbt installs them."""

    def asked(folder: Path) -> list[bytes]:
        return [(folder / name).read_bytes() for name in _PACKAGE_FILES if (folder / name).is_file()]

    if (tree / _PACKAGES).exists() or not (root / _PACKAGES).is_dir() or asked(root) != asked(tree):
        return
    (tree / _PACKAGES).mkdir()
    for package in (root / _PACKAGES).iterdir():
        real = package.resolve()
        then = copy / real.relative_to(top) if package.is_symlink() and real.is_relative_to(top) else real
        (tree / _PACKAGES / package.name).symlink_to(then if then.exists() else real)
