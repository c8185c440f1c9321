import { gathered, silences } from "./api.js";
import { badge, button, card, dialog, field, fill, h, heading, list, personLink, refresh, row } from "./dom.js";
import { sentence, when } from "./dom.js";
import { roster } from "./people.js";

const LOG_PAGE = 100;
const TONES = { opened: "good", verified: "good", denied: "bad", refused: "bad" };

function today() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** `rule` is as a device describes it: "HOURS, until DATE". */
function editRule(api, candidates, rule) {
  const [hours, until] = (rule ?? "").replace("any time", "").split(", until ");
  const options = candidates.map(({ name }, value) => h("option", { value }, name));
  const choice = h("select", { name: "who", required: true }, h("option", { value: "" }, "Choose…"), options);
  const fields = [
    candidates.length > 1 ? field("Person", choice) : h("p", h("strong", candidates[0].name)),
    field(
      "Hours",
      h("input", { name: "hours", value: hours, placeholder: "Any time", autocomplete: "off" }),
      "Such as Mon-Fri 08:00-18:00, Sat 10:00-14:00, in the device's time zone.",
    ),
    field("Last day", h("input", { name: "until", type: "date", value: until, min: today() }), "For a guest."),
    h("p.quiet", `This applies to ${api.label}.`),
  ];
  dialog("Allow at the door", fields, "Allow", async (form) => {
    const rule = { hours: form.hours.trim(), until: form.until || null };
    await api.change("SetDoor", candidates[form.who ?? 0], { rule }, ({ name }) => `Allowed ${name}`);
    refresh();
  });
}

/** A device that is off reports only names. */
const unknown = ({ entries }) => entries.some(({ samples }) => !samples);
const firstRule = ({ entries }) => entries.find(({ door }) => door)?.door;

function describeRules(api, { entries }) {
  const own = ({ door, samples }) => (samples ? (door ?? "not allowed") : "unknown while it is off");
  return entries.map((entry) => (api.many ? `${entry.device}: ${own(entry)}` : sentence(own(entry)))).join(" · ");
}

function ruleButtons(api, person) {
  const rule = firstRule(person);
  const deny = async () => {
    await api.change("SetDoor", person, { rule: null }, () => `Denied ${person.name}`);
    refresh();
  };
  return [
    button(rule ? "Change" : "Allow", () => editRule(api, [person], rule)),
    (rule || unknown(person)) && button("Deny", deny, "danger"),
  ];
}

export function doorCard(api, person) {
  return card("Door", h(".line", h("p.grow", describeRules(api, person)), ruleButtons(api, person)));
}

async function showLog(api, element, count) {
  const outcomes = await api.ask("ReadLog", { count });
  const entries = gathered(outcomes, "entries").reverse();
  if (api.many) entries.sort((a, b) => b.time.localeCompare(a.time));
  const rows = entries.slice(0, count).map(({ time, device, what, name, detail }) => {
    const about = [when(time), api.many && device, detail].filter(Boolean).join(" · ");
    return row(h("bdi", name ?? "Unknown"), about, badge(sentence(what), TONES[what]));
  });
  const more = rows.length === count && button("Show older entries", () => showLog(api, element, count * 5));
  fill(element, silences(outcomes, "Its log is not shown."), list(rows, "No entries."), more && h(".line", more));
}

export async function door(api, view) {
  const log = h(".stack");
  const [{ everyone, notes }] = await Promise.all([roster(api), showLog(api, log, LOG_PAGE)]);
  const rules = everyone
    .filter(firstRule)
    .map((person) => row(personLink(person), describeRules(api, person), ruleButtons(api, person)));
  const others = everyone.filter((person) => !firstRule(person));
  const empty = everyone.some(unknown)
    ? "A device that is off does not show its rules."
    : "Nobody may open the door until you allow them.";
  fill(
    view,
    heading("Door", others.length && button("Allow someone", () => editRule(api, others), "primary")),
    notes,
    card("Who may come in", list(rules, empty)),
    card("Audit log", log),
  );
}
