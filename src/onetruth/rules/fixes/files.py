"""The project's files while they are being mended. Nothing is written here."""

from pathlib import Path

from onetruth.config.generated import is_generated


class Files:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._found: dict[str, bytes | None] = {}
        self._wanted: dict[str, str] = {}

    def read(self, name: str) -> str | None:
        """Empty for a file that is not there, and None for one that is not ours to change or is not UTF-8."""
        path = self._root / name
        if not path.resolve().is_relative_to(self._root):
            return None
        if name not in self._found:
            self._found[name] = path.read_bytes() if path.is_file() else None
        if is_generated(name, self._found[name] or b""):
            return None
        try:
            return self._wanted.get(name) or (self._found[name] or b"").decode()
        except UnicodeDecodeError:
            return None

    def write(self, name: str, text: str) -> None:
        self._wanted[name] = text

    def changes(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        return {name: (self._found[name], text.encode()) for name, text in self._wanted.items()}
