import { backups } from "./backups.js";
import { calibration } from "./calibration.js";
import { button, dialog, toast } from "./controls.js";
import { badge, card, dotted, field, fill, h, heading, list, row, sentence, unnamedKey, update, when } from "./dom.js";
import { announce, answered, gathered, silences } from "./outcomes.js";

const ROLES = { admin: "May manage everything", workstation: "May only ask for proof" };

function keyRow(api, { key, role, label, paired_at, device, this_computer }) {
  const ask = (type, done) => async (form) => {
    toast(announce(await api.at(device).ask(type, { key, ...form }), () => done));
    await api.changed();
  };
  const name = label || unnamedKey(key);
  const loser = this_computer ? "This is the computer that you are using. It" : "That computer";
  const text = `${loser} loses its access to ${device ?? "this computer"} at once, and would have to pair again.`;
  const revoke = () =>
    dialog(`Revoke the key of ${name}?`, h("p", text), "Revoke", ask("RevokeKey", "Revoked the key"), "danger");
  const input = () => h("input", { name: "label", value: label, required: true, autocomplete: "off" });
  const rename = () => dialog("Whose key is it?", field("Name", input()), "Save", ask("LabelKey", "Named the key"));
  return row(
    h("bdi", label || sentence(name)),
    dotted(ROLES[role], `paired ${when(paired_at)}`, api.many && `with ${device}`),
    this_computer && badge("This computer", "good"),
    button("Rename", rename, "plain", `Rename the key of ${name}`),
    button("Revoke", revoke, "danger", `Revoke the key of ${name}`),
  );
}

export async function tools(api, view) {
  const keys = h(".stack", h("p.empty", "Loading…"));
  const about = h("p.quiet", `The computers that ${api.label} trusts.`);
  fill(view, heading("Tools"), calibration(api), backups(api), card("Paired keys", about, keys));
  await api.follow(async () => {
    const outcomes = await api.probe("ListKeys");
    const rows = gathered(outcomes, "keys").map((key) => keyRow(api, key));
    update(keys, silences(outcomes), list(rows, answered(outcomes).length && "No keys are paired."));
  });
}
