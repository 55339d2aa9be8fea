"""What a caller can ask of the Catalog, whether it is a release's or an attached project's."""

from functools import partial

from pydantic import BaseModel

from onetruth.catalog.graph import lineage
from onetruth.catalog.impact import impact
from onetruth.catalog.policy.roles import reader_named
from onetruth.catalog.trace import trace
from onetruth.errors import UsageError
from onetruth.project.received import with_received
from onetruth.project.written import with_written
from onetruth.server.browsing import Browser
from onetruth.server.questions import Question
from onetruth.server.replies import Declined
from onetruth.server.served import Served
from onetruth.state.serving import received_jobs
from onetruth.values import digest


class _Browsing(Question):
    def answer(self, project: Served, user: str) -> BaseModel:
        policy, release = project.whole_policy()

        def browser() -> Browser:
            joined = with_received(project.root, policy.catalog)
            return Browser(policy, joined, reader_named(policy.decisions, user), release)

        jobs = digest(sorted(received_jobs(project.lake.state).all().items()))
        seen = project.door.kept(("browser", policy, release, user, jobs), browser)
        try:
            return self.look(seen.described(partial(with_written, project.root)))
        except UsageError as error:
            raise Declined(404, str(error).removesuffix(" Search with: onetruth find WORDS")) from None

    def look(self, seen: Browser) -> BaseModel:
        raise NotImplementedError


class ListingQuestion(_Browsing):
    words: str | None

    def look(self, seen: Browser) -> BaseModel:
        return seen.listing(self.words)


class AssetQuestion(_Browsing):
    asset: str

    def look(self, seen: Browser) -> BaseModel:
        return seen.asset(self.asset)


class LineageQuestion(_Browsing):
    subject: str | None

    def look(self, seen: Browser) -> BaseModel:
        return lineage(seen.catalog, self.subject)


class TraceQuestion(_Browsing):
    column: str

    def look(self, seen: Browser) -> BaseModel:
        return trace(seen.catalog, self.column)


class ImpactQuestion(_Browsing):
    subject: str

    def look(self, seen: Browser) -> BaseModel:
        return impact(seen.catalog, self.subject)
