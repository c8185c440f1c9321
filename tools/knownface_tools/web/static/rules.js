// Each person's access: what it is, and the forms and buttons that change it.
import { button, dialog, toast } from "./controls.js";
import { badge, field, fill, h, options } from "./dom.js";
import { announce, concerning } from "./outcomes.js";
import { afterWaiting, byDevice } from "./roster.js";
import { differences, ruleForm } from "./rule_form.js";

const KEPT_OUT = {
  expired: ["Expired", "bad"],
  not_started: ["Not begun", "warn"],
  out_of_hours: ["Outside their hours now"],
  clock_not_set: ["Kept out: clock not set", "bad"],
};

export const ownRule = ({ entries }) => entries.find(({ rule }) => rule)?.rule;
export const comingRule = ({ coming }) => coming.find(({ rule }) => rule)?.rule;
const words = ({ door, group }) => (door ?? "not allowed") + (group ? ` (in ${group})` : "");
const groupsOf = ({ coming }) => JSON.stringify(coming.map(({ device, group }) => [device, group]));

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
  #denied = new Map(); // by person: their rules and groups before the denial, and what had been seen after it

  constructor(api) {
    this.api = api;
  }

  /** One of several may be chosen in the form. */
  edit(candidates) {
    const { api, roster } = this;
    const [only] = candidates.length === 1 ? candidates : [];
    const chosen = () => only ?? candidates[who.value];
    const rule = only && comingRule(only);
    const differing = rule && differences(only.coming, words);
    // A first rule that still waits may be refused, and an edit alone would then leave the rest open.
    const isWhole = !rule || !(ownRule(only) || differing);
    const limitOf = (copies) => [...new Set(copies.map(({ door }) => door))].join(" or ");
    const limits = new Map([...roster.comingGroups].map(([name, copies]) => [name, limitOf(copies)]));
    const limit = h(".stack", { role: "status" });
    let picked = false; // the group, by the user

    const showGroup = () => {
      const theirs = chosen()?.coming.find(({ group }) => group)?.group;
      if (!picked) group.value = theirs ?? "";
      const [name, effect] = group.value
        ? [group.value, "That holds on top of this rule."]
        : [!isWhole && theirs, "They keep that limit in each part that you do not edit."];
      fill(limit, limits.has(name) && h("p", `The group ${name} is limited to ${limits.get(name)}. ${effect}`));
    };
    const onchange = ({ target }) => {
      picked = target === group || (picked && group.value !== "");
      showGroup();
    };
    const named = [...limits].map(([name, door]) => [name, `${name} (limited to ${door})`]);
    const group = h("select", { onchange }, options([["", "No group"], ...named]));
    const who = h(
      "select",
      { required: true, onchange },
      options([["", "Choose…"], ...candidates.map(({ name }, n) => [n, name])]),
    );
    showGroup();
    const more = [!only && field("Person", who), limits.size && field("Group", group)];
    const form = ruleForm(api, roster, rule, { more, differing, limit });
    const everywhere = api.many && !differing && h("p.quiet", `This is saved on ${api.label}.`);
    dialog(
      only ? `Allow ${only.name} at the door` : "Allow at the door",
      [form.element, everywhere],
      "Allow",
      async () => {
        const { whole, edited } = await form.read();
        const move = picked || (isWhole && group.value) ? { group: group.value || null } : {};
        const done = ({ name, changed }) =>
          changed ? `Saved the rule for ${name}` : [`${name} had that rule already`, "plain"];
        await api.change("Allow", chosen(), { change: isWhole ? whole : edited, seen: roster.seen, ...move }, done);
      },
    ).classList.add("wide");
  }

  /** A row is not drawn again for a change that does not show in it. */
  #latest(person) {
    return this.roster.everyone.find((one) => one.person === person.person) ?? person;
  }

  async #deny(person) {
    const undo = { entries: person.coming.filter(({ rule }) => rule), groups: groupsOf(person) };
    this.#denied.set(person.person, undo);
    try {
      await this.api.change("SetDoor", person, { rule: null }, () => `Denied ${person.name}`);
      undo.seen = this.roster.seen;
    } catch (error) {
      this.#denied.delete(person.person);
      throw error;
    }
  }

  /** Each device gets back the rule that it had, or was about to have. */
  async #undo(person) {
    const { entries, seen } = this.#denied.get(person.person) ?? {};
    if (!seen) return;
    await this.api.changed();
    if (!this.wasDenied(this.#latest(person)))
      throw new Error("nothing was undone, as their access has changed since; look at it again");
    this.#denied.delete(person.person);
    const back = ({ device, rule }) =>
      this.api.at(device).call("change", { type: "SetDoor", who: person.person, rule, seen });
    const sent = Promise.all(entries.map(back)).then((outcomes) => outcomes.flat());
    await this.api.report(sent, null, () => `${person.name} has their rule back`);
  }

  /** Someone who has just been denied keeps their row and its Undo. In another group, the old rule could admit more. */
  wasDenied(person) {
    const undo = this.#denied.get(person.person);
    return undo?.entries.length > 0 && !comingRule(person) && undo.groups === groupsOf(person);
  }

  describe({ entries, coming }) {
    const [now, then] = [entries.length ? entries : [{}], coming].map((copies) => byDevice(copies, words));
    return [now.map((line) => h("p", line)), afterWaiting(now, then)];
  }

  marks(person) {
    if (this.wasDenied(person) && !ownRule(person)) return badge("Denied", "bad");
    return [...new Set(person.entries.map(({ keptOut }) => keptOut))].map((why) => why && badge(...KEPT_OUT[why]));
  }

  /** They share a `name`, so that the focus passes from one that goes to the first that takes its place. */
  buttons(person) {
    const named = (label, action, style, verb = label) =>
      Object.assign(button(label, action, style, `${verb} ${person.name}`), { name: person.person });
    if (this.wasDenied(person)) return named("Undo", () => this.#undo(person), "plain", "Undo denying");
    const mayHaveAccess = ownRule(person) || person.waiting.length || person.entries.some(({ stale }) => stale);
    return [
      named(comingRule(person) ? "Change" : "Allow", () => this.edit([this.#latest(person)])),
      mayHaveAccess && named("Deny", () => this.#deny(this.#latest(person)), "danger"),
    ];
  }
}
