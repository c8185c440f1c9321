// A week of hours to paint on, with a pointer or with the keyboard.
import { h } from "./dom.js";

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const range = (a, b) => Array.from({ length: Math.abs(a - b) + 1 }, (_, n) => Math.min(a, b) + n);
const time = (hour) => `${String(hour).padStart(2, "0")}:00`;
const placeOf = (cell) => [Math.floor(cell / 24), cell % 24];

/** The cells of the rectangle that has these two at its corners. */
function between(one, other) {
  const [[day, hour], [lastDay, lastHour]] = [placeOf(one), placeOf(other)];
  return range(day, lastDay).flatMap((d) => range(hour, lastHour).map((n) => 24 * d + n));
}

/** `paint` takes `{ opened }` or `{ shut }`, a list of cells. `show` takes the share of each cell that is open. */
export function week(paint) {
  const cells = range(0, 7 * 24 - 1).map((cell) => {
    const [day, hour] = placeOf(cell);
    return h("", { role: "gridcell", tabindex: cell === 8 ? 0 : -1, "aria-label": `${DAYS[day]} ${time(hour)}` });
  });
  let [anchor, cursor] = [null, 8];

  const mark = () => {
    const marked = new Set(anchor === null ? [] : between(anchor, cursor));
    cells.forEach((cell, n) => cell.classList.toggle("marked", marked.has(n)));
  };
  const moveTo = (cell) => {
    cells[cursor].tabIndex = -1;
    Object.assign(cells[(cursor = cell)], { tabIndex: 0 }).focus();
    mark();
  };
  const apply = () => {
    const from = anchor ?? cursor;
    paint({ [cells[from].ariaSelected === "true" ? "shut" : "opened"]: between(from, cursor) });
    drop();
  };
  const drop = () => {
    anchor = null;
    mark();
  };
  const under = ({ clientX, clientY }) => cells.indexOf(document.elementFromPoint(clientX, clientY));
  const handlers = {
    onpointerdown(event) {
      if (under(event) < 0 || event.button) return;
      element.setPointerCapture(event.pointerId);
      moveTo((anchor = under(event)));
    },
    onpointermove: (event) => element.hasPointerCapture(event.pointerId) && under(event) >= 0 && moveTo(under(event)),
    onpointerup: (event) => element.hasPointerCapture(event.pointerId) && apply(),
    onpointercancel: drop,
    onkeydown(event) {
      if (event.key === " ") apply();
      else if (event.key in STEPS) {
        const [day, hour] = placeOf(cursor).map((at, axis) =>
          Math.max(0, Math.min([6, 23][axis], at + STEPS[event.key][axis])),
        );
        anchor = event.shiftKey ? (anchor ?? cursor) : null;
        moveTo(24 * day + hour);
      } else return;
      event.preventDefault();
    },
  };

  const top = h(
    "",
    { role: "row" },
    h("span"),
    DAYS.map((day) => h("span", { role: "columnheader" }, day.slice(0, 3))),
  );
  const rows = range(0, 23).map((hour) =>
    h(
      "",
      { role: "row" },
      h("span.hour", { "aria-hidden": "true" }, hour % 2 === 0 && time(hour)),
      DAYS.map((_, day) => cells[24 * day + hour]),
    ),
  );
  const label = "Hours of the week. Arrows move, Shift and arrows mark several, and Space opens or shuts them";
  const element = h(
    ".week",
    { role: "grid", "aria-multiselectable": "true", "aria-label": label, ...handlers },
    top,
    rows,
  );
  const show = (shares) =>
    cells.forEach((cell, n) => {
      cell.ariaSelected = String(shares[n] === 1);
      cell.classList.toggle("partly", shares[n] > 0 && shares[n] < 1);
    });
  return { element, show };
}
