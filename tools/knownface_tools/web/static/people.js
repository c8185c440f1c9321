import { count, dotted, fill, h, heading, list, offer, options, personLink, persons, row, update } from "./dom.js";
import { devicesOf } from "./outcomes.js";
import { quality, roster, waitingFor } from "./roster.js";

const hasRule = ({ entries }) => entries.some(({ door }) => door);
const hasEnded = ({ entries }) => entries.some(({ keptOut }) => keptOut === "expired");
const FILTERS = {
  "": ["Everyone", () => true],
  weak: ["Weak enrollment", ({ entries }) => entries.some(({ concerns }) => concerns?.includes("weak"))],
  allowed: ["Has door access", ({ entries }) => entries.some(({ door, keptOut }) => door && keptOut !== "expired")],
  expired: ["Access has expired", hasEnded],
  none: ["No door access", (person) => !hasRule(person)],
  waiting: ["Changes waiting", ({ waiting }) => waiting.length],
};
// Letters that Unicode does not take apart into a plain letter and a mark.
const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ħ: "h", ß: "ss", æ: "ae", œ: "oe", þ: "th", "’": "'" };

function plain(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[^ -~]/g, (letter) => LETTERS[letter] ?? letter);
}

function personRow(api, person) {
  const { entries, name, samples, group } = person;
  const access = hasEnded(person) ? "door access expired" : hasRule(person) && "has door access";
  const where = api.many && entries.length && `on ${devicesOf(entries)}`;
  const detail = entries.length
    ? dotted(count(samples, "sample"), group && h("bdi", group), access, where)
    : "Not enrolled yet";
  const item = row([personLink(person), waitingFor(api, person)], detail, quality(person));
  item.prepend(h("span.avatar", { "aria-hidden": "true" }, [...name][0].toUpperCase()));
  return item;
}

export async function people(api, view) {
  const [title, notices, found] = [h("span"), h(".stack"), h("section.card")];
  const search = h("input", { type: "search", placeholder: "Find a name", "aria-label": "Find a name" });
  const only = h(
    "select",
    { "aria-label": "Show" },
    options(Object.entries(FILTERS).map(([key, [label]]) => [key, label])),
  );
  const group = h("select", { "aria-label": "Group" });
  const controls = [search, only, group];
  let [everyone, kept] = [[], history.state?.filters];

  const filter = () => {
    const wanted = plain(search.value.trim());
    const inGroup = ({ entries }) => !group.value || entries.some((entry) => entry.group === group.value);
    const some = everyone.filter(
      (one) => plain(one.name).includes(wanted) && FILTERS[only.value][1](one) && inGroup(one),
    );
    const empty = everyone.length ? "Nobody matches." : "Nobody is enrolled yet.";
    update(
      found,
      list(
        some.map((one) => personRow(api, one)),
        empty,
      ),
    );
  };
  const oninput = () => {
    history.replaceState({ ...history.state, filters: controls.map(({ value }) => value) }, "");
    filter();
  };
  const filters = h(".filters", { oninput }, controls);
  await api.follow(async () => {
    const now = await roster(api);
    everyone = now.everyone;
    offer(group, [["", "Any group"], ...now.groups.map(([{ group }]) => [group, group])]);
    kept?.forEach((value, n) => (controls[n].value = value));
    kept = null;
    [filters.hidden, group.hidden] = [!everyone.length, !now.groups.length];
    fill(title, persons(everyone.filter(({ entries }) => entries.length).length));
    update(notices, now.notes);
    filter();
  });
  const links = [
    h("a.button", { href: "#import" }, "Import a sheet"),
    h("a.button.primary", { href: "#enroll" }, "Enroll someone"),
  ];
  fill(view, heading(title, links), notices, filters, found);
}
