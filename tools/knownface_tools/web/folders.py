"""A private copy of the tree of files that was dropped on the page, for code that reads folders."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from werkzeug.security import safe_join

from knownface.base.errors import FootageError, RefusedError


class Tree:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.paths: dict[Path, str] = {}  # each file, and what the page calls it

    def place(self, path: str) -> Path:
        """Makes the file's folders, and gives where it goes."""
        joined = safe_join(str(self._root), path) if "\0" not in path else None
        if not joined or (file := Path(joined)) == self._root:
            raise RefusedError(f"{path[:80]!r} is not a usable name for a file; rename it")
        file.parent.mkdir(parents=True, exist_ok=True)
        self.paths[file] = path
        return file

    @property
    def _deepest(self) -> Path:
        """The deepest folder that holds everything."""
        return Path(os.path.commonpath([file.parent for file in self.paths] or [self._root]))

    @property
    def dropped(self) -> Path:
        """The one folder that was dropped, or else what holds the several things."""
        return self._root.joinpath(*self._deepest.relative_to(self._root).parts[:1])

    @property
    def top(self) -> Path:
        """Where people's names are found. A lone subfolder that holds only files is one person's."""
        deepest = self._deepest
        is_personal = deepest != self.dropped and all(file.parent == deepest for file in self.paths)
        return deepest.parent if is_personal else deepest

    @property
    def tops(self) -> list[Path]:
        """The deepest folder and its parent, as it may itself be one person's folder."""
        deepest = self._deepest
        return [deepest] if deepest == self._root else [deepest, deepest.parent]

    def shown(self, text: str) -> str:
        """A message without this copy's own path."""
        return text.replace(f"{self._root}{os.sep}", "").replace(str(self._root), "what was dropped")


@contextmanager
def private_tree() -> Iterator[Tree]:
    with tempfile.TemporaryDirectory(prefix="knownface-") as folder:
        tree = Tree(Path(folder))
        try:
            yield tree
        except (FootageError, RefusedError) as error:
            raise RefusedError(tree.shown(str(error)), error.code) from None
