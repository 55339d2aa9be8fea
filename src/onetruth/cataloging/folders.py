"""Where compiled Catalogs are cached, also in a project that has no lake."""

from pathlib import Path


def own_folder(root: Path) -> Path:
    """`.onetruth/`, made so that git ignores it."""
    folder = root / ".onetruth"
    if not folder.exists():
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


def attached_cache(root: Path, artifacts: Path) -> Path | None:
    """None where it cannot be written, or would lie among the artifacts, which are only read."""
    inside = (root / ".onetruth").resolve().is_relative_to(artifacts.resolve())
    try:
        return None if inside or not (artifacts / "manifest.json").is_file() else own_folder(root) / "cache/attached"
    except OSError:
        return None
