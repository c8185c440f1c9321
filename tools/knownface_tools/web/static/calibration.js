import { answered, troubles } from "./api.js";
import { button, card, count, dialog, facts, failure, field, fill, h, note, sentence } from "./dom.js";
import { dropZone } from "./files.js";

const RATES = [0.05, 0.01, 0.001];
const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;

/** A field for each stranger: each file or subfolder, of the one folder if that is what was given. */
function byStranger(files) {
  const paths = files.map(({ path }) => path.split("/"));
  const depth = paths.every((parts) => parts.length > 1 && parts[0] === paths[0][0]) ? 1 : 0;
  const form = new FormData();
  files.forEach(({ file }, n) => form.append(paths[n][depth], file));
  return form;
}

function findings({ device, reply }) {
  const found = reply.calibration;
  const measured = reply.nearest_stranger != null;
  return [
    facts({
      Device: device,
      Cap: `${reply.cap.toFixed(3)}, at ${reply.strictness} strictness`,
      Calibrated: found ? `on ${count(found.strangers, "stranger")}, for ${percent(found.rate)}` : "not on strangers",
      Nearest: measured && `a stranger at ${reply.nearest_stranger.toFixed(3)}`,
      "Let in": measured && `${reply.accepted_before} before; ${reply.within_cap} inside the cap now`,
    }),
    found?.strangers < found?.needed &&
      note(
        "warn",
        `That rate takes ${found.needed} strangers. These only show a rate under ${percent(found.supported_rate)}.`,
      ),
  ];
}

export function calibration(api) {
  const result = h(".stack", { role: "status" });
  const rate = h(
    "select",
    RATES.map((value) => h("option", { value, selected: value === 0.01 }, percent(value))),
  );
  const run = async (work) => {
    fill(result, h("progress", { "aria-label": "Calibrating" }));
    try {
      const { outcomes, notes = [] } = await work();
      fill(
        result,
        troubles(outcomes),
        answered(outcomes).map(findings),
        notes.map((text) => h("p.quiet", sentence(text))),
      );
    } catch (error) {
      fill(result, failure(error));
    }
  };
  const onStrangers = (files) =>
    run(() => {
      const most = api.limits.stranger_files;
      if (files.length > most) throw new Error(`over ${count(most, "file")}; give fewer, or use knownface calibrate`);
      api.checkSize({ size: files.reduce((sum, { file }) => sum + file.size, 0) });
      return api.call("calibrate", byStranger(files), { query: { rate: rate.value } });
    });
  const recompute = (reset) => () => run(async () => ({ outcomes: await api.ask("Calibrate", { reset }) }));
  const loosens = h("p", "The cap goes back to the profile's, which may let more strangers in.");
  const forget = () => dialog("Forget the strangers?", loosens, "Forget", recompute(true), "danger");
  return card(
    "Calibrate",
    h("p.quiet", "Footage of people who are not enrolled tightens the cap on every radius until they stay out."),
    field("Share of strangers that may be let in", rate),
    dropZone(onStrangers, "Drop a file or a subfolder for each stranger here"),
    h(".line", button("Recompute", recompute(false)), button("Forget the strangers", forget, "danger")),
    result,
  );
}
