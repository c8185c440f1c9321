// Buttons, dialogs and messages, and what keeps a slip of the hand from doing harm.
import { fill, h, note, present, sentence } from "./dom.js";

const DOUBLE_CLICK_MS = 600;
const DOUBLE_CLICK_PX = 8;

// By an error's code, where the page has plainer words than the error's own.
const WORDS = {
  no_daemon: "face recognition is not running on this computer, so its camera and door are off; start its service",
  on_broker: "not done yet; the change waits on the broker until the device takes it",
  only_here:
    "not done yet; the change is only on this computer, as the device cannot be reached through the broker. " +
    "It goes out while this page's server runs, or else the next time that it is started",
  conflict: "not saved, as this was overtaken: the person was removed, or access was taken away, in the meantime",
  pictures_off: "pictures stay on the device unless they are switched on there. For ten minutes, type this on it:",
};
const REMEDIES = {
  conflict: () => document.querySelector("dialog") && button("Look again", closeDialogs),
  pictures_off: () => h("code", "sudo knownface aim ", h("span.whole", "--share-pictures 10")),
};

/** An error from the server, or an outcome that has one. */
export class Refusal extends Error {
  constructor({ error, code, about }, prefix = "") {
    super(prefix + (WORDS[code] ?? error));
    Object.assign(this, { code, about, exact: Boolean(prefix) });
  }
}

/** `remedies` give the buttons for an error, by its code. */
export function failure(error, remedies = {}, tone = "bad") {
  const buttons = { ...REMEDIES, ...remedies }[error.code]?.(error);
  return note(tone, h("p", error.exact ? error.message : sentence(error.message)), h(".line", buttons));
}

/** A failure stays until it is closed, and anything else for a while, or until the next. */
export function toast(...notes) {
  for (const older of document.querySelectorAll("#toasts > :not([role=alert])")) older.remove();
  for (const one of present(notes)) {
    document.querySelector("#toasts").append(one);
    if (one.role === "alert")
      one.append(
        h(
          ".line",
          button("Close", () => one.remove()),
        ),
      );
    else setTimeout(() => one.remove(), 3000 + 60 * one.textContent.length);
  }
}

/** Runs one action at a time for a control, which keeps the focus meanwhile. */
export async function busy(control, action, fail = (error) => toast(failure(error))) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  try {
    await action();
  } catch (error) {
    fail(error);
  } finally {
    control.ariaDisabled = null;
  }
}

export function button(label, action, style = "plain", name = null) {
  const onclick = ({ currentTarget }) => busy(currentTarget, action);
  return h(`button.${style}`, { type: "button", "aria-label": name, onclick }, label);
}

/** A modal form. It stays open, with the reason, if `submit` throws. */
export function dialog(title, content, action, submit, style = "primary") {
  const problem = h(".stack");
  const confirm = h(`button.${style}`, action);
  const onsubmit = (event) => {
    event.preventDefault();
    const run = async () => {
      await submit(Object.fromEntries(new FormData(event.target)));
      box.close();
    };
    busy(confirm, run, (error) => fill(problem, failure(error)).scrollIntoView({ block: "nearest" }));
  };
  const buttons = h(
    ".line",
    button("Cancel", () => box.close()),
    confirm,
  );
  const form = h("form.stack", { onsubmit, oninput: () => fill(problem) }, h("h2", title), content, problem, buttons);
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  return box;
}

export function closeDialogs() {
  for (const open of document.querySelectorAll("dialog")) open.close();
}

/** The second half of a double click would land on whatever button the first has brought under the pointer. */
export function ignoreDoubleClicks() {
  let last = { timeStamp: -Infinity };
  const check = (event) => {
    if (!event.detail) return; // from the keyboard
    const isNear = Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < DOUBLE_CLICK_PX;
    if (isNear && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS && event.target.closest("button")) {
      event.preventDefault();
      event.stopPropagation();
    }
    last = event;
  };
  addEventListener("click", check, { capture: true });
  // So would the repeats of an Enter that is held down, on whatever button has been given the focus.
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  addEventListener("input", () => (last = { timeStamp: -Infinity }));
}
