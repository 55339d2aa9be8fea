"""The names of organizations and people."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

from onetruth.mastering.standardising.words import join_initials, plain, shortened, spellings

_IN_ORGANIZATIONS = spellings(
    "=the,and international=intl,internatl holdings=hldgs,hldg,holding manufacturing=mfg brothers=bros group=grp "
    "services=svcs,svc associates=assoc association=assn national=natl university=univ department=dept "
    "center=ctr,centre management=mgmt industries=inds systems=sys laboratories=labs st=saint"
)
_HONORIFICS = spellings("=mr,mrs,ms,miss,mx,dr,prof,sir,herr,frau,mme,phd,esq jr=junior sr=senior")


class LegalForms:
    def __init__(self, changes: Mapping[str, Sequence[str] | None]) -> None:
        table: dict[str, list[str]] = {}
        leading = set()
        for line in files(__package__).joinpath("legal_forms.txt").read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                marked, _, others = line.partition(":")
                table[form := marked.rstrip("^")] = others.split(",")
                leading |= {form} if form != marked else set()
        for form, added in ((_words(form), added) for form, added in changes.items()):
            if added is None:
                table.pop(form, None)
            else:
                table.setdefault(form, []).extend(added)
        self._last = {
            tuple(_words(spelling).split()): form for form, others in table.items() for spelling in (form, *others)
        }
        self._last.pop((), None)
        self._first = {words: form for words, form in self._last.items() if form in leading}
        self._endings, self._openings = {w[-1] for w in self._last}, {w[0] for w in self._first}
        self._longest = max(map(len, self._last), default=0)

    def split(self, name: str) -> tuple[str, str]:
        """The name without its legal form, and the form. A name that is nothing but a form stays whole."""
        words = _words(name).split()
        forms = []
        while words and words[-1] in self._endings and (size := self._fit(words, at_end=True)):
            forms.append(self._last[tuple(words[-size:])])
            del words[-size:]
        if not forms and words and words[0] in self._openings and (size := self._fit(words, at_end=False)):
            forms.append(self._first[tuple(words[:size])])
            del words[:size]
        # "Co" is added and dropped at will, so it tells no two companies apart.
        return " ".join(words), " ".join(form for form in reversed(forms) if form != "co")

    def _fit(self, words: list[str], at_end: bool) -> int:
        for size in range(min(self._longest, len(words) - 1), 0, -1):
            if tuple(words[-size:]) in self._last if at_end else tuple(words[:size]) in self._first:
                return size
        return 0


def person_name(text: str) -> str:
    """`Quill, Dr. Ada` gives `ada quill`."""
    if text.count(",") == 1:
        family, _, given = text.partition(",")
        text = text if plain(given) in ("jr", "sr", "junior", "senior", "ii", "iii") else f"{given} {family}"
    words = plain(text)
    return shortened(words, _HONORIFICS) if " " in words else words


def _words(name: str) -> str:
    words = join_initials(plain(name))
    return shortened(words, _IN_ORGANIZATIONS) or words
