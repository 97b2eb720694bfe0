import sys

from .pages import FOLDER, allPages

FOLDER.mkdir(exist_ok=True)
for name, page in allPages().items():
    (FOLDER / name).write_text(page.text, "utf-8", newline="\n")
    if page.undescribed:
        print(f"{name} has no description for: {', '.join(page.undescribed)}", file=sys.stderr)
