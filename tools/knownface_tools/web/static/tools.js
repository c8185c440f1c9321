import { announce, gathered, silences, troubles } from "./api.js";
import { calibration } from "./calibration.js";
import { badge, button, card, count, dialog, download, field, fill, h, heading, list, note } from "./dom.js";
import { refresh, row, toast, when } from "./dom.js";

const secret = (name, more) => h("input", { name, type: "password", required: true, autocomplete: "off", ...more });

function backUp(api) {
  const fields = [
    field("Passphrase", secret("passphrase"), "Without it, the backup cannot be opened."),
    field("Passphrase again", secret("again")),
  ];
  dialog("Back up", fields, "Download", async ({ passphrase, again }) => {
    if (passphrase !== again) throw new Error("the two passphrases differ; type them again");
    download(`${api.place || "knownface"}.backup`, await (await api.send("backup", { passphrase })).blob());
  });
}

function restore(api, result) {
  const fields = [
    field("Backup file", h("input", { name: "file", type: "file", required: true })),
    field("Passphrase", secret("passphrase")),
  ];
  dialog(`Restore to ${api.label}`, fields, "Restore", async ({ file, passphrase }) => {
    api.checkSize(file);
    const people = await api.call("restore", file, { headers: { Passphrase: encodeURIComponent(passphrase) } });
    const missed = people.filter(({ outcomes }) => outcomes.some(({ error }) => error));
    fill(
      result,
      note(
        missed.length ? "warn" : "good",
        `Restored ${people.length - missed.length} of ${count(people.length, "person", "people")}.`,
      ),
      missed.length && list(missed.map(({ name, outcomes }) => row([h("bdi", name), troubles(outcomes)]))),
    );
  });
}

function backups(api) {
  const result = h(".stack", { role: "status" });
  return card(
    "Backup",
    h("p.quiet", "An encrypted file of one gallery. Restoring adds its people, and nobody who was removed comes back."),
    h(
      ".line",
      !api.many && button("Back up", () => backUp(api)),
      button("Restore", () => restore(api, result)),
    ),
    result,
  );
}

function keyRow(api, { key, role, label, paired_at, device }) {
  const submit = async () => {
    const outcomes = await api.ask("RevokeKey", { key });
    toast(announce(outcomes, () => "Revoked the key"));
    refresh();
  };
  const text = `It loses its access to ${api.label} at once. If it is this computer's key, you will have to pair again.`;
  const revoke = () => dialog(`Revoke the key of ${label}?`, h("p", text), "Revoke", submit, "danger");
  const detail = [h("code", key), ` · paired ${when(paired_at)}`, api.many && ` with ${device}`];
  return row(h("bdi", label), detail, badge(role), button("Revoke", revoke, "danger", `Revoke key ${key}`));
}

export async function tools(api, view) {
  const keys = h(".stack", h("p.empty", "Loading…"));
  fill(view, heading("Tools"), calibration(api), backups(api), card("Paired keys", keys));
  const outcomes = await api.ask("ListKeys");
  const rows = gathered(outcomes, "keys").map((key) => keyRow(api, key));
  fill(keys, silences(outcomes), list(rows, outcomes.some(({ reply }) => reply) ? "No keys are paired." : "Unknown."));
}
