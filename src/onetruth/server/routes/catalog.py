"""The routes that answer from the Catalog."""

from typing import Annotated

from fastapi import FastAPI, Query, Request, Response

from onetruth.catalog.find import find
from onetruth.catalog.lookup import Lookup
from onetruth.catalog.model import FORMAT, Catalog
from onetruth.config.units import in_bytes
from onetruth.errors import UsageError
from onetruth.project.received import with_received
from onetruth.server.browsing import Browser, Listing, ShownAsset
from onetruth.server.desk import Caller, Desk
from onetruth.server.gate import API, Calling, response_of
from onetruth.server.replies import JSON, Declined, reply_of
from onetruth.server.routes.shapes import UNCHANGED
from onetruth.values import Value

Words = Annotated[str | None, Query(max_length=200, description="Only those with these words, best first.")]


def add_routes(app: FastAPI, desk: Desk) -> None:
    def browser(caller: Caller) -> Browser:
        policy = caller.moment.policy
        return Browser(policy, with_received(desk.project.root, policy.catalog), caller.reader, caller.moment.release)

    @app.get(f"{API}/catalog", response_model=Listing, responses=UNCHANGED)
    def catalog(caller: Calling, request: Request, words: Words = None) -> Response:
        """List the assets that the caller may read."""
        seen = browser(caller)
        return _sent(seen.listing(sorted(seen.assets) if words is None else _fitting(seen, words)), caller, request)

    @app.get(f"{API}/catalog/{{asset}}", response_model=ShownAsset, responses=UNCHANGED)
    def describe(asset: str, caller: Calling, request: Request) -> Response:
        """Describe an asset: its owner, columns, tags, masks and neighbours."""
        seen = browser(caller)
        try:
            name = Lookup.of(Catalog(format=FORMAT, assets=seen.assets)).asset(asset)
        except UsageError as error:
            raise Declined(404, str(error).removesuffix(" Search with: onetruth find WORDS")) from None
        return _sent(seen.asset(name), caller, request)


def _fitting(seen: Browser, words: str) -> list[str]:
    """An asset also fits by one of its columns."""
    holders = {f"{name}.{column.name}": name for name, asset in seen.assets.items() for column in asset.columns}
    hits = find(Catalog(format=FORMAT, assets=seen.assets), words, len(holders) + len(seen.assets) + 1).hits
    return list(dict.fromkeys(hit.name if hit.kind == "asset" else holders[hit.name] for hit in hits))


def _sent(value: Value, caller: Caller, request: Request) -> Response:
    most = in_bytes(caller.moment.settings.server.max_answer)
    return response_of(reply_of([value.model_dump_json()], JSON, most), request)
