"""Loads change proposals with DataHub's own classes, and writes them again as its file sink would."""

import json
import sys
from pathlib import Path

from datahub.emitter.mcp import MetadataChangeProposalWrapper
from datahub.metadata.urns import Urn


def urns(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from urns(inner)
    elif isinstance(value, str) and value.startswith("urn:li:"):
        yield value


loaded = []
for given in json.loads(Path(sys.argv[1]).read_text()):
    proposal = MetadataChangeProposalWrapper.from_obj(json.loads(json.dumps(given)))
    # An aspect that DataHub does not know comes back unwrapped.
    assert isinstance(proposal, MetadataChangeProposalWrapper) and proposal.validate(), given
    assert all(Urn.from_string(urn).urn() == urn for urn in urns(given)), given
    loaded.append(proposal.to_obj(simplified_structure=True))
print(json.dumps(loaded))
