import { badge, card, clock, count, dotted, fill, h, heading, personLink, row, update } from "./dom.js";
import { cameraWords } from "./health.js";
import { REASONS } from "./log.js";
import { answered, silences } from "./outcomes.js";

const KEPT = 200;
const GAP_MS = 1000;
const LOOKS = {
  arrived: ["Recognised", "good"],
  verified: ["Proved", "good"],
  opened: ["Door opened", "good"],
  denied: ["Kept out", "bad"],
  stranger: ["Stranger", "warn"],
  prompt: ["Prompt"],
  left: ["Left"],
};

function explain({ type, person, distance, radius, sample, reason, text }) {
  if (reason) return REASONS[reason];
  if (type === "stranger") return "Fits nobody who is enrolled";
  if (!sample) return text && `Told: “${text}”`;
  const link = h("a", { href: `#person/${person}/${sample}` }, "their nearest sample");
  return [`Differs by ${distance.toFixed(2)}, where ${radius.toFixed(2)} is allowed; see `, link];
}

function eventRow(api, event) {
  const nameless =
    event.type === "opened" ? "The door" : [event.type, event.reason].includes("stranger") ? "A stranger" : "Someone";
  const detail = dotted(clock(event.time * 1000), api.many && event.device, explain(event));
  return row(event.name ? personLink(event) : nameless, detail, badge(...LOOKS[event.type]));
}

function inView(api, { device, reply: { state } }) {
  const faces = [...state.present, state.strangers && count(state.strangers, "stranger")].filter(Boolean);
  const text = state.camera === "ok" ? faces.join(", ") || "Nobody" : cameraWords(state);
  return h("p", api.many && h("span.quiet", `${device}: `), text);
}

export async function live(api, view) {
  const [problems, now, rows] = [h(".stack"), h(".stack.tight"), h("ul.rows", { role: "log" })];
  const none = h("p.empty", "No events yet.");
  const cursors = new Map();
  fill(view, heading("Live"), problems, card("In view", now), card("Events", none, rows));

  const isNew = ({ device, boot, seq }) => {
    const cursor = cursors.get(device);
    return cursor?.boot !== boot || seq > cursor.after;
  };
  const step = async () => {
    // One request goes to every device, so only a lone device can be asked to wait for its next event.
    const outcomes = await api.probe("Events", api.many ? {} : [...cursors.values()][0]);
    const good = answered(outcomes);
    const events = good.flatMap(({ reply }) => reply.events).filter(isNew);
    for (const { reply } of good) cursors.set(reply.state.device, { boot: reply.boot, after: reply.after });
    if (api.many) events.sort((a, b) => a.time - b.time);
    rows.prepend(
      ...events
        .slice(-KEPT)
        .reverse()
        .map((event) => eventRow(api, event)),
    );
    while (rows.children.length > KEPT) rows.lastChild.remove();
    none.hidden = rows.children.length > 0;
    update(problems, silences(outcomes));
    update(now, good.length ? good.map((one) => inView(api, one)) : h("p.quiet", "Unknown"));
    return good.length > 0 && !api.many;
  };
  api.repeat(step, GAP_MS);
}
