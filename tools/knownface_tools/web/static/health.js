// How each running device is, and what can be done about its camera.
import { button, toast } from "./controls.js";
import { badge, card, count, facts, fill, h, list, note, row, sentence, when } from "./dom.js";
import { announce, answered, gathered, silences } from "./outcomes.js";

const PAUSE_S = 3600;
const CAMERAS = {
  ok: ["Working", "good"],
  idle: ["Off until it is needed"],
  paused: ["Paused", "warn"],
  starting: ["Starting", "warn"],
};
const PROOFS = { challenge: "following prompts to turn", turn: "a free turn of the head" };
const LEVELS = { ok: ["Fine", "good"], warning: ["Warning", "warn"], failed: ["Failed", "bad"] };

const stateOf = (camera) => CAMERAS[camera] ?? [`Not working (${camera})`, "bad"];
const endOf = (pause) => (pause ? ` until ${when(pause.replace(" ", "T"))}` : "");

export function cameraWords({ camera, paused_until }) {
  return `The camera is ${stateOf(camera)[0].toLowerCase()}${endOf(paused_until)}`;
}

function duration(seconds) {
  if (seconds < 7200) return count(Math.floor(seconds / 60), "minute");
  return seconds < 172800 ? count(Math.floor(seconds / 3600), "hour") : count(Math.floor(seconds / 86400), "day");
}

function aim(api) {
  sessionStorage.place = api.place;
  location.hash = "camera";
}

async function examine(api, result) {
  fill(result, h("progress", { "aria-label": "Checking" }));
  const outcomes = await api.probe("Examine");
  const rowOf = ({ check, level, text }) => {
    const remedy = check === "camera" && level === "warning" && button("Aim the camera", () => aim(api));
    return row(sentence(check), sentence(text), remedy, badge(...LEVELS[level]));
  };
  const { true: fine = [], false: others = [] } = Object.groupBy(
    gathered(outcomes, "findings"),
    ({ level }) => level === "ok",
  );
  const rest = h("details", h("summary", `What is fine (${fine.length})`), list(fine.map(rowOf)));
  const found =
    answered(outcomes).length && card(`Checks on ${api.label}`, list(others.map(rowOf), "Nothing is wrong."), rest);
  fill(result, silences(outcomes), found).scrollIntoView({ block: "nearest" });
}

/** `findings` is where the checks are shown. */
export function health(api, { device, reply }, findings) {
  const own = api.at(device);
  const pause = (seconds, done) => async () => {
    toast(announce(await own.ask("Pause", { seconds }), () => done));
    await api.changed();
  };
  return card(
    reply.device,
    reply.faults.map((fault) => note("bad", sentence(fault))),
    facts({
      Camera: [badge(...stateOf(reply.camera)), endOf(reply.paused_until)],
      People: `${reply.people}, with room for ${reply.capacity}`,
      Proof: reply.profile === "paper" ? "none, as the paper profile is in use" : `by ${PROOFS[reply.proof]}`,
      Door: reply.door ? "has a relay" : "no relay",
      Broker: reply.broker ?? "none",
      Running: `${duration(reply.uptime_s)}, version ${reply.version}`,
    }),
    h(
      ".line",
      reply.paused_until
        ? button("Resume", pause(0, "Resumed"))
        : button("Pause for an hour", pause(PAUSE_S, "Paused")),
      button("Aim the camera", () => aim(own)),
      button("Run checks", () => examine(own, findings)),
    ),
  );
}
