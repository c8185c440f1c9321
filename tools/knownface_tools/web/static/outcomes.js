// What the devices answered, in words. Nothing is called done unless a device said so.
import { failure, Refusal } from "./controls.js";
import { note } from "./dom.js";

export const answered = (outcomes) => outcomes.filter((outcome) => outcome.reply);
export const refused = (outcomes) => outcomes.filter(({ error, unsure }) => error && !unsure);

/** Without the refusals of devices that never had the person. */
export function concerning({ entries }, outcomes) {
  const theirs = outcomes.filter(
    ({ device, reply, unsure }) => reply || unsure || entries.some((e) => e.device === device),
  );
  return theirs.length ? theirs : outcomes;
}

/** One list from every device's reply. */
export function gathered(outcomes, key) {
  return answered(outcomes).flatMap(({ device, reply }) => reply[key].map((item) => ({ ...item, device })));
}

export function devicesOf(outcomes) {
  return outcomes.length > 3 ? `${outcomes.length} devices` : outcomes.map(({ device }) => device).join(", ");
}

/** A note for each different error. */
export function troubles(outcomes, remedies) {
  const failed = outcomes.filter(({ error }) => error);
  return [...Map.groupBy(failed, ({ error }) => error).values()].map((same) => {
    const [first] = same;
    const error = new Refusal(first, first.device ? `${same.map(({ device }) => device).join(", ")}: ` : "");
    return failure(error, remedies, first.unsure || first.code === "no_daemon" ? "warn" : "bad");
  });
}

/** The same, for a question that changes nothing, where silence needs fewer words. */
export function silences(outcomes, advice = "Check that it is on, and reaches the broker.") {
  const silent = outcomes.filter(({ unsure, device }) => unsure && device);
  const names = silent.map(({ device }) => device).join(", ");
  const others = outcomes.filter((outcome) => !silent.includes(outcome));
  return [silent.length && note("warn", `No answer from ${names}. ${advice}`), troubles(others)];
}

/** Notes on how a change went. Throws if no device took it or may yet take it. */
export function announce(outcomes, done) {
  if (new Set(outcomes.map(({ error }) => error)).size === 1 && refused(outcomes).length)
    throw new Refusal(outcomes[0]);
  const notes = [...successes(outcomes, done), ...troubles(outcomes)];
  if (refused(outcomes).length < outcomes.length) return notes;
  throw new Error(notes.map(({ textContent }) => textContent).join(". "));
}

/** A note for each different thing that was done. `done` gives its words, and may give its tone after them. */
export function successes(outcomes, done) {
  const said = answered(outcomes).map((outcome) => ({ ...outcome, said: [done(outcome.reply)].flat() }));
  return [...Map.groupBy(said, ({ said }) => said[0])].map(([text, same]) =>
    note(same[0].said[1] ?? "good", text, same[0].device && ` on ${devicesOf(same)}`, "."),
  );
}
