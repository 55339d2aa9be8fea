"""schemathesis against every route in the OpenAPI document. `make fuzz` runs it for longer, with a new seed."""

import os
import subprocess

from serving import DIRECT, client_program, written

QUICK = ["--seed", "1", "--max-examples", "15", "--phases", "examples,fuzzing"]
LONG = ["--max-examples", "200", "--phases", "examples,coverage,fuzzing"]


def test_schemathesis_finds_no_server_error(server, tmp_path):
    command = [client_program("schemathesis"), "run", f"{server.url}/api/v1/openapi.json", "--url", server.url]
    command += ["--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"]
    command += ["--suppress-health-check", "all", "--request-timeout", "120"]
    command += LONG if os.environ.get("ONETRUTH_FUZZ") else QUICK
    # With the grant to post events, they reach the receiver and not only its refusal.
    role = {"name": "fuzzer", "inherits": ["engineer", "officer"]}
    user = {"roles": [role], "users": [{"name": "fay", "roles": ["fuzzer"]}]}
    with (
        written(server.project, "onetruth.yml", {"server": {"requests_per_second": 10_000}}),
        written(server.project, "governance/guest.yml", user),
    ):
        command += ["--header", f"Authorization: Bearer {server.token('fay')}"]
        done = subprocess.run(command, cwd=tmp_path, env=DIRECT, capture_output=True, text=True, check=False)
        assert server.api("fay", "lineage").status == 200
    print(done.stdout)
    assert done.returncode == 0, done.stderr
