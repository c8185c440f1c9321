// Each person's access: what it is, and the forms and buttons that change it.
import { button, dialog, toast } from "./controls.js";
import { badge, dotted, field, h, options, sentence } from "./dom.js";
import { announce, concerning } from "./outcomes.js";
import { ruleForm } from "./rule_form.js";

const KEPT_OUT = {
  expired: ["Expired", "bad"],
  not_started: ["Not begun", "warn"],
  out_of_hours: ["Outside their hours now"],
  clock_not_set: ["Kept out: clock not set", "bad"],
};

export const ownRule = ({ entries }) => entries.find(({ rule }) => rule)?.rule;

export async function clearWait(api, person) {
  const outcomes = await api.ask("ClearWait", { who: person.person });
  toast(announce(person.entries ? concerning(person, outcomes) : outcomes, ({ name }) => `${name} may try again now`));
}

export function regroup(api, { groups, seen }, person) {
  const input = h("input", { name: "group", value: person.group, list: "groups", autocomplete: "off" });
  const known = h(
    "datalist",
    { id: "groups" },
    groups.map(([{ group }]) => h("option", { value: group })),
  );
  const help = "Leave it empty for no group. A move never adds to anyone's access.";
  dialog("Move to a group", [field("Group", input, help), known], "Move", (form) =>
    api.change(
      "SetGroup",
      person,
      { group: form.group.trim() || null, seen },
      ({ name, group }) => `${name} is in ${group ?? "no group"}`,
    ),
  );
}

/** `roster` is set at each drawing. A form keeps the one that it opened with, so that a later denial wins. */
export class Access {
  #denied = new Map(); // by person: their entries before the denial, and what had been seen after it

  constructor(api) {
    this.api = api;
  }

  /** One of several may be chosen in the form. */
  edit(candidates) {
    const { api, roster } = this;
    const [only] = candidates.length === 1 ? candidates : [];
    const limits = roster.groups.map(([{ group, door }]) => [group, `${group} (limited to ${door})`]);
    const group = h("select", options([["", "No group"], ...limits]));
    const onchange = () => (group.value = candidates[who.value]?.group ?? "");
    const who = h(
      "select",
      { required: true, onchange },
      options([["", "Choose…"], ...candidates.map(({ name }, n) => [n, name])]),
    );
    group.value = only?.group ?? "";
    const form = ruleForm(api, roster, only && ownRule(only), [
      !only && field("Person", who),
      limits.length && field("Group", group),
    ]);
    const everywhere = api.many && h("p.quiet", `This sets the same rule on ${api.label}.`);
    dialog(
      only ? `Allow ${only.name} at the door` : "Allow at the door",
      [form.element, everywhere],
      "Allow",
      async () => {
        const person = only ?? candidates[who.value];
        const move = group.value === (person.group ?? "") ? {} : { group: group.value || null };
        const done = ({ name, changed }) =>
          changed ? `Saved the rule for ${name}` : [`${name} had that rule already`, "plain"];
        await api.change("Allow", person, { change: await form.read(), seen: roster.seen, ...move }, done);
      },
    ).classList.add("wide");
  }

  async #deny(person) {
    const undo = { entries: person.entries.filter(({ rule }) => rule) };
    this.#denied.set(person.person, undo);
    try {
      await this.api.change("SetDoor", person, { rule: null }, () => `Denied ${person.name}`);
      undo.seen = this.roster.seen;
    } catch (error) {
      this.#denied.delete(person.person);
      throw error;
    }
  }

  /** Each device gets back the rule that it had. */
  async #undo(person) {
    const { entries, seen } = this.#denied.get(person.person);
    if (!seen) return;
    this.#denied.delete(person.person);
    const back = ({ device, rule }) =>
      this.api.at(device).call("change", { type: "SetDoor", who: person.person, rule, seen });
    try {
      toast(announce((await Promise.all(entries.map(back))).flat(), () => `${person.name} has their rule back`));
    } finally {
      await this.api.changed();
    }
  }

  /** Someone who has just been denied keeps their row, so that the rest do not move. */
  wasDenied(person) {
    const holds = !ownRule(person) || person.waiting.at(-1)?.what === "deny";
    return holds && this.#denied.get(person.person)?.entries.length > 0;
  }

  describe({ entries }) {
    if (!entries.length) return h("p", "Not allowed");
    const words = ({ door, group }) => (door ?? "not allowed") + (group ? ` (in ${group})` : "");
    const same = Map.groupBy(entries, words);
    if (same.size === 1) return h("p", sentence(words(entries[0])));
    return [...same].map(([text, some]) => h("p", dotted(some.map(({ device }) => device).join(", "), text)));
  }

  marks(person) {
    if (this.wasDenied(person) && !ownRule(person)) return badge("Denied", "bad");
    return [...new Set(person.entries.map(({ keptOut }) => keptOut))].map((why) => why && badge(...KEPT_OUT[why]));
  }

  buttons(person) {
    // A row is not drawn again for a change that does not show in it.
    const latest = () => this.roster.everyone.find((one) => one.person === person.person) ?? person;
    const named = (label, action, style) => button(label, action, style, `${label} ${person.name}`);
    if (this.wasDenied(person)) return button("Undo", () => this.#undo(person), "plain", `Undo denying ${person.name}`);
    const mayHaveAccess = ownRule(person) || person.waiting.length || person.entries.some(({ stale }) => stale);
    return [
      named(ownRule(person) ? "Change" : "Allow", () => this.edit([latest()])),
      mayHaveAccess && named("Deny", () => this.#deny(latest()), "danger"),
    ];
  }
}
