"""What a header suggests that its column holds. The cells have to bear that out."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, cast

Role = Literal[
    "id", "contact", "fingerprint", "code", "serial", "unit", "person", "name", "address", "town",
    "birth_date", "year", "month", "weekday", "hour", "direction", "latitude", "longitude",
]  # fmt: skip

_START, _END = "(.* )?", "( .*)?"
_ENDS_IN_ID = "(.*(ac|[pl]a|val|lip|flu|liqu|sol|hum|gr|hybr|rap|cov|o|yr|[ae]m|ch|ar)|[abklm])id"

# Each is matched against the header's words, in lower case and with 0 for every number.
# The first that fits counts.
_ROLES: dict[Role, str] = {
    "contact": rf"{_START}((tele|cell)?phone|tel|mobile|fax|e ?mail|ssn|soc(ial)? sec(urity)?"
    r"|passport|iban)( ?(id|no|nr|num|number|address))?( 0)?",
    "id": rf"{_START}(id|uuid|guid|key|identifier)|id .*[a-z]",
    "fingerprint": rf"{_START}(fingerprints?|fp|ecfp|maccs|morgan|bits|(p|d|a|sim) ?hash){_END}",
    "code": rf"{_START}(code|zip|(zip|post|postal)(code)?|fips|(sub)?(type|class)|category|group)"
    rf"|{_START}(zip|fips) 0|region|district|county|state|country|cluster|batch",
    "serial": rf".+ (no|nr|nbr|num|ref|#)|.*number"
    r"|(order|cust(omer)?|invoice|acc(oun)?t|emp|case)no"
    rf"|(?!{_ENDS_IN_ID}$).+id|{_START}(isbn|ean|upc|sku|barcode|serial|account)( 0)?|no|nr|#",
    "unit": "site|plot|quadrat|station|sample|subject|patient|isolate|respondent|participant",
    "person": rf"{_START}(sur|fore|first|last|given|family|full|middle|maiden|nick) ?name",
    "name": rf"{_START}(name|company|employer|organi[sz]ation|author|title)( 0)?",
    "address": rf"{_START}(address|addr|street)( line)?( 0)?",
    "town": rf"{_START}(suburb|city|town|locality)",
    "birth_date": rf"{_START}(dob|date of birth|birth ?(date|day))",
    "year": rf"{_START}(year|yr){_END}",
    "month": rf"{_START}(month|mnth|mo|mon){_END}",
    "weekday": rf"{_START}(week ?day|dow|day ?of ?(the )?week){_END}",
    "hour": rf"{_START}(hour|hr){_END}",
    "direction": rf"{_START}(direction|(wind)?dir|bearing|azimuth|heading|aspect){_END}",
    "latitude": "(decimal )?lat(itude)?",
    "longitude": "(decimal )?(lon(g|gitude)?|lng)",
}
_ANY_ROLE = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_AMOUNT = re.compile(r"(n|num|number|count|total|lines) (of )?.*|.*\b(per|since|count|rate)\b.*")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|0+|#")
_DIGITS_AS_ZEROS = str.maketrans("123456789", "0" * 9)
_LONGEST_HEADER, _MOST_REGISTER_COLUMNS = 60, 300


def role_of(header: str) -> Role | None:
    return _role(header.translate(_DIGITS_AS_ZEROS))


def is_register(headers: Sequence[str]) -> bool:
    """Whether a table lists people or firms, whose rows are compared to find duplicates."""
    roles = set(map(role_of, headers[:_MOST_REGISTER_COLUMNS]))
    return "person" in roles or ("name" in roles and not roles.isdisjoint({"address", "contact"}))


@lru_cache(maxsize=4096)  # the headers of a wide table mostly differ only in their digits
def _role(header: str) -> Role | None:
    if len(header) > _LONGEST_HEADER:
        return None
    words = re.sub("0+", "0", " ".join(_WORD.findall(header)).lower())
    found = None if _AMOUNT.fullmatch(words) else _ANY_ROLE.fullmatch(words)
    return cast(Role, found.lastgroup) if found else None
