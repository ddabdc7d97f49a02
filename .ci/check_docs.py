"""Check the Markdown files' C++ blocks, and their relative links and anchors.

A C++ block either begins with the line `// Synopsis`, or is an excerpt of the last .cpp file that
the paragraph before it links to. An excerpt may differ in indentation, and a line `// ...` stands
for lines that it leaves out.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCE = re.compile(r"^ *```(\S*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\(([^)\s]+)\)")
HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
OMISSION = re.compile(r"^ *// \.\.\.$", re.MULTILINE)


@dataclass
class Fault:
    offset: int  # In the page's text.
    message: str


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match with as many spaces, so that offsets stay the same."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def anchors_of(page: Path) -> set[str]:
    """Name the headings as GitHub does."""
    headings = HEADING.findall(blanked(FENCE, page.read_text(encoding="utf-8")))
    names = Counter(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in headings)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def link_faults(page: Path, text: str) -> Iterator[Fault]:
    for link in LINK.finditer(blanked(CODE_SPAN, blanked(FENCE, text))):
        if re.match(r"[a-z]+:", link[1]):
            continue
        name, _, anchor = link[1].partition("#")
        target = page.parent / name if name else page
        if not target.exists():
            yield Fault(link.start(), f"there is no file {name}")
        elif anchor and target.suffix == ".md" and anchor not in anchors_of(target):
            yield Fault(link.start(), f"{target.name} has no heading #{anchor}")


def unindented(code: str) -> str:
    """Strip each line, and put a newline on both its sides, so that only whole lines match."""
    return "".join(f"\n{line.strip()}\n" for line in code.strip().splitlines())


def is_excerpt(code: str, program: str) -> bool:
    rest = unindented(program)
    for piece in map(unindented, OMISSION.split(code)):
        if not piece or piece not in rest:
            return False
        rest = rest.partition(piece)[2]
    return True


def code_faults(page: Path, text: str) -> Iterator[Fault]:
    for block in FENCE.finditer(text):
        language, code = block.groups()
        if language.lower() not in ("cpp", "c++") or code.lstrip().startswith("// Synopsis\n"):
            continue
        paragraph = text[: block.start()].rstrip().rpartition("\n\n")[2]
        names = [name for name in LINK.findall(paragraph) if name.endswith(".cpp")]
        if not names:
            yield Fault(block.start(), "link to this code's program, or begin it with // Synopsis")
            continue
        program = page.parent / names[-1]
        if not (program.is_file() and is_excerpt(code, program.read_text(encoding="utf-8"))):
            yield Fault(block.start(), f"this code is not in {names[-1]}")


def pages() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted(ROOT / name for name in names if (ROOT / name).is_file())


def main() -> int:
    status = 0
    for page in pages():
        text = page.read_text(encoding="utf-8")
        for fault in (*link_faults(page, text), *code_faults(page, text)):
            line = text.count("\n", 0, fault.offset) + 1
            print(f"{page.relative_to(ROOT)}:{line}: {fault.message}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
