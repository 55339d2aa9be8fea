"""The GitHub Actions workflow that checks and reviews each pull request."""

import json
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from string import Template
from urllib.parse import urlsplit


class _Text(Template):
    delimiter = "%"


_WORKFLOW = """\
name: %name

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
        working-directory: %folder
    env:
      BASE: origin/${{ github.base_ref }}
      DO_NOT_TRACK: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install onetruth
        env:
          # What pip installs: git+URL@COMMIT, or a wheel. The bare name would fetch a stranger's package.
          ONETRUTH_SOURCE: ${{ vars.ONETRUTH_SOURCE%source }}
        run: |
          if [[ "$ONETRUTH_SOURCE" != */* ]]; then
            echo "::error::Set the repository variable ONETRUTH_SOURCE to git+URL@COMMIT, or to the path of a wheel."
            exit 1
          fi
          python -m pip install -- "$ONETRUTH_SOURCE"
%prepare
      - name: Check
        id: check
        run: onetruth check --format github
      - name: Review
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        run: onetruth review --base "$BASE"%options | tee "$RUNNER_TEMP/review.md" "$GITHUB_STEP_SUMMARY"
      - name: Comment
        # A fork's token cannot write. Its review is in the job's summary.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [[ -s "$RUNNER_TEMP/review.md" ]]; then
            gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/review.md"
          fi
"""
_OWN = """\
      - name: Install dbt packages
        run: if [[ -f packages.yml || -f dependencies.yml ]]; then dbt deps; fi"""
_ATTACHED = """\
      # Install your warehouse's dbt adapter before this step, and give it a profile and credentials.
      - name: Write dbt's artifacts for the change and for its base
        env:
          ARTIFACTS: %artifacts
        run: |
          dbt deps
          dbt docs generate --target-path "$ARTIFACTS"
          git worktree add --detach "$RUNNER_TEMP/base" "$(git merge-base "$BASE" HEAD)"
          cd "$RUNNER_TEMP/base/$(git rev-parse --show-prefix)"
          dbt deps
          dbt docs generate --target-path "$RUNNER_TEMP/base-artifacts\""""


def workflow(folder: str, artifacts: str | None) -> str:
    """`folder` is the project's, from the root of its repository."""
    source = _installed_from()
    return _Text(_WORKFLOW).substitute(
        name=_quoted("onetruth" if folder == "." else f"onetruth {folder}"),
        folder=_quoted(folder),
        source=f" || '{source}'" if source else "",
        prepare=_Text(_ATTACHED).substitute(artifacts=_quoted(artifacts)) if artifacts else _OWN,
        options=' --base-artifacts "$RUNNER_TEMP/base-artifacts"' if artifacts else "",
    )


def needs_source() -> bool:
    return _installed_from() is None


def _quoted(text: str) -> str:
    return json.dumps(text.replace("${{", "${{ '${{' }}"), ensure_ascii=False)


def _installed_from() -> str | None:
    """The commit that pip installed onetruth from, as it records that, without any credentials."""
    with suppress(PackageNotFoundError, KeyError, ValueError):
        origin = json.loads(distribution("onetruth").read_text("direct_url.json") or "{}")
        url, version = urlsplit(origin["url"]), origin["vcs_info"]
        source = f"git+https://{url.netloc.rpartition('@')[2]}{url.path}@{version['commit_id']}"
        if url.scheme == "https" and version["vcs"] == "git" and re.fullmatch(r"[\w+:/.@~-]+", source):
            return source
    return None
