// A camera's view as a diagram, over its picture if there is one. All places are shares of the view.
import { h } from "./dom.js";

const LONG_SIDE = 640;
const SMALLEST_MASK = 0.02;

/** `take` gets each rectangle that is dragged, as `[left, top, right, bottom]`. */
export function viewfinder(take) {
  let [seen, picture, corners] = [null, null, null];

  const placeOf = ({ clientX, clientY }) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map(
      (share) => +Math.max(0, Math.min(1, share)).toFixed(3),
    );
  };
  const dragged = () =>
    [Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => pick(corners[0][axis], corners[1][axis])));
  const draw = () => {
    const scale = LONG_SIDE / Math.max(seen.width, seen.height);
    const [width, height] = [Math.round(seen.width * scale), Math.round(seen.height * scale)];
    const pen = Object.assign(element, { width, height }).getContext("2d");
    pen.fillStyle = "#222c34";
    pen.fillRect(0, 0, width, height);
    if (picture) pen.drawImage(picture, 0, 0, width, height);
    pen.fillStyle = "#d9453b88";
    for (const [left, top, right, bottom] of [...seen.aim.masks, ...(corners ? [dragged()] : [])]) {
      pen.fillRect(left * width, top * height, (right - left) * width, (bottom - top) * height);
    }
    for (const { x, y, size, near, flaw } of seen.faces) {
      Object.assign(pen, { strokeStyle: near && !flaw ? "#5fd3c2" : "#f0be62", lineWidth: 5 }).beginPath();
      pen.ellipse(x * width, y * height, (size * LONG_SIDE) / 2, (size * LONG_SIDE) / 1.6, 0, 0, 2 * Math.PI);
      pen.stroke();
    }
  };
  const handlers = {
    onpointerdown(event) {
      element.setPointerCapture(event.pointerId);
      corners = [placeOf(event), placeOf(event)];
    },
    onpointermove: (event) => corners && draw((corners[1] = placeOf(event))),
    onpointerup() {
      const [left, top, right, bottom] = corners ? dragged() : [];
      corners = null;
      if (Math.min(right - left, bottom - top) > SMALLEST_MASK) take([left, top, right, bottom]);
    },
    onpointercancel: () => (corners = null),
  };
  const element = h("canvas.viewfinder", { role: "img", "aria-label": "The camera's view", ...handlers });

  const show = async (view) => {
    const bytes = view.jpeg && Uint8Array.from(atob(view.jpeg), (letter) => letter.charCodeAt(0));
    const next = bytes && (await createImageBitmap(new Blob([bytes])));
    picture?.close();
    [seen, picture] = [view, next];
    draw();
  };
  return { element, show };
}
