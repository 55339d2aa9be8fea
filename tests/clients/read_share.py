"""Prints all that the real Delta Sharing client finds behind a profile. It runs in the clients' environment."""

import json
import sys

import delta_sharing

profile = sys.argv[1]
client = delta_sharing.SharingClient(profile)
(share,) = client.list_shares()
(schema,) = client.list_schemas(share)
assert client.list_tables(schema) == client.list_all_tables()
found = {}
for table in client.list_all_tables():
    url = f"{profile}#{table.share}.{table.schema}.{table.name}"
    frame = delta_sharing.load_as_pandas(url)
    found[table.name] = {
        "rows": frame.to_dict("records"),
        "limited": len(delta_sharing.load_as_pandas(url, limit=1)),
        "version": delta_sharing.get_table_version(url),
        "fields": json.loads(delta_sharing.get_table_metadata(url).schema_string)["fields"],
    }
print(json.dumps(found, default=str))
