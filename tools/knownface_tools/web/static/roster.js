// Who is where. What a device has said is kept apart from what it has not taken yet.
import { button } from "./controls.js";
import { badge, count, h, note, sentence } from "./dom.js";
import { answered, gathered, refused, troubles } from "./outcomes.js";

const STANDINGS = {
  online: ["Online", "good"],
  offline: ["Offline", "bad"],
  "not answering": ["Offline", "bad"],
  "no broker": ["No broker", "bad"],
  replaced: ["Replaced", "bad"],
  revoked: ["Key revoked", "bad"],
  refusing: ["Refusing", "bad"],
};
// By a change's verb: what it is, and what holds until it is taken.
const CHANGES = {
  enroll: ["enrollment"],
  replace: ["enrollment"],
  restore: ["restore"],
  remove: ["removal", "still known there"],
  deny: ["denial", "the old rule still holds there"],
  allow: ["door rule"],
  group: ["change of group"],
  rename: ["new name"],
  correct: ["correction"],
};
const CONCERNS = { weak: "Weak", common: "Hard to tell apart", alike: "Look-alike", strays: "Odd samples" };
const SHOWN = 5;

export const standing = ({ status }) => STANDINGS[status];
const changeName = (what) => CHANGES[what]?.[0] ?? "change";

/**
 * Each person once, with an entry from every device that has them, and the changes that wait for them.
 * `coming` and `comingGroups` are the entries and the groups as those changes will leave them. Forms start from these.
 */
export async function roster(api) {
  const { outcomes, seen, edition } = await api.call("roster");
  api.edition = edition;
  const entries = answered(outcomes).flatMap(({ device, reply, error }) =>
    reply.people.map((one) => ({ ...one, device, stale: Boolean(error), keptOut: reply.door.kept_out[one.person] })),
  );
  const waiting = outcomes.flatMap(({ device, waiting = [] }) => waiting.map((one) => ({ ...one, device })));
  const later = outcomes.map(({ device, reply, coming }) => ({ device, reply: coming ?? reply }));
  const [held, awaited, coming] = [entries, waiting, gathered(later, "people")].map((rows) =>
    Map.groupBy(rows, ({ person }) => person),
  );
  const everyone = [...new Set([...held.keys(), ...awaited.keys()])].filter(Boolean).map((id) => {
    const [entries = [], waiting = []] = [held.get(id), awaited.get(id)];
    const best = entries.find(({ stale }) => !stale) ?? entries[0] ?? waiting[0];
    return { ...best, entries, waiting, coming: coming.get(id) ?? [] };
  });
  return {
    everyone: everyone.sort((a, b) => a.name.localeCompare(b.name)),
    groups: [...Map.groupBy(gathered(outcomes, "groups"), ({ group }) => group).values()],
    comingGroups: Map.groupBy(gathered(later, "groups"), ({ group }) => group),
    devices: answered(later).map(({ device }) => device),
    doors: answered(outcomes).filter(({ error }) => !error),
    others: awaited.get("") ?? [],
    notes: [outcomes.filter(({ unsure }) => unsure).map(absence), troubles(refused(outcomes)), refusals(api, outcomes)],
    seen,
  };
}

function absence({ device, status }) {
  const why = status === "no broker" ? "cannot be reached, as the broker does not answer" : "does not answer";
  return note("warn", `${device} ${why}. It is shown as it last reported, and changes wait until it is back.`);
}

/** The changes that devices turned down after they had waited. They stay until they are dismissed. */
export function refusals(api, devices) {
  return devices
    .filter(({ refusals }) => refusals?.length)
    .map(({ device, refusals }) => {
      const dismiss = async () => {
        await api.call("dismiss", { refusals: refusals.map(({ version }) => [device, version]) });
        await api.changed();
      };
      const lines = refusals.map(({ name, what, reason }) =>
        h("li", h("bdi", name), ` (${changeName(what)}): ${reason}`),
      );
      const title = `${device} refused ${count(refusals.length, "change")} that had been waiting:`;
      return note("bad", h("p", title), h("ul.plain.scroll", lines), h(".line", button("Dismiss", dismiss)));
    });
}

function waitingWords({ what, on_broker }, device) {
  const text = `${changeName(what)} waiting${device ? ` for ${device}` : ""}${on_broker ? "" : ", only on this computer"}`;
  return [text, CHANGES[what]?.[1]].filter(Boolean).join("; ");
}

/** A line for each kind of change that waits for one person. */
export function waitingFor(api, { waiting }) {
  const lines = new Set(waiting.map((one) => sentence(waitingWords(one, api.many && one.device))));
  return [...lines].map((line) => h("p.waiting", line));
}

/** The same for several people or groups, each by name. */
export function waitingList(waiting) {
  const lines = waiting.slice(0, SHOWN).map((one) => h("p.waiting", h("bdi", one.name), `: ${waitingWords(one)}`));
  return [lines, waiting.length > SHOWN && h("p.waiting", `and ${count(waiting.length - SHOWN, "more change")}`)];
}

/** A line for each different thing that `words` says of the devices' copies, with the devices if they differ. */
export function byDevice(copies, words) {
  const same = Map.groupBy(copies, words);
  if (same.size === 1) return [sentence(words(copies[0]))];
  return [...same].map(([text, some]) => `${some.map(({ device }) => device).join(", ")} · ${text}`);
}

/** The lines that waiting changes will make true, if they are not those that are true `now`. */
export function afterWaiting(now, then) {
  return String(now) !== String(then) && then.map((line) => h("p.waiting", `After the waiting changes: ${line}`));
}

/** Nothing, where only a device that is off could say. */
export function quality({ concerns }) {
  return concerns && (concerns.length ? concerns.map((one) => badge(CONCERNS[one], "warn")) : badge("Good", "good"));
}
