// Where the paired devices differ, and bringing them into line.
import { button, dialog, failure } from "./controls.js";
import { badge, card, count, field, fill, h, list, note, offer, row, sentence } from "./dom.js";
import { answered, troubles } from "./outcomes.js";

const title = ({ name, device }) => [h("bdi", name), ` on ${device}`];

export function differences(api) {
  const result = h(".stack", { role: "status" });
  const source = h("select", { onchange: () => fill(result) });

  const align = async (plan) => {
    const outcomes = await api.call(`differences/${plan}/align`);
    const missed = outcomes.filter(({ error }) => error);
    const text = `Made ${answered(outcomes).length} of ${count(outcomes.length, "change")}.`;
    fill(
      result,
      note(missed.length ? "warn" : "good", text),
      list(missed.map((one) => row([title(one), troubles([one])]))),
    );
  };
  const compare = async () => {
    fill(result, h("progress", { "aria-label": "Comparing" }));
    const { plan, differences, left_out } = await api.call("differences", { source: source.value || null });
    const steps = differences.filter(({ settled }) => settled).length;
    const rows = differences.map((one) =>
      row(
        title(one),
        `${sentence(one.difference)}. Remedy: ${one.remedy}`,
        !one.settled && badge("Your choice", "warn"),
      ),
    );
    const confirm = () =>
      dialog(`Make ${count(steps, "change")}?`, h("p", "They are the ones in the list."), "Make them", () =>
        align(plan),
      );
    fill(
      result,
      left_out.map(({ device, error }) => note("warn", `${device} was not compared: ${error}`)),
      h(
        ".scroll",
        list(rows, left_out.length ? "There are no differences among the rest." : "There are no differences."),
      ),
      steps && h(".line", button("Bring them into line", confirm, "primary")),
    );
  };
  const element = card(
    "Differences between devices",
    field("Where they disagree", source),
    h(
      ".line",
      button("Compare", () => compare().catch((error) => fill(result, failure(error)))),
    ),
    result,
  );
  element.hidden = true;
  const offerSources = (devices) => {
    element.hidden = devices.length < 2;
    offer(source, [["", "Take whatever admits less"], ...devices.map(({ device }) => [device, `${device} is right`])]);
  };
  return { element, offerSources };
}
