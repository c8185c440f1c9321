"""A folder in which each person's photo or subfolder bears their name."""

import os
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from knownface.base.errors import FootageError
from knownface.capture.footage import is_photo, visible
from knownface.gallery import names


class PhotoFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_file: dict[str, Path] = {}
        self._by_person = defaultdict[str, list[Path]](list)
        for entry in visible(folder):
            self._by_file[names.key(entry.name)] = entry
            if entry.is_dir() or is_photo(entry):
                self._by_person[_key(_name_of(entry))].append(entry)

    def everyone(self) -> tuple[list[tuple[str, list[Path]]], list[Path]]:
        """Each name with its files, and what is left over. Beside subfolders, a loose photo names nobody."""
        people = [paths for paths in self._by_person.values() if any(path.is_dir() for path in paths)]
        people = people or list(self._by_person.values())
        if not people:
            raise FootageError(f"{self._folder} has no subfolders and no photos; name one after each person")
        used = {path for paths in people for path in paths}
        return [(_name_of(paths[0]), paths) for paths in people], [p for p in self._by_file.values() if p not in used]

    def of(self, name: str, photo: str | None = None) -> list[Path]:
        """`photo` is a file in the folder, as a sheet names it: in any case, and perhaps without its suffix."""
        if photo is None:
            if found := self._by_person.get(_key(name)):
                return found
            raise FootageError(f"{self._folder} has no photo of that name; add {name}.jpg, or give --photos DIR")
        inside = self._folder.joinpath(*PureWindowsPath(photo).parts)
        if os.path.isfile(inside):
            return [inside]
        if file := self._by_file.get(names.key(photo)):
            return [file]
        if found := self._by_person.get(_key(photo)):
            return found
        raise FootageError(f"{self._folder} has no photo {photo[:80]!r}; add it, or give --photos DIR")


def _name_of(entry: Path) -> str:
    return entry.name if entry.is_dir() else entry.stem


def _key(name: str) -> str:
    """Word processors curl apostrophes, and file names often have underscores for spaces."""
    return names.key(name.replace("_", " ").replace("\u2019", "'"))
