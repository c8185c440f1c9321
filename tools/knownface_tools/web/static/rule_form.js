// The fields for a rule's hours and dates. The server reads them, and says what it took them to mean.
import { button, failure, Refusal } from "./controls.js";
import { field, fill, h, note, sentence } from "./dom.js";
import { byDevice } from "./roster.js";
import { week } from "./week.js";

export function zones({ doors }) {
  const found = [...new Set(doors.map(({ reply }) => reply.door.zone))];
  return found.length === 1 ? `Times are in the door's own zone (${found[0]}).` : "Times are in each door's own zone.";
}

/** For a form that is to change `copies`, where they are not all the same. `words` describes one. */
export function differences(copies, words) {
  const lines = byDevice(copies, words).map((line) => h("li", line));
  const text = "A part that you edit is set on all of them, and each keeps the rest. One with no rule gets a rule too.";
  return lines.length > 1 && note("warn", h("p", "The devices differ:"), h("ul.plain", lines), h("p", text));
}

/**
 * `read` gives the change that the fields describe, both `whole` and only as `edited`, or throws.
 * `more` are fields to go above them, `differing` is from `differences`, and `limit` goes under the read-back.
 */
export function ruleForm(api, roster, rule, { more, differing, limit }) {
  const edited = new Set();
  const hours = h("input", { autocomplete: "off", spellcheck: "false" });
  const [first, until] = [rule?.from, rule?.until].map((value) =>
    h("input", { type: "date", value, max: "9999-12-31" }),
  );
  const meaning = h(".stack", { role: "status" });
  let [readable, asking] = ["", Promise.resolve()]; // the grid goes on from the last hours that could be read

  let shares = [0];

  /** Where the devices differ, no one rule is the result. */
  const editsInWords = (text) => {
    const day = ({ value }) => value || "none";
    const parts = { hours: text, from: `first day ${day(first)}`, until: `last day ${day(until)}` };
    const set = Object.keys(parts).flatMap((part) => (edited.has(part) ? parts[part] : []));
    return set.length ? `on every device: ${set.join(", ")}` : "nothing is edited yet";
  };

  /** One at a time, as each stroke builds on the one before. With `given`, the typed hours are rewritten too. */
  const ask = (given) => {
    const step = async () => {
      const typed = hours.value;
      const answer = await api.call("hours", {
        hours: given ? readable : typed,
        first: first.value,
        until: until.value,
        ...given,
      });
      if (answer.cells) grid.show((shares = answer.cells));
      readable = answer.text ?? readable;
      if (given && hours.value === typed) hours.value = readable;
      const words =
        answer.words &&
        note(
          answer.expired ? "warn" : "plain",
          h("strong", sentence(differing ? editsInWords(answer.text) : answer.words)),
          answer.expired && h("p", "That last day has passed, so the door stays shut."),
        );
      fill(meaning, words || failure(new Refusal(answer), {}, "warn"));
      return answer;
    };
    asking = asking.then(step, step);
    asking.catch((error) => fill(meaning, failure(error)));
    return asking;
  };
  // A stroke on a week that is wholly open is meant to pick hours. To take them out would admit all the others.
  const grid = week((stroke) => {
    edited.add("hours");
    element.dispatchEvent(new Event("input", { bubbles: true }));
    return ask(shares.every((share) => share === 1) ? { hours: "", opened: stroke.shut } : stroke);
  });
  const preset = (label, text) =>
    button(label, () => {
      edited.add("hours");
      return ask({ hours: text });
    });
  for (const [part, input] of Object.entries({ hours, from: first, until }))
    input.addEventListener("input", () => edited.add(part));
  const element = h(
    ".rule-form",
    h(
      ".stack",
      differing,
      more,
      h(
        ".stack",
        { oninput: () => ask() },
        field("Hours", hours, `Drag on the grid, or type them, as in: weekdays 8am-6pm. ${zones(roster)}`),
        h(".pair", field("First day", first), field("Last day", until)),
      ),
      meaning,
      limit,
    ),
    h(".stack.tight", grid.element, h(".line.small", preset("Any time", "any time"), preset("Clear", ""))),
  );
  ask({ hours: rule?.hours ?? "any time" });

  const read = async () => {
    const answer = await ask();
    if (answer.error) throw new Error("nothing was saved; correct the hours or the dates first");
    const parts = Object.entries(answer.change).filter(([part]) => edited.has(part) || part === "made_on");
    return { whole: answer.change, edited: Object.fromEntries(parts) };
  };
  return { element, read };
}
