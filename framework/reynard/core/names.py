"""Which names are allowed, and when two are the same."""

import re
import unicodedata

from .refusal import Refusal

# Controls, surrogates, line separators, and the marks that reverse the text around them.
_FORBIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")
# Characters that draw nothing, yet are not in the category Cf: joiners, fillers and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def foldName(name: str) -> str:
    """The form in which names are compared: without case, width, invisible characters or repeated spaces."""
    if not name.isascii():
        decomposed = _BLANK.sub("", unicodedata.normalize("NFKD", name))
        visible = "".join(character for character in decomposed if unicodedata.category(character) != "Cf")
        name = unicodedata.normalize("NFKC", visible.casefold())
    folded = " ".join(name.casefold().split())
    # The indexes then keep one string, and not two.
    return name if folded == name else folded


def cleanName(name: str, maxLength: int) -> str:
    """The name as others will see it."""
    # Normalising takes quadratic time on a long run of accents, so the length is checked on both sides of it.
    if len(name) > 4 * maxLength or len(name := unicodedata.normalize("NFC", name.strip())) > maxLength:
        raise Refusal("badName", f"A name can have at most {maxLength} characters.")
    if _FORBIDDEN.search(name):
        raise Refusal("badName", "A name cannot hold control characters.")
    if not foldName(name):
        raise Refusal("badName", "A name cannot be blank.")
    return name


def nameTaken(name: str) -> Refusal:
    return Refusal("nameTaken", f"The name {name} is taken.")
