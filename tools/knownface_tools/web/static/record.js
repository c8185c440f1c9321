// One device's record of a person's face: how good it is, its samples, and its corrections.
import { button, dialog } from "./controls.js";
import { author, badge, card, count, dotted, facts, h, list, note, row, sentence, when } from "./dom.js";
import { quality } from "./roster.js";

const LIMITED_BY = {
  tree: "how their samples vary",
  cap: "the limit that keeps strangers out",
  crowding: "how common a face it is",
  "look-alike": "a look-alike",
  correction: "a correction",
};

function sampleRow(api, person, { id, origin, added_at, learned, stray }, matched) {
  const submit = () => api.change("RemoveSample", person, { sample: id }, () => "Deleted the sample");
  const confirm = () => dialog("Delete this sample?", h("p", origin), "Delete", submit, "danger");
  const item = row(
    origin,
    dotted(when(added_at), id === matched && "nearest to that match"),
    learned && badge("Learned from a visit"),
    stray && badge("Unlike the rest", "warn"),
    button("Delete", confirm, "plain", `Delete sample ${origin}`),
  );
  item.ariaCurrent = id === matched ? "true" : null;
  return item;
}

function correctionRow(api, person, { id, origin, added_at, forced }) {
  const submit = () => api.change("UndoCorrection", person, { correction: id }, () => "Took the correction back");
  const text = `The face in ${origin} may be taken for ${person.name} again.`;
  const confirm = () => dialog("Take this correction back?", h("p", text), "Take back", submit, "danger");
  return row(origin, when(added_at), forced && badge("A twin"), button("Take back", confirm));
}

export function record(api, person, { device, reply }, matched) {
  const first = ({ id, stray }) => 2 * (id === matched) + stray;
  const samples = reply.sample_list.toSorted((a, b) => first(b) - first(a));
  const learned = reply.learned ? `, and ${count(reply.learned, "learned look")}` : "";
  return card(
    device ? `Enrollment on ${device}` : "Enrollment",
    reply.warnings.map((warning) => note("warn", sentence(warning))),
    facts({
      Quality: h(".line", quality(reply)),
      Enrolled: `${when(reply.enrolled_at)}, by ${author(reply.enrolled_by)}`,
      Tolerance: `A face may differ by ${reply.radius.toFixed(2)} and count as theirs, as set by ${LIMITED_BY[reply.decided_by]}`,
      "Most like": reply.nearest && [h("bdi", reply.nearest), `, who differs by ${reply.gap.toFixed(2)}`],
    }),
    h(
      "details",
      { open: Boolean(matched) },
      h("summary", count(reply.samples, "sample") + learned),
      h(".scroll", list(samples.map((sample) => sampleRow(api, person, sample, matched)))),
    ),
    reply.corrections.length &&
      h(
        "details",
        h("summary", `${count(reply.corrections.length, "correction")}: faces that are not theirs`),
        list(reply.corrections.map((correction) => correctionRow(api, person, correction))),
      ),
  );
}
