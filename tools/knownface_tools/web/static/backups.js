import { button, dialog } from "./controls.js";
import { card, checkbox, count, download, field, fill, h, list, note, persons, row, sentence } from "./dom.js";
import { answered, troubles } from "./outcomes.js";

const secret = (name) => h("input", { name, type: "password", required: true, autocomplete: "off" });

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

function restored(steps) {
  const isDone = ({ outcomes }) => answered(outcomes).length === outcomes.length;
  const isNews = (step) => isDone(step) && step.outcomes.some(({ reply }) => reply.changed);
  const { Restore: faces = [], RestoreRule: rules = [] } = Object.groupBy(steps, ({ type }) => type);
  // Without their face, the rest of a person's steps need no telling.
  const missed = [
    ...Map.groupBy(
      steps.filter((step) => !isDone(step)),
      ({ name }) => name,
    ).values(),
  ].map(([first]) => first);
  const there = faces.filter((step) => isDone(step) && !isNews(step)).length;
  const text = `Restored ${faces.filter(isNews).length} of ${persons(faces.length)}, and ${count(rules.filter(isNews).length, "door rule")}.`;
  return [
    note(missed.length ? "warn" : "good", text, there && ` Already there: ${persons(there)}.`),
    list(missed.map(({ name, outcomes }) => row([h("bdi", sentence(name)), troubles(outcomes)]))),
  ];
}

function confirmRestore(api, { backup, people }, result) {
  const rows = people.map(({ name, door }) => row(h("bdi", name), door ? `Door: ${door}` : "No door access"));
  const fields = [
    h(".scroll", { tabindex: 0 }, list(rows, "It holds nobody.")),
    h("p.quiet", "Access may have been taken away since the backup was made, so none comes back unless you ask."),
    checkbox("rules", "Bring back these door rules too"),
    checkbox("logins", "Let these faces log in again"),
  ];
  dialog(`Restore ${persons(people.length)} to ${api.label}?`, fields, "Restore", async ({ rules, logins }) => {
    fill(
      result,
      restored(await api.call(`backups/${backup}/restore`, { rules: Boolean(rules), logins: Boolean(logins) })),
    );
  });
}

function openBackup(api, result) {
  const fields = [
    field("Backup file", h("input", { name: "file", type: "file", required: true })),
    field("Passphrase", secret("passphrase")),
  ];
  dialog("Restore a backup", fields, "Show what is in it", async ({ file, passphrase }) => {
    api.checkSize(file);
    const headers = { Passphrase: encodeURIComponent(passphrase) };
    confirmRestore(api, await api.call("backups", file, { headers }), result);
  });
}

export function backups(api) {
  const result = h(".stack", { role: "status" });
  return card(
    "Backup",
    h(
      "p.quiet",
      "An encrypted file of one device's people. Restoring adds them, and nobody who was removed comes back.",
    ),
    h(
      ".line",
      !api.many && button("Back up", () => backUp(api)),
      button("Restore a backup", () => openBackup(api, result)),
    ),
    result,
  );
}
