"""Finds source lines by the text on them, so that tests need not count."""
from pathlib import Path


def line_of(file: str, text: str) -> int:
    lines = (Path(__file__).parent / file).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def place_of(file: str, text: str) -> str:
    """As a report writes it, such as (leaks.c:12)."""
    return f"({Path(file).name}:{line_of(file, text)})"


def marked(file: str, mark: str) -> list[str]:
    """Each line that ends in a comment of just this mark, such as mistakes.c:12."""
    lines = (Path(__file__).parent / file).read_text().splitlines()
    found = [f"{Path(file).name}:{number})" for number, line in enumerate(lines, 1)
             if line.endswith((f"/* {mark} */", f"# {mark}", f"! {mark}"))]
    assert found, f"{file} marks no line with {mark}"
    return found
