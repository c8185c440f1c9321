import { button, dialog } from "./controls.js";
import { card, download, field, fill, h, heading, note, update } from "./dom.js";
import { photosCard } from "./looks.js";
import { answered, concerning, refused, troubles } from "./outcomes.js";
import { record } from "./record.js";
import { roster, waitingFor } from "./roster.js";
import { Access, clearWait, regroup } from "./rules.js";

function rename(api, person) {
  const input = h("input", { name: "name", value: person.name, required: true, autocomplete: "off" });
  dialog("Rename", field("New name", input), "Rename", ({ name }) =>
    api.change("Rename", person, { name }, (reply) => `Renamed to ${reply.name}`),
  );
  input.select();
}

function remove(api, person) {
  const submit = async () => {
    await api.change("Remove", person, {}, () => `Removed ${person.name}`);
    location.hash = "people";
  };
  const text = `This erases their name and samples from ${api.label}. A backup will not bring them back.`;
  dialog(`Remove ${person.name}?`, h("p", text), "Remove", submit, "danger");
}

async function exportPerson(api, { person }) {
  const outcomes = await api.ask("Show", { who: person, with_templates: true });
  const records = answered(outcomes).map(({ device, reply }) => (device ? { device, ...reply } : reply));
  if (!records.length) throw new Error(outcomes[0].error);
  download(`knownface-${person}.json`, new Blob([JSON.stringify(api.many ? records : records[0])]));
}

function doorCard(api, access, who) {
  const hasRelay = access.roster.doors.some(({ reply }) => reply.door.relay);
  return card(
    "Door",
    h(".line", h(".grow", access.describe(who)), h(".ends", access.marks(who), access.buttons(who))),
    h(
      ".line",
      button("Move to a group", () => regroup(api, access.roster, who)),
      hasRelay && button("End a wait after failed tries", () => clearWait(api, who)),
    ),
  );
}

function heldLogin(api, who, seen) {
  const allow = () => api.change("AllowLogin", who, { seen }, () => `${who.name} may log in again`);
  const text = "This face came from a backup or another device, so it logs nobody in.";
  return note("plain", h(".line", h("p.grow", text), button("Let it log in", allow)));
}

export async function person(api, view, id, matched) {
  const [top, access] = [h(".stack"), new Access(api)];
  let who;
  const photos = photosCard(api, () => ({ ...who, seen: access.roster.seen }));
  await api.follow(async () => {
    const [now, outcomes] = await Promise.all([roster(api), api.probe("Show", { who: id })]);
    const found = now.everyone.find(({ person }) => person === id);
    [access.roster, who, photos.hidden] = [now, found ?? who, !found && !api.held];
    if (!found) return update(top, now.notes, note("warn", `That person is not enrolled on ${api.label}.`));
    const theirs = who.entries.length ? concerning(who, outcomes) : [];
    update(
      top,
      heading(h("bdi", who.name)),
      h(
        ".line",
        h("a.button.primary", { href: `#enroll/${id}` }, "Add a look"),
        button("Rename", () => rename(api, who)),
        answered(theirs).length && button("Export", () => exportPerson(api, who)),
        button("Remove", () => remove(api, who), "danger"),
      ),
      who.waiting.length && note("warn", waitingFor(api, who)),
      now.notes,
      troubles(refused(theirs)),
      who.entries.some(({ login_held }) => login_held) && heldLogin(api, who, now.seen),
      answered(theirs).map((outcome) => record(api, who, outcome, matched)),
      doorCard(api, access, who),
    );
  });
  fill(view, top, photos);
}
