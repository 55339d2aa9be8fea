"""A static copy of the site: the pages that its home page leads to, for a viewer who has metadata only."""

import shutil
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from onetruth.errors import UsageError
from onetruth.server.served import Origin, Served
from onetruth.server.site.links import FileLinks, View
from onetruth.server.site.pages.listing import PAGES
from onetruth.server.site.rendering import STATIC, render
from onetruth.server.site.viewer import Viewer
from onetruth.server.site.visit import Page, Visit
from onetruth.values import Value

LISTING = ".onetruth-site"
"""Names the files of a copy, so that the next one removes those that it no longer has, and no others."""


class SiteCopy(Value):
    folder: Path
    release: int | None
    files: int


def copy_site(origin: Origin, folder: Path, progress: Callable[[str], None]) -> SiteCopy:
    listing = folder / LISTING
    if folder.exists() and not listing.is_file() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} holds other files. Name an empty or a new folder, or an earlier copy.")
    served = Served(origin)
    served.prepare()
    viewer, link = Viewer(served, None, is_copy=True), FileLinks()
    if not viewer.catalog.assets:
        raise UsageError("Nothing has been published yet. Start with `onetruth run`.")
    earlier = set(listing.read_text(encoding="utf-8").split()) if listing.is_file() else set()
    shutil.copytree(STATIC, folder / "static", dirs_exist_ok=True)
    link("")
    done: set[View] = set()
    while waiting := {view: file for view, file in link.files.items() if view not in done}:
        listing.write_text("\n".join(sorted({*earlier, *link.files.values()})), encoding="utf-8")
        for view, file in waiting.items():
            progress(f"Writing {len(done) + 1} of {len(link.files)}: {file}")
            (folder / file).write_text(_content(viewer, link, view), encoding="utf-8", errors="replace")
            done.add(view)
    for name in earlier - set(link.files.values()):
        (folder / Path(name).name).unlink(missing_ok=True)
    listing.write_text("\n".join(sorted(link.files.values())), encoding="utf-8")
    return SiteCopy(folder=folder, release=viewer.release, files=len(done))


def _content(viewer: Viewer, link: FileLinks, view: View) -> str:
    section, subject, given = view
    entry = PAGES[section]
    found = entry.answer(Visit(viewer, link, subject, {key: [value] for key, value in given}))
    if isinstance(found, BaseModel):
        return found.model_dump_json()
    assert isinstance(found, Page)
    return render(found, link, viewer=viewer, section=entry.menu)
