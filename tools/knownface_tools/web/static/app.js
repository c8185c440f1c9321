import { Api, takeToken } from "./api.js";
import { sheetImport } from "./batch.js";
import { camera } from "./camera.js";
import { button, closeDialogs, failure, ignoreDoubleClicks } from "./controls.js";
import { devices } from "./devices.js";
import { fill, h, note, offer, pause, update } from "./dom.js";
import { door } from "./door.js";
import { enroll } from "./enroll.js";
import { live } from "./live.js";
import { people } from "./people.js";
import { person } from "./person.js";
import { standing } from "./roster.js";
import { tools } from "./tools.js";

// A view is `async (api, element, ...the rest of the address)`.
const VIEWS = new Map(
  Object.entries({ people, person, enroll, import: sheetImport, live, door, devices, camera, tools }),
);
const SECTIONS = { person: "people", import: "enroll", camera: "devices" };
const PULSE_MS = 1500;
const [main, picker, banners, lost] = ["main", "#place", "#banners", "#lost"].map((id) => document.querySelector(id));
const parked = new Set(); // the views that were left while they held work
let shown = null; // { api, hash, view, ended }
let lastHeard = new Map(); // how each paired device stood at the last pulse
let first = ""; // the place that the server was started for

function offerPlaces(paired) {
  const places = new Map([["", "This computer"]]);
  for (const row of paired) {
    const marks = row.status
      ? [row.status !== "online" && standing(row)[0], row.waiting.length && "changes waiting"]
      : [];
    const text = [...marks, row.refusals?.length && "refused a change"].filter(Boolean).join(", ").toLowerCase();
    places.set(row.device, text ? `${row.device} (${text})` : row.device);
  }
  if (first.includes(",")) places.set(first, first.replaceAll(",", ", "));
  if (paired.length) places.set("all", "All devices");
  offer(picker, [...places]);
  return places;
}

function showParked() {
  const back = ({ api, hash }) => {
    history.pushState({ place: api.place }, "", hash);
    show();
  };
  update(
    banners,
    [...parked].map((one) =>
      note(
        "plain",
        h(
          ".line",
          h("p.grow", one.api.held ?? "The work that you left has ended."),
          button("Go back to it", () => back(one)),
        ),
      ),
    ),
  );
}

function leave() {
  if (shown?.api?.held) parked.add(shown);
  else shown?.ended.abort();
  closeDialogs();
}

/** Each entry in the history has its own place, and its own position on the page. */
async function show() {
  takeToken();
  leave();
  const [wanted, ...rest] = location.hash.slice(1).split("/");
  const name = VIEWS.has(wanted) ? wanted : "people";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${SECTIONS[name] ?? name}` ? "page" : null;
  }
  const own = { hash: location.hash, view: h(".stack", h("p.empty", "Loading…")), ended: new AbortController() };
  const { scroll = 0, link, place: visited } = history.state ?? {};
  shown = own;
  fill(main, own.view);
  try {
    const start = await new Api("").call("start");
    if (shown !== own) return;
    first = start.place;
    const places = offerPlaces(start.paired.map((row) => ({ ...lastHeard.get(row.device), ...row })));
    const place = [visited, sessionStorage.place, first, ""].find((one) => places.has(one));
    picker.value = sessionStorage.place = place;
    history.replaceState({ ...history.state, place }, "");
    const kept = [...parked].find(({ api, hash }) => api.place === place && hash === own.hash);
    parked.delete(kept);
    showParked();
    if (kept) return fill(main, (shown = kept).view);
    own.api = new Api(place, own.ended.signal, start.limits);
    await VIEWS.get(name)(own.api, own.view, ...rest);
    if (shown !== own) return;
    scrollTo(0, scroll);
    [...main.querySelectorAll("a")].find(({ hash }) => hash === link)?.focus();
  } catch (error) {
    fill(own.view, failure(error));
  }
}

/** Keeps the picker and the view true to what has happened elsewhere. */
async function pulse() {
  for (;;) {
    const api = shown.api;
    try {
      if (api && !document.hidden) {
        const { devices, edition } = await api.call("pulse");
        lastHeard = new Map(devices.map((row) => [row.device, row]));
        offerPlaces(devices);
        if (api.edition !== null && api.edition !== edition) await api.changed();
        fill(lost);
      }
    } catch (error) {
      if (api === shown.api) update(lost, note("warn", `What is shown may be out of date: ${error.message}.`));
    }
    await pause(api ? PULSE_MS : PULSE_MS / 10);
  }
}

picker.addEventListener("change", () => {
  const hash = location.hash.replace(/^#person\/.*/, "#people").split("/")[0];
  history.pushState({ place: picker.value }, "", hash);
  show();
});
addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (link) history.replaceState({ ...history.state, scroll: scrollY, link: link.hash }, "");
});
addEventListener("popstate", () => {
  main.focus({ preventScroll: true });
  show();
});
addEventListener("refresh", show);
addEventListener("held", showParked);
addEventListener("beforeunload", (event) => [shown, ...parked].some(({ api }) => api?.held) && event.preventDefault());
// A file that misses its drop zone must not replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
history.scrollRestoration = "manual";
ignoreDoubleClicks();
show();
pulse();
