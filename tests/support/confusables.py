"""Writes reynard/features/confusables.txt from the ICU library's copy of Unicode's data.

pip install icukit-pyicu
python tests/support/confusables.py LICENSE-ICU > framework/reynard/features/confusables.txt

LICENSE-ICU is in that package's dist-info folder.
"""

import sys
import unicodedata
from itertools import groupby
from pathlib import Path

import icu


def main(licence):
    checker, decomposer = icu.SpoofChecker(), icu.Normalizer2.getNFDInstance()
    byPrototype = {}
    for character in map(chr, range(sys.maxunicode + 1)):
        isBasic = unicodedata.category(character) != "Cs" and decomposer.isNormalized(character)
        if isBasic and (prototype := checker.getSkeleton(0, character)) != character:
            byPrototype.setdefault(prototype, []).append(ord(character))
    print(f"# Unicode {icu.UNICODE_VERSION}: the confusables of UTS 39, by way of ICU {icu.ICU_VERSION}.")
    print("# Made by tests/support/confusables.py. A line has a prototype, and the characters that look like it.\n#")
    for line in Path(licence).read_text().partition("\n---")[0].strip().splitlines():
        print(f"# {line}".rstrip())
    for prototype, codes in sorted(byPrototype.items()):
        runs = [[code for _, code in run] for _, run in groupby(enumerate(codes), lambda pair: pair[1] - pair[0])]
        ranges = (f"{run[0]:X}-{run[-1]:X}" if run[1:] else f"{run[0]:X}" for run in runs)
        print(*(f"{ord(each):X}" for each in prototype), ";", *ranges)


if __name__ == "__main__":
    main(sys.argv[1])
