"""Addresses, places and postcodes."""

import re

from onetruth.mastering.standardising.words import plain, shortened, spellings

_IN_ADDRESSES = spellings(
    "st=street,saint rd=road ave=avenue,av,avenida blvd=boulevard,bd dr=drive ln=lane ct=court pl=place sq=square "
    "cres=crescent cct=circuit cir=circle cl=close ter=terrace,tce hwy=highway pkwy=parkway pde=parade str=strasse "
    "n=north s=south e=east w=west ne=northeast nw=northwest se=southeast sw=southwest ste=suite apt=apartment "
    "fl=floor bldg=building mt=mount ft=fort 1=first 2=second 3=third 4=fourth 5=fifth 6=sixth 7=seventh 8=eighth "
    "9=ninth 10=tenth"
)
_IN_PLACES = spellings("st=saint,sankt mt=mount ft=fort n=north s=south e=east w=west")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_ZIP_PLUS_FOUR = re.compile(r"(\d{5})-\d{4}|(\d+)\.0")


def address(text: str) -> str:
    words = _ORDINAL.sub("", plain(text))
    if "str" in words:
        # German writes Hauptstraße, Hauptstr. and Haupt Str.
        words = re.sub(r"\Bstr(asse)?\b", " str", words)
    return shortened(words, _IN_ADDRESSES)


def place(text: str) -> str:
    return shortened(plain(text), _IN_PLACES)


def postcode(text: str) -> str:
    """Without leading zeros, which a spreadsheet drops."""
    if found := _ZIP_PLUS_FOUR.fullmatch(text):
        text = found[1] or found[2]
    code = plain(text).replace(" ", "").lstrip("0")
    return "" if code == "99999" else code
