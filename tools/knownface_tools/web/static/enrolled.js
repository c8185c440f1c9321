// What an enrollment did on each device, and the advice that follows from it.
import { count, note, sentence } from "./dom.js";
import { answered, successes } from "./outcomes.js";

/** Words, and their tone if nothing was gained. */
export function whatWasAdded({ name, samples, added, dropped, new: isNew }) {
  const total = count(samples, "sample");
  if (added == null) return `${name} is enrolled with ${total}`;
  if (isNew) return `Enrolled ${name} with ${total}`;
  if (!added && !dropped) return [`Nothing new was added: ${name} still has the same ${total}`, "plain"];
  const less = dropped ? ` and dropped ${dropped.toLocaleString("en")}` : "";
  return `Added ${count(added, "sample")}${less}, so ${name} now has ${total}`;
}

export async function enrolled(api, outcomes, ...advice) {
  const [first] = answered(outcomes);
  const shown = first ? answered(await api.at(first.device).probe("Show", { who: first.reply.person })) : [];
  const all = [...advice, ...(shown[0]?.reply.warnings ?? [])].filter(Boolean);
  return [successes(outcomes, whatWasAdded), all.map((text) => note("warn", sentence(text)))];
}
