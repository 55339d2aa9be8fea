"""A worker's answer to one request for the site."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from onetruth.server.replies import JSON, Declined, declined
from onetruth.server.served import Served
from onetruth.server.site.links import Links
from onetruth.server.site.pages.listing import ACTIONS, PAGES
from onetruth.server.site.rendering import render
from onetruth.server.site.viewer import Viewer
from onetruth.server.site.visit import Done, Page, Visit

HTML = "text/html; charset=utf-8"
_TITLES = {400: "That did not work", 401: "Sign in", 403: "Not for your roles", 404: "Not found"}


@dataclass(frozen=True)
class Shown:
    body: str
    status: int = 200
    media_type: str = HTML


@dataclass(frozen=True)
class Viewing:
    user: str | None
    section: str
    subject: str
    given: Mapping[str, list[str]]
    is_post: bool
    frame: Mapping[str, str | None]

    def __call__(self, project: Served) -> Shown | Done:
        viewer, link = None, Links()
        try:
            viewer = Viewer(project, self.user)
            entry = (ACTIONS if self.is_post else PAGES)[self.section]
            found = entry.answer(Visit(viewer, link, self.subject, self.given))
            if isinstance(found, Done):
                return found
            if isinstance(found, BaseModel):
                return Shown(found.model_dump_json(), media_type=JSON)
            return Shown(render(found, link, viewer=viewer, section=entry.menu, **self.frame))
        except Exception as error:
            return problem(declined(error), viewer=viewer, was_post=self.is_post, **self.frame)


def problem(error: Declined, was_post: bool = False, **frame: object) -> Shown:
    title = "Nothing was changed" if was_post and error.status < 500 else _TITLES.get(error.status, "Not available")
    page = Page("problem", title, {"message": error.message, "was_post": was_post})
    return Shown(render(page, Links(), **frame), error.status)
