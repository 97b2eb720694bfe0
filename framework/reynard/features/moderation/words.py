"""Finds forbidden words, however they are cased, accented or padded with invisible characters."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from ...core.names import foldName


class WordFilter:
    def __init__(self, words: Iterable[str]) -> None:
        """`*` at either end of a word also matches it inside longer ones."""
        self._whole: set[str] = set()
        patterns = []
        for word in words:
            bare = word.strip().strip("*")
            if not _skeleton(bare) or not all(map(_isInWord, bare)):
                raise ValueError(f"words takes single words, with * at either end if you like, and not {word!r}")
            isOpenStart, isOpenEnd = word.strip().startswith("*"), word.strip().endswith("*")
            if isOpenStart or isOpenEnd:
                patterns.append(f"{'' if isOpenStart else '^'}{re.escape(_skeleton(bare))}{'' if isOpenEnd else '$'}")
            else:
                self._whole.add(_skeleton(bare))
        self._partial = re.compile("|".join(patterns)) if patterns else None

    def mask(self, text: str) -> str:
        if not (self._whole or self._partial):
            return text
        runs = (("".join(run), isWord) for isWord, run in groupby(text, _isInWord))
        return "".join("*" * len(run) if isWord and self._isForbidden(run) else run for run, isWord in runs)

    def _isForbidden(self, word: str) -> bool:
        for skeleton in map(_skeleton, {word, *_parts(word)}):
            if skeleton in self._whole or (self._partial is not None and self._partial.search(skeleton)):
                return True
        return False


def _isInWord(character: str) -> bool:
    if character.isalnum() or character.isspace():
        return character.isalnum()
    category = unicodedata.category(character)
    # The last are letters in circles and the like.
    return category in ("Mn", "Mc", "Me", "Cf", "Cc") or (category == "So" and _isLetterlike(character))


def _isLetterlike(character: str) -> bool:
    letters = unicodedata.normalize("NFKD", character)
    return len(letters) == 1 and letters.isalnum()


def _parts(word: str) -> Iterator[str]:
    """`BigRude99` is Big, Rude and 99."""
    start = 0
    for index, (before, after) in enumerate(pairwise(word), 1):
        if before.isdigit() != after.isdigit() or (before.islower() and after.isupper()):
            yield word[start:index]
            start = index
    yield word[start:]
    yield from re.split(r"[\d\x00-\x1f\x7f-\x9f]+", word)


def _skeleton(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    # Letter by letter, since normalising a long run of accents takes quadratic time.
    letters = "".join(unicodedata.normalize("NFKD", character) for character in word)
    return foldName("".join(character for character in letters if not _isDecoration(character)))


def _isDecoration(character: str) -> bool:
    return bool(unicodedata.combining(character)) or unicodedata.category(character) == "Cc"
