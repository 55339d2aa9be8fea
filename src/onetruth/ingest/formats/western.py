"""Judges whether bytes that are not UTF-8 are Windows-1252.

Nearly any bytes decode as Windows-1252. Text in another code page then gives words that no Western language has.
"""

import re
from collections.abc import Iterable

_UPPER, _LOWER = "À-ÖØ-ÞŠŒŽŸ", "ß-öø-ÿšœž"
_ACCENTED = _UPPER + _LOWER
_LETTER = f"[A-Za-z{_ACCENTED}]"
_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+(?:[^\x00-\x7f\xa0][A-Za-z]*+)+")
_FOREIGN = re.compile(
    "|".join(
        (
            f"[{_ACCENTED}]{{4}}|^[{_ACCENTED}]{{3}}|^[{_ACCENTED}]{{2}}$",  # Cyrillic, Greek, Hebrew, East Asian
            f"[a-z{_LOWER}][{_UPPER}]|^[ŠŽ]$",  # Mac Roman, DOS
            "[ðþýÐÞÝ]",  # Turkish and Czech, far more often than Icelandic
            "[ìù][a-z]|[èÈ][aeiouáí]|ø[áíe]k|øí|[aeiouy]æ$|ñ[sc]|œ[^ueidEU]|Œ[^uUeEiI]",  # Central European
            "(?:[scm]i|[scr]z|[jkw])ê$",  # Polish, but not Portuguese as in você
            f"{_LETTER}[‚„ƒ†‡ˆ‰˜¡¢£¤¥¦§¨©¬¯±¶¸¹¼¾¿÷]{_LETTER}|[a-z]{{2}}[‚„ƒˆ˜¡¤¦¨¯¸¹¿³]",
            f"[ƒˆ˜¤¥¦¨¬¯±³¶¸¹¼¾£][a-z{_LOWER}]{{2}}|{_LETTER}³{_LETTER}",
            "[^\x00-\x7f]{5}|[ƒˆ˜¤¦¨¬¯¶¸¹º»¼½¾±²³´µ·°÷][À-ÿ][^\x00-\x7f]|[À-Þ][ƒˆ˜¤¦¨¬¯¶¸¹¼½¾±¡¢£¥§]",  # East Asian
        )
    )
)
# A letter and the punctuation after it can form valid UTF-8 by chance, as in „Spaß“ or « café ».
_PUNCTUATION = rb"[\x85\x91-\x94\x96\x97\x99\xa0\xab\xae\xbb]"
_BY_CHANCE = re.compile(rb"[\xc7-\xcd\xd2-\xdf]%b|[\xe0-\xef]%b{2}" % (_PUNCTUATION, _PUNCTUATION))
_ENOUGH_WORDS = 50_000


def looks_western(chunks: Iterable[bytes]) -> bool:
    words = foreign = 0
    for chunk in chunks:
        try:
            text = chunk.decode("cp1252")
        except UnicodeDecodeError:
            return False
        if words < _ENOUGH_WORDS and not chunk.isascii():
            found = _WORD.findall(text)
            words += len(found)
            foreign += sum(bool(_FOREIGN.search(word)) for word in found)
    return foreign * 50 <= words


def utf8_characters(chunk: bytes, text: str) -> int:
    """How many characters of `text`, which is `chunk` as UTF-8 with its bad bytes escaped, show that it is UTF-8."""
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    bad = len(chunk) - len(text.encode("utf-8", "ignore"))
    return max(0, beyond_ascii - bad - len(_BY_CHANCE.findall(chunk))) if bad else beyond_ascii
