// Aiming: where faces fall in the view, and the settings that change the view.
import { busy, button, dialog, failure, Refusal } from "./controls.js";
import { card, checkbox, dotted, field, fill, h, heading, list, note, options, row, update } from "./dom.js";
import { silences } from "./outcomes.js";
import { viewfinder } from "./viewfinder.js";

const GAP_MS = 250;
const EDGES = ["Left", "Top", "Right", "Bottom"];
const ROTATIONS = [0, 90, 180, 270].map((degrees) => [degrees, degrees ? `${degrees}°` : "None"]);

const percent = (share) => `${Math.round(100 * share)}%`;

function faceLine({ name, size, near, flaw }) {
  const distance = near ? "near enough" : "too far to be asked for proof";
  return h("p", dotted(h("bdi", name ?? "A face"), `${percent(size)} of the view`, distance, flaw));
}

function typeMask(add) {
  const input = (edge, n) =>
    h("input", { name: edge, type: "number", min: 0, max: 100, value: n < 2 ? 0 : 25, required: true });
  const fields = [
    h("p.quiet", "Each edge, in per cent of the view from its top left."),
    h(
      ".pair",
      EDGES.map((edge, n) => field(edge, input(edge, n))),
    ),
  ];
  dialog("Ignore an area", fields, "Ignore it", (form) => add(EDGES.map((edge) => form[edge] / 100)));
}

export async function camera(api, view) {
  const title = heading(`Aim the camera of ${api.label}`);
  if (api.many) return fill(view, heading("Aim a camera"), note("warn", "Choose one device at the top of the page."));
  const [problems, refusal, faces, masks] = [h(".stack"), h(".stack"), h(".stack.tight"), h(".stack")];
  const picture = checkbox("picture", "Show the picture");
  const mirrored = checkbox("mirrored", "The camera gives a mirror image");
  const inputs = {
    rotation: h("select", options(ROTATIONS)),
    zoom: h("input", { type: "number", min: 1, max: 8, step: "any" }),
    near: h("input", { type: "number", min: 0, max: 50, step: "any" }),
    mirrored: mirrored.control,
  };
  let [aim, saves] = [null, 0];

  const showAim = () => {
    [inputs.rotation.value, inputs.zoom.value, inputs.near.value] = [
      aim.rotation,
      aim.zoom,
      +(100 * aim.near).toFixed(2),
    ];
    inputs.mirrored.checked = aim.mirrored;
    const without = (n) => () => save({ masks: aim.masks.toSpliced(n, 1) });
    const words = ([left, top, right, bottom]) =>
      `From ${percent(left)} to ${percent(right)} across, and ${percent(top)} to ${percent(bottom)} down`;
    update(
      masks,
      list(
        aim.masks.map((mask, n) =>
          row(words(mask), null, button("Delete", without(n), "plain", `Delete area ${n + 1}`)),
        ),
      ),
    );
  };
  const save = async (change) => {
    try {
      const [outcome] = await api.ask("SetAim", change);
      if (outcome.error) throw new Refusal(outcome);
      [aim, saves] = [outcome.reply, saves + 1];
    } finally {
      showAim();
    }
  };
  const onchange = ({ target }) => {
    const key = Object.keys(inputs).find((name) => inputs[name] === target);
    const value = key === "mirrored" ? target.checked : target.value / (key === "near" ? 100 : 1);
    if (target.value && target.reportValidity()) busy(h(""), () => save({ [key]: value }));
  };
  const addMask = (mask) => save({ masks: [...aim.masks, mask] });
  const finder = viewfinder((mask) => busy(finder.element, () => addMask(mask)));
  const settings = card(
    "Settings",
    h(
      ".stack",
      { onchange },
      h(".pair", field("Rotation", inputs.rotation), field("Zoom", inputs.zoom)),
      field(
        "Smallest face that counts as near",
        inputs.near,
        "In per cent of the view. Smaller faces are taken for passers-by.",
      ),
      mirrored,
    ),
    h("h2", "Ignored areas"),
    h("p.quiet", "Faces in these are not looked at. Drag over a poster or a screen in the view to add one."),
    masks,
    h(
      ".line",
      button("Add one by its edges", () => typeMask(addMask)),
    ),
  );
  const both = h(".columns", { hidden: true }, card("The view", finder.element, picture, refusal, faces), settings);
  fill(view, title, problems, both);

  const look = async () => {
    const before = saves;
    const [outcome] = await api.probe("ShowView", { picture: picture.control.checked });
    if (saves !== before) return; // it may show the settings from before
    if (outcome.code === "pictures_off") {
      picture.control.checked = false;
      return fill(refusal, failure(new Refusal(outcome), {}, "warn"));
    }
    const seen = outcome.reply;
    update(problems, silences([outcome]));
    both.hidden = !seen;
    if (!seen) return;
    if (seen.jpeg) fill(refusal);
    if (JSON.stringify(aim) !== JSON.stringify(seen.aim)) showAim((aim = seen.aim));
    update(faces, seen.faces.length ? seen.faces.map(faceLine) : h("p.quiet", "No face is in view."));
    await finder.show(seen);
  };
  api.repeat(look, GAP_MS);
}
