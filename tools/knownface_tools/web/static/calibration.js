import { button, dialog, failure } from "./controls.js";
import { card, count, facts, field, fill, h, note, options, persons, sentence } from "./dom.js";
import { dropZone } from "./files.js";
import { answered, troubles } from "./outcomes.js";

const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;
const RATES = [0.01, 0.05, 0.001].map((rate) => [rate, percent(rate)]);

function findings({ device, reply }) {
  const { calibration: found, narrowed, widened } = reply;
  const effect = narrowed
    ? `stricter for ${persons(narrowed)}`
    : widened
      ? `looser for ${persons(widened)}`
      : "as it was";
  const tried = `${reply.accepted_before} of these strangers could have been let in before, and ${reply.within_cap} still come within the limit`;
  return [
    facts({
      Device: device,
      Matching: sentence(effect),
      Calibrated: found
        ? `On ${count(found.strangers, "stranger")} in all, for ${percent(found.rate)}`
        : "Not on strangers",
      Strangers: reply.nearest_stranger != null && tried,
      Limit: `No face may differ by more than ${reply.cap.toFixed(2)} from the person it is taken for`,
    }),
    found?.strangers < found?.needed &&
      note(
        "warn",
        `That share takes ${found.needed} strangers to show. These only show that it is under ${percent(found.supported_rate)}.`,
      ),
  ];
}

export function calibration(api) {
  const result = h(".stack", { role: "status" });
  const rate = h("select", options(RATES));
  const run = async (work) => {
    api.hold("Calibrating.");
    fill(result, h("progress", { "aria-label": "Calibrating" }));
    try {
      const { outcomes, notes = [] } = await work();
      fill(
        result,
        troubles(outcomes),
        answered(outcomes).map(findings),
        notes.map((text) => note("warn", sentence(text))),
      );
    } catch (error) {
      fill(result, failure(error));
    }
    api.hold(null);
  };
  const onStrangers = (files) =>
    run(() => {
      const [most, form] = [api.limits.stranger_files, new FormData()];
      if (files.length > most) throw new Error(`over ${count(most, "file")}; give them in several lots, which add up`);
      api.checkSize({ size: files.reduce((sum, { file }) => sum + file.size, 0) });
      for (const { path, file } of files) form.append(path, file);
      return api.call("calibrate", form, { query: { rate: rate.value } });
    });
  const recompute = (reset) => () => run(async () => ({ outcomes: await api.ask("Calibrate", { reset }) }));
  const loosens = h("p", "Matching goes back to its usual strictness, which may let more strangers in.");
  const forget = () => dialog("Forget the strangers?", loosens, "Forget", recompute(true), "danger");
  return card(
    "Calibrate",
    h("p.quiet", "Footage of people who are not enrolled makes matching stricter, until they would be kept out."),
    field("Share of strangers that may be let in", rate),
    dropZone(onStrangers, "Drop a file or a subfolder for each stranger here"),
    h(".line", button("Recompute", recompute(false)), button("Forget the strangers", forget, "danger")),
    result,
  );
}
