import { button, dialog } from "./controls.js";
import { dotted, field, h, list, persons, row, sentence } from "./dom.js";
import { waitingList } from "./roster.js";
import { ruleForm } from "./rule_form.js";

/** Names that read the same are one group to a device, which would give it the new form's rule. */
function key(name) {
  const visible = name.replace(/\p{Cf}/gu, "").normalize("NFKC");
  return visible.toLowerCase().toUpperCase().trim().replace(/\s+/g, " ");
}

export function editGroup(api, roster, known) {
  const name = h("input", { required: true, autocomplete: "off" });
  const form = ruleForm(api, roster, known?.rule, !known && field("Name", name));
  dialog(known ? `Limit the group ${known.group}` : "New group", form.element, "Save", async () => {
    const group = known?.group ?? name.value.trim();
    const taken = !known && roster.groups.some(([one]) => key(one.group) === key(group));
    if (taken) throw new Error("there is a group of that name already; change it in the list, or choose another name");
    await api.change(
      "SetGroupRule",
      null,
      { group, change: await form.read(), seen: roster.seen },
      () => `Saved the group ${group}`,
    );
  }).classList.add("wide");
}

/** `copies` are the group as each device has it. */
function groupRow(api, roster, copies) {
  const [{ group }] = copies;
  const members = roster.everyone.filter(({ entries }) => entries.some((entry) => entry.group === group)).length;
  const rules = [...new Set(copies.map(({ door }) => door))];
  const remove = () => api.change("DeleteGroup", null, { group }, () => `Deleted the group ${group}`);
  const confirm = () => dialog(`Delete the group ${group}?`, h("p", "It has no members."), "Delete", remove, "danger");
  return row(
    h("strong", h("bdi", group)),
    dotted(rules.length > 1 ? "The devices differ" : sentence(rules[0]), persons(members)),
    button("Change", () => editGroup(api, roster, copies[0]), "plain", `Change the group ${group}`),
    !members && button("Delete", confirm, "danger", `Delete the group ${group}`),
  );
}

export function groupList(api, roster) {
  return [waitingList(roster.others), list(roster.groups.map((copies) => groupRow(api, roster, copies)))];
}
