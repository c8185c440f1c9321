import { answered, noDaemon, silences } from "./api.js";
import { badge, card, count, fill, h, heading, personLink, row, update } from "./dom.js";

const KEPT = 200;
const GAP_MS = 1000;
const LOOKS = {
  arrived: ["Arrived", "good"],
  verified: ["Verified", "good"],
  stranger: ["Stranger", "warn"],
  prompt: ["Prompt"],
  left: ["Left"],
};

function reason({ person, distance, radius, sample, proof }) {
  return [
    `distance ${distance.toFixed(2)}, within radius ${radius.toFixed(2)} of sample `,
    h("a", { href: `#person/${person}/${sample}` }, h("code", sample)),
    proof && `, proved by a ${proof}`,
  ];
}

function eventRow(api, event) {
  const origin = [new Date(event.time * 1000).toLocaleTimeString(), api.many && event.device].filter(Boolean);
  const detail = event.sample ? reason(event) : event.type === "stranger" ? "fits nobody who is enrolled" : event.text;
  const closeness = { value: event.distance, max: event.radius, "aria-label": "Distance, as a share of the radius" };
  return row(
    event.name ? personLink(event) : `Track ${event.track}`,
    [origin.join(" · "), detail && [" · ", detail]],
    event.sample && h("meter", closeness),
    badge(...LOOKS[event.type]),
  );
}

function inView(api, { device, reply: { state } }) {
  const faces = [...state.present, state.strangers && count(state.strangers, "stranger")].filter(Boolean);
  const text = state.camera === "ok" ? faces.join(", ") || "Nobody" : `The camera is ${state.camera}`;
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
    const outcomes = await api.ask("Events", api.many ? {} : [...cursors.values()][0]);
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
    return good.length && !api.many;
  };
  const fail = (error) => {
    update(problems, noDaemon(api, error));
    update(now, h("p.quiet", "Unknown"));
  };
  await api.repeat(() => step().catch(fail), GAP_MS);
}
