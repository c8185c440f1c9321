import { button, dialog } from "./controls.js";
import { dotted, field, h, list, persons, row } from "./dom.js";
import { afterWaiting, byDevice, waitingList } from "./roster.js";
import { differences, ruleForm } from "./rule_form.js";

const words = ({ door }) => door ?? "no such group";

/** With no `known` name, it makes a group. */
export function editGroup(api, roster, known) {
  const name = h("input", { required: true, autocomplete: "off" });
  const copies = roster.comingGroups.get(known) ?? [];
  const everywhere = roster.devices.map((device) => copies.find((one) => one.device === device) ?? { device });
  const differing = differences(everywhere, words);
  const form = ruleForm(api, roster, copies[0]?.rule, { more: !known && field("Name", name), differing });
  dialog(known ? `Limit the group ${known}` : "New group", form.element, "Save", async () => {
    const group = known ?? name.value.trim();
    const sent = api.call("group", { group, new: !known, ...(await form.read()), seen: roster.seen });
    await api.report(sent, null, () => `Saved the group ${group}`);
  }).classList.add("wide");
}

/** `copies` are the group as each device has it. */
function groupRow(api, roster, copies) {
  const [{ group }] = copies;
  const members = roster.everyone.filter(({ entries }) => entries.some((entry) => entry.group === group)).length;
  const [now, then] = [copies, roster.comingGroups.get(group) ?? []].map((some) => byDevice(some, words));
  const remove = () => api.change("DeleteGroup", null, { group }, () => `Deleted the group ${group}`);
  const confirm = () => dialog(`Delete the group ${group}?`, h("p", "It has no members."), "Delete", remove, "danger");
  return row(
    [h("strong", h("bdi", group)), afterWaiting(now, then)],
    dotted(now.length > 1 ? "The devices differ" : now[0], persons(members)),
    button("Change", () => editGroup(api, roster, group), "plain", `Change the group ${group}`),
    !members && button("Delete", confirm, "danger", `Delete the group ${group}`),
  );
}

export function groupList(api, roster) {
  return [waitingList(roster.others), list(roster.groups.map((copies) => groupRow(api, roster, copies)))];
}
