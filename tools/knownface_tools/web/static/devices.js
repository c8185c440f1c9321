import { announce, answered, noDaemon, silences } from "./api.js";
import { badge, button, card, count, dialog, facts, failure, field, fill, h, heading, list, note } from "./dom.js";
import { refresh, row, sentence, toast, update } from "./dom.js";

const GAP_MS = 3000;
const PAUSE_S = 3600;

function duration(seconds) {
  if (seconds < 7200) return count(Math.floor(seconds / 60), "minute");
  return seconds < 172800 ? count(Math.floor(seconds / 3600), "hour") : count(Math.floor(seconds / 86400), "day");
}

function health({ reply }) {
  const tone = { ok: "good", idle: "plain", paused: "warn", starting: "warn" }[reply.camera] ?? "bad";
  return card(
    reply.device,
    reply.faults.map((fault) => note("bad", sentence(fault))),
    facts({
      Camera: badge(reply.camera === "ok" ? "Working" : sentence(reply.camera), tone),
      People: `${reply.people} of ${reply.capacity}`,
      Profile: `${reply.profile}, with proof by ${reply.proof}`,
      Door: reply.door ? "has a relay" : "none",
      Broker: reply.broker ?? "none",
      Running: `${duration(reply.uptime_s)}, version ${reply.version}`,
    }),
  );
}

function deviceRow({ device, role, online, camera, people, behind }) {
  const detail = [
    `paired as ${role}`,
    people != null && count(people, "person", "people"),
    online && `camera ${camera}`,
  ];
  return row(
    h("strong", device),
    detail.filter(Boolean).join(" · "),
    behind ? badge(`Behind on ${count(behind, "person", "people")}`, "warn") : role === "admin" && badge("Up to date"),
    online != null && badge(online ? "Online" : "Offline", online ? "good" : "bad"),
  );
}

function pair(api) {
  const input = (name, more) => h("input", { name, autocomplete: "off", spellcheck: "false", ...more });
  const fields = [
    field("Pairing code", input("code", { required: true }), [
      "On the device, run ",
      h("code", "knownface pairing-code --role admin"),
    ]),
    field("Broker", input("broker", { required: true, placeholder: "mqtts://HOST:8883" })),
    field("Broker user", input("username")),
    field("Broker password", input("password", { type: "password" })),
  ];
  dialog("Pair a device", fields, "Pair", async (form) => {
    const { device, role } = await api.call("pair", form);
    toast(note("good", `Paired with ${device} as ${role}.`));
    sessionStorage.place = device;
    refresh();
  });
}

export async function devices(api, view) {
  const [problems, cards, fleet] = [h(".stack"), h(".columns"), h(".stack", h("p.empty", "Loading…"))];
  const pause = (seconds, done) => async () => toast(announce(await api.ask("Pause", { seconds }), () => done));
  const controls = h(
    ".line",
    { hidden: true },
    button("Pause the camera for an hour", pause(PAUSE_S, "Paused")),
    button("Resume", pause(0, "Resumed")),
  );
  fill(
    view,
    heading(
      "Devices",
      button("Pair a device", () => pair(api), "primary"),
    ),
    problems,
    cards,
    controls,
    card("Paired devices", fleet),
  );

  const showHealth = (outcomes, problem) => {
    update(problems, problem, silences(outcomes));
    update(cards, answered(outcomes).map(health));
    cards.hidden = controls.hidden = !answered(outcomes).length;
  };
  const showFleet = (rows, problem) => update(fleet, problem, list(rows.map(deviceRow), "No device is paired yet."));
  // With the broker away, what is behind is still known.
  const remembered = async (error) => showFleet((await api.call("start")).paired, failure(error));
  await Promise.all([
    api.repeat(() => api.ask("Status").then(showHealth, (error) => showHealth([], noDaemon(api, error))), GAP_MS),
    api.repeat(() => api.call("devices").then(showFleet, remembered), GAP_MS),
  ]);
}
