import { announce, answered, concerning, troubles } from "./api.js";
import { button, card, count, dialog, download, facts, field, fill, h, heading, list, note } from "./dom.js";
import { failure, refresh, row, sentence, when } from "./dom.js";
import { doorCard } from "./door.js";
import { Draft, dropZone } from "./files.js";
import { quality, roster } from "./people.js";

const RADIUS_SET_BY = {
  tree: "how their samples vary",
  cap: "the limit that keeps strangers out",
  "look-alike": "a look-alike",
  correction: "a correction",
};

function rename(api, person) {
  const input = h("input", { name: "name", value: person.name, required: true, autocomplete: "off" });
  dialog("Rename", field("New name", input), "Rename", async (form) => {
    await api.change("Rename", person, { name: form.name }, (reply) => `Renamed to ${reply.name}`);
    refresh();
  });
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

function sampleRow(api, person, sample, matched) {
  const submit = async () => {
    await api.change("RemoveSample", person, { sample: sample.id }, () => "Deleted the sample");
    refresh();
  };
  const confirm = () => dialog("Delete this sample?", h("p", sample.origin), "Delete", submit, "danger");
  const detail = [
    h("code", sample.id),
    ` · ${when(sample.added_at)}`,
    sample.id === matched && " · nearest to that match",
  ];
  const item = row(sample.origin, detail, button("Delete", confirm, "plain", `Delete sample ${sample.id}`));
  item.ariaCurrent = sample.id === matched ? "true" : null;
  return item;
}

function record(api, person, { device, reply }, matched) {
  const samples = reply.sample_list.toSorted((a, b) => (b.id === matched) - (a.id === matched));
  return card(
    device ? `Enrollment on ${device}` : "Enrollment",
    reply.warnings.map((warning) => note("warn", sentence(warning))),
    facts({
      Quality: quality(reply),
      Enrolled: `${when(reply.enrolled_at)}, by ${reply.enrolled_by}`,
      Radius: `${reply.radius.toFixed(2)}, set by ${RADIUS_SET_BY[reply.decided_by]}`,
      Nearest: reply.nearest && [h("bdi", reply.nearest), `, at ${reply.gap.toFixed(2)}`],
      Corrections: reply.refuted_faces && `${count(reply.refuted_faces, "view")} of someone else`,
    }),
    h(
      "details",
      { open: Boolean(matched) },
      h("summary", count(samples.length, "sample")),
      list(samples.map((sample) => sampleRow(api, person, sample, matched))),
    ),
  );
}

function correction(api, who) {
  const { person, name } = who;
  const result = h(".stack", { role: "status" });
  const take = async (files) => {
    const draft = await Draft.start(api);
    await draft.addFiles(files, result);
    const verdict = await draft
      .call("refute", { who: person })
      .then((outcomes) => announce(concerning(who, outcomes), () => `That face no longer matches ${name}`))
      .catch(failure);
    fill(result, verdict, await draft.skipped());
    draft.discard();
  };
  const help = "If someone else was taken for them, give photos or a clip of that other person.";
  return card(["This is not ", h("bdi", name)], h("p.quiet", help), dropZone(take), result);
}

export async function person(api, view, id, matched) {
  const [{ everyone, notes }, outcomes] = await Promise.all([
    roster(api),
    api.ask("Show", { who: id }).catch((error) => [{ device: null, error: error.message }]),
  ]);
  const who = everyone.find(({ person }) => person === id);
  if (!who) return fill(view, notes, note("warn", `That person is not enrolled on ${api.label}.`));
  const theirs = concerning(who, outcomes);
  const records = answered(theirs);
  fill(
    view,
    heading(h("bdi", who.name)),
    h(
      ".line",
      h("a.button.primary", { href: `#enroll/${id}` }, "Add a look"),
      button("Rename", () => rename(api, who)),
      records.length && button("Export", () => exportPerson(api, who)),
      button("Remove", () => remove(api, who), "danger"),
    ),
    notes,
    troubles(theirs.filter(({ unsure }) => !unsure)),
    records.map((outcome) => record(api, who, outcome, matched)),
    doorCard(api, who),
    correction(api, who),
  );
}
