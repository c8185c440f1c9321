import { Api } from "./api.js";
import { button, dialog, failure, toast } from "./controls.js";
import { differences } from "./differences.js";
import {
  badge,
  card,
  checkbox,
  count,
  dotted,
  field,
  fill,
  h,
  heading,
  list,
  note,
  persons,
  row,
  sentence,
  update,
} from "./dom.js";
import { cameraWords, health } from "./health.js";
import { answered, silences } from "./outcomes.js";
import { refusals, standing, waitingList } from "./roster.js";

const GAP_MS = 2000;
const ROLES = { admin: "managed from here", workstation: "only asked for proof" };

function goTo(place) {
  history.replaceState({ place }, "");
  dispatchEvent(new Event("refresh"));
}

function pair(api) {
  const input = (name, more) => h("input", { name, autocomplete: "off", spellcheck: "false", ...more });
  const help = ["To get one, type this on the device: ", h("code", "knownface pairing-code --role admin")];
  const fields = [
    field("Pairing code", input("code", { required: true }), help),
    field(
      "Broker",
      input("broker", { required: true, placeholder: "mqtts://HOST:8883" }),
      "The address of the MQTT server that the device uses.",
    ),
    field("Broker user", input("username")),
    field("Broker password", input("password", { type: "password" })),
  ];
  dialog("Pair a device", fields, "Pair", async (form) => {
    const { device } = await api.call("pair", form);
    toast(note("good", `Paired with ${device}.`));
    goTo(device);
  });
}

function unpair(api, { device, online, waiting }) {
  const risk = waiting.length
    ? `Drop the ${count(waiting.length, "change")} that it has not taken`
    : !online && "Go on although it cannot be told";
  const fields = [h("p", "This computer forgets the device. Its people stay on it."), risk && checkbox("force", risk)];
  const submit = async ({ force }) => {
    const { revoked } = await new Api(device).call("unpair", { force: Boolean(force) });
    const left = `Unpaired, but ${device} still trusts this computer. Revoke this computer's key there.`;
    toast(revoked ? note("good", `Unpaired ${device}.`) : note("bad", left));
    goTo(api.place);
  };
  dialog(`Unpair ${device}?`, fields, "Unpair", submit, "danger");
}

function deviceRow(api, one) {
  const { device, role, status, online, trouble, people, waiting, refusals } = one;
  const detail = dotted(
    sentence(ROLES[role]),
    people != null && persons(people),
    online && one.camera && cameraWords(one),
  );
  const isLevel = role === "admin" && online && !waiting.length && !refusals.length;
  return row(
    [h("strong", device), trouble && trouble !== status && h("p.waiting", sentence(trouble)), waitingList(waiting)],
    detail,
    waiting.length && badge(`${count(waiting.length, "change")} waiting`, "warn"),
    refusals.length && badge(`${refusals.length} refused`, "bad"),
    isLevel && badge("Up to date"),
    badge(...standing(one)),
    button("Unpair", () => unpair(api, one), "plain", `Unpair ${device}`),
  );
}

export async function devices(api, view) {
  const [problems, cards, findings, fleet] = [
    h(".stack"),
    h(".columns"),
    h(".stack"),
    h(".stack", h("p.empty", "Loading…")),
  ];
  const comparison = differences(api);
  const title = heading(
    "Devices",
    button("Pair a device", () => pair(api), "primary"),
  );
  fill(view, title, problems, cards, findings, card("Paired devices", fleet), comparison.element);

  const showHealth = (outcomes) => {
    update(problems, silences(outcomes));
    update(
      cards,
      answered(outcomes).map((outcome) => health(api, outcome, findings)),
    );
  };
  const showFleet = ({ devices }) => {
    update(
      fleet,
      refusals(api, devices),
      list(
        devices.map((one) => deviceRow(api, one)),
        "No device is paired yet.",
      ),
    );
    comparison.offerSources(devices.filter(({ role }) => role === "admin"));
  };
  const failed = (error) => update(fleet, failure(error));
  await api.follow(() =>
    Promise.all([api.probe("Status").then(showHealth), api.call("pulse").then(showFleet, failed)]),
  );
  api.repeat(() => api.changed(), GAP_MS);
}
