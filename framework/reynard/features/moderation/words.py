"""Finds forbidden words, however they are cased, accented or padded with invisible characters."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from ...core.names import foldName
from ..confusables import prototypeOf

# Scripts that put no space between words, or none before a particle: Thai, Lao, Tibetan, Myanmar, Khmer, Hangul,
# Bopomofo, kana and Han.
_UNSPACED_SCRIPTS = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u2fdf\u3005-\u3007\u3040-\u31ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
_UNSPACED = re.compile(f"[{_UNSPACED_SCRIPTS}]")
_SPACED = re.compile(f"[^{_UNSPACED_SCRIPTS}]+")
# Marks that make another letter in their script, after a letter of it. Any other mark is an accent.
_SPELLINGS = re.compile(
    "[\u3041-\u30ff][\u3099\u309a]|[\u0900-\u0dff]{2}|[\u0e00-\u109f]{2}|[\u1780-\u17ff]{2}|\u0438\u0306"
)
# Inside a decomposed syllable of Hangul: before its vowel, or before its last consonant.
_INSIDE_SYLLABLE = re.compile("(?<=[\u1100-\u115f])[\u1161-\u11a7]|(?<=[\u1161-\u11a7])[\u11a8-\u11ff]")
_ASCII_WORD = re.compile(r"[0-9A-Za-z\x00-\x08\x0e-\x1b\x7f]+")
_ASCII_LETTER = re.compile("[A-Za-z]")


class WordFilter:
    def __init__(self, words: Iterable[str]) -> None:
        """`*` at either end of a word also matches it inside longer ones. A script without spaces needs none."""
        self._whole: set[str] = set()
        self._anywhere: set[str] = set()
        self._lengthsByStart: dict[str, set[int]] = {}
        patterns = []
        for word in words:
            bare = word.strip().strip("*")
            if not (skeleton := _skeleton(bare)) or not all(map(_isInWord, bare)):
                raise ValueError(f"words takes single words, with * at either end if you like, and not {word!r}")
            isOpenStart, isOpenEnd = word.strip().startswith("*"), word.strip().endswith("*")
            if _UNSPACED.search(skeleton):
                self._anywhere.add(skeleton)
                self._lengthsByStart.setdefault(skeleton[0], set()).add(len(skeleton))
            elif isOpenStart or isOpenEnd:
                patterns.append(f"{'' if isOpenStart else '^'}{re.escape(skeleton)}{'' if isOpenEnd else '$'}")
            else:
                self._whole.add(skeleton)
        self._partial = re.compile("|".join(patterns)) if patterns else None

    def __bool__(self) -> bool:
        return bool(self._whole or self._partial or self._anywhere)

    def mask(self, text: str) -> str:
        if not self:
            return text
        if text.isascii():
            return _ASCII_WORD.sub(lambda match: self._maskWord(match[0]), text)
        runs = (("".join(run), isWord) for isWord, run in groupby(text, _isInWord))
        return "".join(self._maskRun(run) if isWord else run for run, isWord in runs)

    def _maskRun(self, run: str) -> str:
        """A run has no spaces or punctuation, so it may be a whole sentence."""
        if not _UNSPACED.search(skeleton := _skeleton(run)):
            return self._maskWord(run)
        masked, places = list(run), _placesOfLetters(run)
        for match in _SPACED.finditer(skeleton):
            start, end = places[match.start()], places[match.end()]
            masked[start:end] = self._maskWord(run[start:end])
        for start, end in self._foundAnywhereIn(skeleton) if self._anywhere else ():
            start, end = places[start], places[end - 1] + 1
            masked[start:end] = "*" * (end - start)
        return "".join(masked)

    def _foundAnywhereIn(self, skeleton: str) -> Iterator[tuple[int, int]]:
        for start, letter in enumerate(skeleton):
            for length in self._lengthsByStart.get(letter, ()):
                end = start + length
                if end <= len(skeleton) and skeleton[start:end] in self._anywhere and _endsLetter(skeleton, end):
                    yield start, end

    def _maskWord(self, word: str) -> str:
        spellings = {word} if word.isascii() and word.isalpha() and word[1:].islower() else {word, *_parts(word)}
        if not word.isascii() and _ASCII_LETTER.search(word):
            # Only in a mix of alphabets, since an honest Russian word may look like a rude English one.
            spellings |= {"".join(each if each.isascii() else prototypeOf(each) for each in part) for part in spellings}
        for skeleton in map(_skeleton, spellings):
            if skeleton in self._whole or (self._partial is not None and self._partial.search(skeleton)):
                return "*" * len(word)
        return word


@functools.lru_cache(maxsize=8192)
def _isInWord(character: str) -> bool:
    if character.isalnum() or character.isspace():
        return character.isalnum()
    category = unicodedata.category(character)
    # The last are letters in circles and the like.
    return category in ("Mn", "Mc", "Me", "Cf", "Cc") or (category == "So" and _isLetterlike(character))


def _isLetterlike(character: str) -> bool:
    letters = unicodedata.normalize("NFKD", character)
    return len(letters) == 1 and letters.isalnum()


def _endsLetter(skeleton: str, end: int) -> bool:
    if end == len(skeleton):
        return True
    return not (_isMark(skeleton[end]) or _INSIDE_SYLLABLE.match(skeleton, end))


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
    return "".join(_lettersOfEach(word))


def _placesOfLetters(word: str) -> list[int]:
    """For each letter of the skeleton, where it comes from in the word. The word's length is last."""
    return [*(index for index, letters in enumerate(_lettersOfEach(word)) for _ in letters), len(word)]


def _lettersOfEach(word: str) -> Iterator[str]:
    """What counts of each character. One by one, since normalising a long run of accents takes quadratic time."""
    last = ""
    for letters, hasMark in map(_decompose, word):
        if hasMark:
            letters = _withoutAccents(letters, last)
        last = letters[-1:] or last
        yield letters


@functools.lru_cache(maxsize=8192)
def _withoutAccents(letters: str, last: str) -> str:
    kept = ""
    for letter in letters:
        if not _isMark(letter) or (letter != last and _SPELLINGS.match(last + letter)):
            kept, last = kept + letter, letter
    return kept


@functools.lru_cache(maxsize=8192)
def _decompose(character: str) -> tuple[str, bool]:
    """Its letters and marks without case, and whether there is a mark among them."""
    # Folding would make a letter of the Greek iota below.
    bare = unicodedata.normalize("NFKD", character).replace("\u0345", "")
    letters = "".join(
        each for each in unicodedata.normalize("NFKD", foldName(bare)) if unicodedata.category(each) != "Cc"
    )
    return letters, any(map(_isMark, letters))


def _isMark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")
