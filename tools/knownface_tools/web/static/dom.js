// Everything on the page is built here, from text nodes. Nothing is ever parsed as HTML.

export const present = (children) => children.flat(Infinity).filter(Boolean);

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

const nameOf = (control) => control.ariaLabel ?? control.textContent;

/** For what is drawn again and again: the same text changes nothing, and what was open or focused stays so. */
export function update(element, ...children) {
  const [next, focused] = [h("", children), document.activeElement];
  if (next.textContent === element.textContent) return element;
  const hadFocus = element.contains(focused);
  const row = focused.closest("li")?.querySelector("a")?.hash;
  const scrolled = [...element.querySelectorAll(".scroll")].map(({ scrollTop }) => scrollTop);
  const opened = [...element.querySelectorAll("details")].map(({ open }) => open);
  fill(element, [...next.childNodes]);
  element.querySelectorAll("details").forEach((details, n) => (details.open = opened[n] ?? details.open));
  element.querySelectorAll(".scroll").forEach((box, n) => (box.scrollTop = scrolled[n] ?? 0));
  if (hadFocus) {
    const controls = [...element.querySelectorAll("a, button, summary")];
    const same =
      controls.find((one) => nameOf(one) === nameOf(focused)) ??
      controls.find(({ name }) => name && name === focused.name) ??
      controls.find(({ hash }) => row && hash === row);
    (same ?? Object.assign(element, { tabIndex: -1 })).focus({ preventScroll: true });
  }
  return element;
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const persons = (number) => count(number, "person", "people");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const dotted = (...parts) => parts.filter(Boolean).flatMap((part, n) => (n ? [" · ", part] : [part]));
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const unnamedKey = (key) => `an unnamed computer (${key.slice(0, 4)})`;

/** A device writes who did something as "key ID (LABEL)", or as "local user" with a name or a number. */
export function author(text) {
  const [, key, label] = text.match(/^key ([0-9a-f]{16})(?: \((.*)\))?$/) ?? [];
  if (key) return label ? `the computer ${label}` : unnamedKey(key);
  return text.replace(/^local user 0$/, "local user root").replace(/^local user (\d+)$/, "local user number $1");
}

const CLOCK = { hour: "numeric", minute: "2-digit", timeZoneName: "short" };
const MOMENT = new Intl.DateTimeFormat(undefined, { ...CLOCK, year: "numeric", month: "short", day: "numeric" });
export const when = (time) => MOMENT.format(new Date(time));
export const clock = new Intl.DateTimeFormat(undefined, { ...CLOCK, second: "2-digit" }).format;

export const note = (tone, ...text) => h(`.note.${tone}`, { role: tone === "bad" ? "alert" : null }, text);
export const badge = (text, tone = "plain") => text && h(`span.badge.${tone}`, text);
export const card = (title, ...children) => h("section.card.stack", title && h("h2", title), children);
export const heading = (title, ...actions) => h(".line", h("h1.grow", title), h(".line", actions));
export const field = (label, input, help) => h(".stack.tight", h("label", label, input), help && h("p.quiet", help));
export const checkbox = (name, text) => h("label.check", h("input", { type: "checkbox", name }), text);
export const row = (title, detail, ...rest) =>
  h("li", h(".grow", title, detail && h("p.quiet", detail)), h(".ends", rest));
export const personLink = ({ person, name }) => h("a", { href: `#person/${person}` }, h("bdi", name));
export const options = (pairs) => pairs.map(([value, label]) => h("option", { value }, label));

/** New `[value, label]` pairs for a select, which keeps its choice if it can. */
export function offer(select, pairs) {
  const chosen = select.value;
  update(select, options(pairs));
  if (pairs.some(([value]) => value === chosen)) select.value = chosen;
}

export function list(rows, empty) {
  return rows.length ? h(rows.length > 50 ? "ul.rows.long" : "ul.rows", rows) : empty && h("p.empty", empty);
}

/** A list that is open if it is short. */
export const folded = (title, rows) =>
  rows.length && h("details", { open: rows.length <= 8 }, h("summary", `${title} (${rows.length})`), list(rows));

export function facts(table) {
  return h(
    "dl.facts",
    Object.entries(table).map(([term, value]) => value && [h("dt", term), h("dd", value)]),
  );
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
