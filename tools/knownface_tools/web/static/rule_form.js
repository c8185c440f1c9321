// The fields for a rule's hours and dates. The server reads them, and says what it took them to mean.
import { button, failure, Refusal } from "./controls.js";
import { field, fill, h, note, sentence } from "./dom.js";
import { week } from "./week.js";

export function zones({ doors }) {
  const found = [...new Set(doors.map(({ reply }) => reply.door.zone))];
  return found.length === 1 ? `Times are in the door's own zone (${found[0]}).` : "Times are in each door's own zone.";
}

/** `read` gives the change that the fields describe, or throws. `more` are fields to go beside them. */
export function ruleForm(api, roster, rule, more) {
  const hours = h("input", { autocomplete: "off", spellcheck: "false" });
  const [first, until] = [rule?.from, rule?.until].map((value) =>
    h("input", { type: "date", value, max: "9999-12-31" }),
  );
  const meaning = h(".stack", { role: "status" });
  let [readable, asking] = ["", Promise.resolve()]; // the grid goes on from the last hours that could be read

  let shares = [0];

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
          h("strong", sentence(answer.words)),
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
    element.dispatchEvent(new Event("input", { bubbles: true }));
    return ask(shares.every((share) => share === 1) ? { hours: "", opened: stroke.shut } : stroke);
  });
  const preset = (label, text) => button(label, () => ask({ hours: text }));
  const element = h(
    ".rule-form",
    h(
      ".stack",
      more,
      h(
        ".stack",
        { oninput: () => ask() },
        field("Hours", hours, `Drag on the grid, or type them, as in: weekdays 8am-6pm. ${zones(roster)}`),
        h(".pair", field("First day", first), field("Last day", until)),
      ),
      meaning,
    ),
    h(".stack.tight", grid.element, h(".line.small", preset("Any time", "any time"), preset("Clear", ""))),
  );
  ask({ hours: rule?.hours ?? "any time" });

  const read = async () => {
    const answer = await ask();
    if (answer.error) throw new Error("nothing was saved; correct the hours or the dates first");
    return answer.change;
  };
  return { element, read };
}
