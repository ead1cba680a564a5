"""The documents in a folder. What cannot be looked into is reported, since it may not be taken for deleted."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from demur.core.errors import InvalidInputError
from demur.importers.documents.formats import SUFFIXES, decoded

_IGNORE_FILES = (".gitignore", ".demurignore")
_IGNORED = (".*", "~$*", "node_modules/", "__pycache__/", "__MACOSX/")  # "~$" marks Word's lock files

Rules = list[tuple[Path, GitIgnoreSpec]]  # each with the folder that it speaks of; a later one wins


class LeftOut(NamedTuple):
    path: Path
    why: str
    is_unknown: bool = False  # what it holds cannot be told


def walk(root: Path, ignore: Sequence[str], store: Path | None) -> list[Path | LeftOut]:
    """List a folder in order of name, without the store's own folder and without links to what is listed."""
    links: dict[Path, Path] = {}
    try:
        own = [(root, GitIgnoreSpec.from_lines(ignore))]
    except ValueError as error:
        raise InvalidInputError(f"ignore has a pattern that cannot be used: {error}.") from None

    def visit(folder: Path, inherited: Rules) -> Iterator[Path | LeftOut]:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            files = [
                e for name in _IGNORE_FILES for e in entries if e.name == name and e.is_file(follow_symlinks=False)
            ]
            patterns = [line for file in files for line in decoded(Path(file).read_bytes()).splitlines()]
            rules = [*inherited, (folder, GitIgnoreSpec.from_lines(patterns))] if patterns else inherited
        except (OSError, ValueError) as error:
            yield LeftOut(folder, f"It cannot be read ({getattr(error, 'strerror', error)}).", is_unknown=True)
            return
        for entry in entries:
            path, is_folder = Path(entry), entry.is_dir(follow_symlinks=False)
            if path == store or _is_ignored(path, is_folder, [*rules, *own]):
                continue
            if entry.is_symlink():
                links[path] = Path(os.path.realpath(path))
            if is_folder:
                yield from visit(path, rules)
            elif path in links and not links[path].is_relative_to(root):
                yield LeftOut(path, "It is a link that leads out of the folder.")
            elif path.suffix.lower() in SUFFIXES:
                yield path
            elif path not in links:
                yield LeftOut(path, f"sync reads only {', '.join(SUFFIXES)}.")

    found = list(visit(root, [(root, GitIgnoreSpec.from_lines(_IGNORED))]))
    files = {path for path in found if isinstance(path, Path)}
    twins = {link for link, target in links.items() if link in files and target in files}
    return [path for path in found if path not in twins]


def _is_ignored(path: Path, is_folder: bool, rules: Rules) -> bool:
    for folder, spec in reversed(rules):
        name = "/".join(path.parts[len(folder.parts) :]) + "/" * is_folder
        if (verdict := spec.check_file(name).include) is not None:
            return verdict
    return False
