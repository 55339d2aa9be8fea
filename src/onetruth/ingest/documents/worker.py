"""The process that parses documents: one request a line in, one answer a line out. It ends when its input does."""

import json
import os
import re
import signal
import sys
from pathlib import Path, PurePosixPath

from onetruth.config.search import DocumentLimits
from onetruth.ingest.documents import markup
from onetruth.ingest.documents.elements import Parsed, Unreadable, elements_of, title_of
from onetruth.ingest.documents.office import read_office
from onetruth.ingest.documents.pdf import read_pdf

_TEXTS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), markup.read_html),
    **dict.fromkeys((".md", ".markdown"), markup.read_markdown),
    **dict.fromkeys((".txt", ".text", ""), markup.read_text),
}
_BINARY = (".pdf", ".docx", ".pptx", ".xlsx")
_KINDS = "Deliver PDF, DOCX, PPTX, XLSX, HTML, Markdown or text, or narrow the source's path."
_MOST_MEMORY = 4 * 2**30


def parse(content: bytes, name: str, limits: DocumentLimits) -> Parsed:
    """What the file holds counts for more than what it is called."""
    suffix = PurePosixPath(name).suffix.lower()
    if not content:
        raise Unreadable("is empty (0 bytes), as when an upload fails. Deliver it again.")
    if re.match(rb"\s*%PDF-", content) or (suffix == ".pdf" and b"%PDF-" in content[:1024]):
        return read_pdf(content, limits)
    if content.startswith(b"PK\x03\x04"):
        return read_office(content, limits)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise Unreadable("is encrypted. Deliver it without its password.")
        raise Unreadable("is in an Office format from before 2007. Save it as DOCX, PPTX or XLSX.")
    if suffix in _BINARY:
        raise Unreadable(f"is damaged, or is no {suffix[1:].upper()} file at all. Deliver it again.")
    if suffix not in _TEXTS:
        raise Unreadable(f"is of a kind that cannot be read. {_KINDS}")
    return _TEXTS[suffix](content)


def answer(file: str, name: str, limits: DocumentLimits) -> dict[str, object]:
    try:
        parsed = parse(Path(file).read_bytes(), name, limits)
        if not (elements := list(elements_of(parsed.blocks))):
            raise Unreadable("is empty: it holds no text. If it is all pictures, deliver it with a text layer.")
    except Unreadable as cause:
        return {"fault": str(cause)}
    except MemoryError:
        return {"fault": f"needs over {_MOST_MEMORY >> 30} GiB of memory to parse. Split it."}
    except Exception as error:  # its message may quote the document
        return {"fault": f"is damaged: the parser failed on it with {type(error).__name__}. Save it again."}
    return {"title": title_of(parsed), "elements": elements, "notes": parsed.notes}


def main() -> None:
    # Libraries print, and that must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        # A core file would hold the document.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    print("ready", file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        limits = DocumentLimits.model_validate(request["limits"])
        if sys.platform != "win32":
            signal.alarm(int(limits.seconds) + 10)  # ends a hang even if the parent has been killed
        found = answer(request["file"], request["name"], limits)
        if sys.platform != "win32":
            signal.alarm(0)
        print(json.dumps(found), file=answers, flush=True)
    os._exit(0)  # xberg's threads can crash an orderly exit


if __name__ == "__main__":
    main()
