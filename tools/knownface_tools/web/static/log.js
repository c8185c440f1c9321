// The audit log, in words for its administrator.
import { button } from "./controls.js";
import { author, badge, dotted, field, h, list, offer, options, row, sentence, update, when } from "./dom.js";
import { answered, gathered, silences } from "./outcomes.js";
import { clearWait } from "./rules.js";

const [PAGE, MOST] = [50, 3000];
const KINDS = [
  ["", "Everything"],
  ["opened", "The door opened"],
  ["denied", "Kept out"],
  ["stranger", "Strangers, where there is no door"],
  ["changes", "Changes"],
  ["verified", "Logins and other proofs"],
  ["refused", "Refused requests"],
  ["fault", "Faults"],
];
export const REASONS = {
  stranger: "Not enrolled",
  no_rule: "Has no door access",
  not_started: "Their access has not begun",
  expired: "Their access has expired",
  out_of_hours: "Outside their hours",
  clock_not_set: "The device's clock is not set",
  locked_out: "Must wait after too many failed tries",
  no_proof: "Did not prove that they were there",
  fault: "The relay or the prompts do not work",
  verified: "Recognised, and proved that they were there",
  remote: "On an administrator's request",
};
// By what happened: its badge, its tone, and its title where it is about nobody.
const HAPPENINGS = {
  opened: ["Opened", "good", "The door"],
  denied: ["Kept out", "bad", "A stranger"],
  stranger: ["Seen", "warn", "A stranger"],
  verified: ["Proved", "good"],
  refused: ["Refused", "bad", "A request"],
  fault: ["Fault", "bad"],
  enroll: ["Enrolled"],
  replace: ["Enrolled afresh"],
  allow: ["Rule set"],
  deny: ["Access removed"],
  remove: ["Removed"],
  rename: ["Renamed"],
  correct: ["Corrected"],
  learn: ["Learned"],
  clear: ["Wait ended"],
  group: ["Group", "plain", "A group"],
  calibrate: ["Calibrated"],
  pause: ["Paused", "plain", "The camera"],
  resume: ["Resumed", "plain", "The camera"],
  aim: ["Aimed", "plain", "The camera"],
};
const FOR_EXPERTS = ["calibrate", "aim"]; // their details are figures and settings

function explain({ what, reason, detail, nearest }) {
  if (reason === "no_proof" && detail) return `${REASONS.no_proof} (“${detail}”)`;
  if (reason in REASONS || what === "stranger")
    return REASONS[reason ?? what] + (nearest ? `; most like ${nearest}` : "");
  return !FOR_EXPERTS.includes(what) && detail && sentence(author(detail));
}

function entryRow(api, entry, isLatest) {
  const [label, tone, title = "The device"] = HAPPENINGS[entry.what] ?? [sentence(entry.what.replaceAll("-", " "))];
  const about = dotted(
    when(entry.time) + (entry.clock_set ? "" : " (by a clock that was not set)"),
    api.many && entry.device,
    explain(entry),
    entry.by && `by ${author(entry.by)}`,
  );
  const forgive =
    isLatest && entry.reason === "locked_out" && button("End the wait", () => clearWait(api.at(entry.device), entry));
  return row(h("bdi", entry.name ?? title), about, forgive, badge(label, tone));
}

/** Unix time of the midnight that begins a day, some days on, in this browser's zone. */
function midnight({ value }, later) {
  if (!value) return null;
  const day = new Date(`${value}T00:00`);
  return day.setDate(day.getDate() + later) / 1000;
}

export function auditLog(api) {
  const [who, kind, found] = [h("select"), h("select", options(KINDS)), h(".stack")];
  const [since, until] = [0, 1].map(() => h("input", { type: "date", max: "9999-12-31" }));
  let [count, asked] = [PAGE, 0];

  const draw = async () => {
    const own = ++asked;
    const filters = {
      who: who.value || null,
      what: [kind.value].filter(Boolean),
      since: midnight(since, 0),
      until: midnight(until, 1),
    };
    const outcomes = await api.probe("ReadLog", { count, ...filters });
    if (own !== asked) return;
    const entries = gathered(outcomes, "entries").reverse();
    if (api.many) entries.sort((a, b) => b.time.localeCompare(a.time));
    const latest = new Map(entries.toReversed().map((entry) => [entry.person, entry]));
    const rows = entries.slice(0, count).map((entry) => entryRow(api, entry, latest.get(entry.person) === entry));
    const hasMore = entries.length > count || answered(outcomes).some(({ reply }) => reply.before != null);
    const more =
      count < MOST
        ? button("Show older entries", () => show(Math.min(4 * count, MOST)))
        : h("p.quiet", "For older entries, choose an earlier last day.");
    // A device that never had the person has nothing to say of them.
    const missing = outcomes.filter(({ unsure }) => unsure || !who.value || !answered(outcomes).length);
    update(
      found,
      silences(missing, "Its log is not shown."),
      list(rows, answered(outcomes).length && "No entries."),
      hasMore && h(".line", more),
    );
  };
  const show = (most) => {
    count = most;
    return draw();
  };
  const fields = [field("Who", who), field("What", kind), field("From", since), field("To", until)];
  return {
    draw,
    element: h(".stack", h(".filters", { onchange: () => show(PAGE) }, fields), found),
    offerPeople: (everyone) => offer(who, [["", "Anyone"], ...everyone.map(({ person, name }) => [person, name])]),
  };
}
