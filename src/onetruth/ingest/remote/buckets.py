"""The objects of an S3 bucket that fit a pattern. One listing tells which have changed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from botocore import exceptions
from fsspec.asyn import sync
from fsspec.utils import glob_translate
from s3fs import S3FileSystem

from onetruth.config.remote import Remote
from onetruth.ingest.arrivals import is_delivery
from onetruth.ingest.live.reaching import Reach
from onetruth.ingest.remote.objects import Transient, Version

_ADVICE = {
    "NoSuchBucket": "Check the bucket's name, and remote.endpoint.",
    "PermanentRedirect": "Set remote.region.",
    "InvalidObjectState": "Restore it from the archive, or leave it out of the pattern.",
}
_BLOCK = 1 << 20


class _Changed(Exception):
    pass


class Bucket:
    def __init__(self, url: str, remote: Remote, reach: Reach) -> None:
        self._reach, self._url = reach, url
        self._bucket, _, self._pattern = url.removeprefix("s3://").partition("/")
        named = {"key": remote.access_key_env, "secret": remote.secret_key_env, "token": remote.session_token_env}
        self._files = S3FileSystem(
            anon=remote.anonymous,
            endpoint_url=remote.endpoint,
            client_kwargs={"region_name": remote.region} if remote.region else {},
            config_kwargs={"retries": {"total_max_attempts": 1}, "connect_timeout": 10, "read_timeout": 60},
            skip_instance_cache=True,
            **{option: reach.secret(variable).strip() for option, variable in named.items() if variable},
        )
        self._files.retries = 1  # the source's own count instead

    def listing(self) -> Iterator[tuple[str, Version | None]]:
        # fsspec's own glob takes a bucket that it cannot find for an empty one, which would remove every document.
        pattern, fixed = self._pattern, re.split(r"[*?[]", self._pattern)[0]
        folder = f"{pattern.rstrip('/')}/".lstrip("/")
        if fixed == pattern:
            found = (
                [] if pattern == folder else [each for each in self._under(pattern, False) if each["Key"] == pattern]
            )
            found, fixed = found or list(self._under(folder, False)), pattern if found else folder
        else:
            fits, rest = re.compile(glob_translate(pattern)).match, pattern[len(fixed) :]
            listed = self._under(fixed, "/" in rest or "**" in rest)
            found = [each for each in listed if fits(each["Key"]) or each["Key"] == pattern]
        for each in found:
            *folders, name = each["Key"][fixed.rfind("/") + 1 :].split("/")
            if name and is_delivery(name) and not any(part.startswith(".") for part in folders):
                yield f"s3://{self._bucket}/{each['Key']}", _version(each)

    def download(self, path: str, target: Path, unless: str | None) -> Version | None:
        try:
            with self._worded(path):
                version: Version = sync(self._files.loop, self._get, path.split("/", 3)[3], target)
                return version
        except _Changed:
            return None

    def close(self) -> None:
        if self._files._s3creator:
            sync(self._files.loop, self._files._s3creator.__aexit__, None, None, None)

    async def _get(self, key: str, target: Path) -> Version:
        """In one request, since ranges could come from two versions of the object."""
        answer = await self._files._call_s3("get_object", Bucket=self._bucket, Key=key)
        try:
            with target.open("wb") as file:
                while block := await answer["Body"].read(_BLOCK):
                    file.write(block)
        finally:
            answer["Body"].close()
        return _version(answer)

    def _under(self, prefix: str, deep: bool) -> Iterator[dict[str, Any]]:
        request = {"Bucket": self._bucket, "Prefix": prefix} | ({} if deep else {"Delimiter": "/"})
        while True:
            with self._worded(self._url):
                page = self._files.call_s3("list_objects_v2", **request)
            yield from page.get("Contents", ())
            if not page.get("IsTruncated"):
                return
            request["ContinuationToken"] = page["NextContinuationToken"]

    @contextmanager
    def _worded(self, path: str) -> Iterator[None]:
        """A server's message may quote the key or the signature, so only its code is shown."""
        try:
            yield
        except exceptions.NoCredentialsError:
            advice = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or remote.anonymous for a public bucket."
            raise self._reach.error(f"has no credentials for {path}. {advice}") from None
        except Exception as error:
            answer = getattr(error.__cause__, "response", None) or getattr(error, "response", None)
            if not isinstance(answer, dict):
                if type(error) is OSError and error.errno and not error.__cause__:
                    raise  # of our own disk
                raise Transient(f"{path}: {type(error).__name__}.") from None
            code, status = answer["Error"].get("Code"), answer["ResponseMetadata"].get("HTTPStatusCode", 0)
            if code == "NoSuchKey":
                raise _Changed from None
            if status >= 500 or status in (408, 429):
                raise Transient(f"{path} answers {code}.") from None
            advice = _ADVICE.get(code, "Check its credentials, and that they may list and read there.")
            raise self._reach.error(f"cannot be read: {path} answers {code}. {advice}") from None


def _version(described: dict[str, Any]) -> Version:
    return Version((described.get("ETag") or "").strip('"') or None, described["LastModified"].timestamp())
