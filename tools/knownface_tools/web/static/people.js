import { gathered, silences } from "./api.js";
import { badge, card, count, fill, h, heading, list, personLink, row } from "./dom.js";

/** Each person once, with their entry from every device that has them. */
export async function roster(api) {
  const outcomes = await api.call("people");
  const everyone = [...Map.groupBy(gathered(outcomes, "people"), ({ person }) => person).values()]
    .map((entries) => ({ ...(entries.find(({ samples }) => samples) ?? entries[0]), entries }))
    .sort((a, b) => a.name.localeCompare(b.name));
  const notes = silences(outcomes, "People are shown as last reported, and changes wait until it is back.");
  return { everyone, notes };
}

export function quality({ warnings }) {
  if (!warnings) return null;
  if (!warnings.length) return badge("Good", "good");
  return warnings.map((warning) => badge(warning.startsWith("weak") ? "Weak" : "Look-alike", "warn"));
}

function personRow(api, person) {
  const { entries, name, samples, door } = person;
  const devices = entries.length > 3 ? count(entries.length, "device") : entries.map(({ device }) => device).join(", ");
  const detail = [samples && count(samples, "sample"), door && "may open the door", api.many && `on ${devices}`];
  const item = row(personLink(person), detail.filter(Boolean).join(" · "), quality(person));
  item.prepend(h("span.avatar", { "aria-hidden": "true" }, [...name][0].toUpperCase()));
  return item;
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export async function people(api, view) {
  const { everyone, notes } = await roster(api);
  const rows = everyone.map((person) => ({ key: folded(person.name), item: personRow(api, person) }));
  const found = card(null);
  const filter = (text) => {
    const wanted = folded(text.trim());
    const items = rows.filter(({ key }) => key.includes(wanted)).map(({ item }) => item);
    fill(found, list(items, rows.length ? "Nobody has that name." : "Nobody is enrolled yet."));
  };
  const oninput = ({ target }) => filter(target.value);
  filter("");
  fill(
    view,
    heading(count(everyone.length, "person", "people"), h("a.button.primary", { href: "#enroll" }, "Enroll someone")),
    notes,
    rows.length > 8 && h("input", { type: "search", placeholder: "Find a name", "aria-label": "Find a name", oninput }),
    found,
  );
}
