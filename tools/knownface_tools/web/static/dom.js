// Everything on the page is built here, from text nodes. Nothing is ever parsed as HTML.

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `h("p.quiet", { attributes, onevent }, ...children)`. The attributes are optional. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const when = (time) => MOMENT.format(new Date(time));

export const note = (tone, ...text) => h(`p.note.${tone}`, { role: tone === "bad" ? "alert" : null }, text);
export const failure = (error) => note("bad", sentence(error.message));
export const badge = (text, tone = "plain") => text && h(`span.badge.${tone}`, text);
export const card = (title, ...children) => h("section.card.stack", title && h("h2", title), children);
export const heading = (title, ...actions) => h(".line", h("h1.grow", title), actions);
export const field = (label, input, help) => h(".stack.tight", h("label", label, input), help && h("p.quiet", help));
export const row = (title, detail, ...rest) =>
  h("li", h(".grow", title, detail && h("p.quiet", detail)), h(".ends", rest));
export const personLink = ({ person, name }) => h("a", { href: `#person/${person}` }, h("bdi", name));

export function list(rows, empty) {
  return rows.length ? h(rows.length > 50 ? "ul.rows.long" : "ul.rows", rows) : h("p.empty", empty);
}

export function facts(table) {
  return h(
    "dl.facts",
    Object.entries(table).map(([term, value]) => value && [h("dt", term), h("dd", value)]),
  );
}

export function toast(...notes) {
  const shown = present(notes);
  document.querySelector("#toasts").append(...shown);
  for (const one of shown) setTimeout(() => one.remove(), 3000 + 60 * one.textContent.length);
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
    busy(confirm, run, (error) => fill(problem, failure(error)));
  };
  const buttons = h(
    ".line",
    button("Cancel", () => box.close()),
    confirm,
  );
  const form = h("form.stack", { onsubmit }, h("h2", title), content, problem, buttons);
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Draws the current view again. */
export const refresh = () => dispatchEvent(new Event("refresh"));

/** For what is polled: the same text again leaves the focus and screen readers alone. */
export function update(element, ...children) {
  const next = h("", children);
  if (next.textContent !== element.textContent) fill(element, [...next.childNodes]);
}
