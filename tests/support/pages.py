"""The README, CONTRIBUTING.md and the pages of docs/, and the code samples in them."""

import re

import attrs

from support.processes import ROOT

FENCED = re.compile(r"^[ >]*(`{3,}|~{3,})([^\n]*)\n(.*?)^[ >]*\1$", re.M | re.S)
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
WRITTEN_PAGES = [page for page in PAGES if not page.startswith("docs/reference/generated/")]


@attrs.define
class Sample:
    page: str
    line: int
    language: str
    marks: dict[str, str]
    text: str
    output: str | None = None

    def __str__(self):
        return f"{self.page}:{self.line}"


def samplesOf(page):
    samples = []
    for block in FENCED.finditer(PAGES[page]):
        language, *words = block[2].split() or [""]
        if language == "output" and samples and samples[-1].language == "sh" and samples[-1].output is None:
            samples[-1].output = block[3]
        else:
            line = PAGES[page].count("\n", 0, block.start()) + 1
            samples.append(Sample(page, line, language, dict(word.partition("=")[::2] for word in words), block[3]))
    return samples


def prose(page):
    return FENCED.sub("", PAGES[page])


def writeFiles(page, folder):
    files = [sample for sample in samplesOf(page) if "file" in sample.marks]
    for sample in files:
        (folder / sample.marks["file"]).parent.mkdir(exist_ok=True)
        with (folder / sample.marks["file"]).open("x", encoding="utf-8") as file:
            file.write(sample.text)
