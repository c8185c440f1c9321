// Guided enrollment: the ring, and the two cameras that can fill it.
import { button } from "./controls.js";
import { h, pause } from "./dom.js";

const FRAME_GAP_MS = 100;
// The preview is a mirror, so the person's left is the screen's left.
const ARCS = {
  front: "M50 6.5a43.5 43.5 0 1 1 0 87a43.5 43.5 0 1 1 0-87",
  up: "M17.6 15.3A47.5 47.5 0 0 1 82.4 15.3",
  right: "M84.7 17.6A47.5 47.5 0 0 1 84.7 82.4",
  down: "M82.4 84.7A47.5 47.5 0 0 1 17.6 84.7",
  left: "M15.3 82.4A47.5 47.5 0 0 1 15.3 17.6",
};
const CAMERA_FAULTS = {
  NotAllowedError: "the browser may not use the camera; allow it in the address bar",
  NotFoundError: "this computer has no camera; use photos, or a device's camera",
};
const CAMERA_BUSY = "the camera would not start; close what else is using it, or use the device's camera";

function drawn(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/** `show` takes the guide's progress. */
export function stage(middle, cancel) {
  const arcs = (kind) =>
    Object.entries(ARCS).map(([pose, d]) => drawn("path", { class: kind, d, pathLength: 1, "data-pose": pose }));
  const fills = arcs("fill");
  const svg = drawn("svg", { viewBox: "0 0 100 100", role: "progressbar", "aria-label": "Poses covered" });
  svg.append(...arcs("track"), ...fills);
  const hint = h("p.hint", { "aria-live": "assertive" }, "Starting the camera…");
  const show = (progress) => {
    for (const arc of fills) arc.style.strokeDashoffset = 1 - progress.poses[arc.dataset.pose];
    svg.ariaValueNow = Math.round((100 * Object.values(progress.poses).reduce((a, b) => a + b)) / fills.length);
    if (hint.textContent !== progress.hint) hint.textContent = progress.hint;
  };
  return {
    show,
    element: h("section.card.stack.stage", h(".ring", middle, svg), hint, button("Cancel", cancel)),
  };
}

/** Sends the middle of each frame, as the camera saw it, until the guide is done. */
export async function fromBrowser(draft, video, show, signal) {
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { width: 640, height: 480, facingMode: "user" } })
    .catch((error) => Promise.reject(new Error(CAMERA_FAULTS[error.name] ?? CAMERA_BUSY)));
  try {
    const [width, height] = draft.api.limits.frame;
    const canvas = h("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
    canvas.imageSmoothingQuality = "high";
    Object.assign(video, { srcObject: stream, muted: true, playsInline: true });
    await video.play();
    for (let progress; !progress?.done;) {
      if (!stream.active) throw new Error("the camera stopped; connect it and try again");
      const scale = Math.max(width / video.videoWidth, height / video.videoHeight);
      const [wide, high] = [video.videoWidth * scale, video.videoHeight * scale];
      canvas.drawImage(video, (width - wide) / 2, (height - high) / 2, wide, high);
      const sent = draft.call("frame", canvas.getImageData(0, 0, width, height).data, { signal });
      [progress] = await Promise.all([sent, pause(FRAME_GAP_MS)]);
      show(progress);
    }
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}

/** The daemon does the work, and reports a line for each step. Gives the outcomes, also of a cancellation. */
export async function atDevice(api, form, show, signal) {
  const response = await api.send("enroll-at-camera", form);
  const cancel = () => api.call(`enroll-at-camera/${response.headers.get("Ticket")}/cancel`).catch(() => {});
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let rest = "", part; !(part = await reader.read()).done;) {
      const lines = (rest + part.value).split("\n");
      rest = lines.pop();
      for (const { progress, outcomes } of lines.map((line) => JSON.parse(line))) {
        if (outcomes) return outcomes;
        if (progress) show(progress);
      }
    }
  } finally {
    signal.removeEventListener("abort", cancel);
  }
  throw new Error("the enrollment was cut short; see People for whether it was saved");
}
