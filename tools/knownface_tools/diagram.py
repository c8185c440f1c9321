"""A camera's view, drawn for a person: in text, or over its picture."""

from knownface.checkup.view import Aim, View, ViewedFace
from knownface_tools.text import plain

_SIDE = 60  # characters along the view's longer side. They are twice as high as wide
_NEAR, _FAR, _MASK = (90, 200, 30), (150, 150, 150), (40, 40, 220)


def describe(aim: Aim) -> str:
    masks = " ".join(",".join(f"{edge:g}" for edge in mask) for mask in aim.masks) or "none"
    mirrored = ", mirrored" if aim.mirrored else ""
    return f"rotation {aim.rotation}, zoom {aim.zoom:g}{mirrored}, near {aim.near:g}, masks {masks}"


def diagram(view: View) -> str:
    """Each face is a block of its number, and masks are hatched."""
    scale = _SIDE / max(view.width, view.height, 1)
    columns, rows = max(1, round(view.width * scale)), max(1, round(view.height * scale / 2))
    grid = [[" "] * columns for _ in range(rows)]
    faces = list(enumerate(view.faces, 1))
    boxes = [("/", mask) for mask in view.aim.masks] + [(str(n % 10), _box(view, face)) for n, face in faces[::-1]]
    for mark, (left, top, right, bottom) in boxes:
        for row in _cells(top, bottom, rows):
            for column in _cells(left, right, columns):
                grid[row][column] = mark
    edge = f"+{'-' * columns}+"
    lines = [edge, *(f"|{''.join(row)}|" for row in grid), edge]
    lines += [f"{view.width}x{view.height}, light {view.light} of 255, {describe(view.aim)}"]
    return "\n".join(lines + ([f"{n}  {_caption(face)}" for n, face in faces] or ["no face in view"]))


def marked_png(view: View) -> bytes:
    """The view's picture, with its faces and masks outlined."""
    import cv2
    import numpy as np

    image = np.asarray(cv2.imdecode(np.frombuffer(view.jpeg or b"", np.uint8), cv2.IMREAD_COLOR))
    boxes = [(_MASK, mask) for mask in view.aim.masks]
    for colour, box in boxes + [(_NEAR if face.near else _FAR, _box(view, face)) for face in view.faces]:
        left, top, right, bottom = (round(edge * side) for edge, side in zip(box, image.shape[1::-1] * 2, strict=True))
        cv2.rectangle(image, (left, top), (right, bottom), colour, 2)
    return cv2.imencode(".png", image)[1].tobytes()


def _caption(face: ViewedFace) -> str:
    facts = f"at {face.x:.2f},{face.y:.2f}", f"size {face.size:.3f}", f"{face.eye_px:.0f} px between the eyes"
    parts = face.name, *facts, f"light {face.light}", "near" if face.near else "far", face.flaw
    return plain(", ".join(filter(None, parts)))


def _box(view: View, face: ViewedFace) -> tuple[float, float, float, float]:
    half = face.size * max(view.width, view.height) / 2
    across, down = half / max(view.width, 1), 1.25 * half / max(view.height, 1)  # a face is higher than it is wide
    return face.x - across, face.y - down, face.x + across, face.y + down


def _cells(start: float, stop: float, count: int) -> range:
    first = min(max(round(start * count), 0), count - 1)
    return range(first, min(max(round(stop * count), first + 1), count))
