import { Api, takeToken } from "./api.js";
import { devices } from "./devices.js";
import { failure, fill, h } from "./dom.js";
import { door } from "./door.js";
import { enroll } from "./enroll.js";
import { live } from "./live.js";
import { people } from "./people.js";
import { person } from "./person.js";
import { tools } from "./tools.js";

// A view is `async (api, element, ...the rest of the address)`.
const VIEWS = new Map(Object.entries({ people, person, enroll, live, door, devices, tools }));
const main = document.querySelector("main");
const picker = document.querySelector("#place");
let shown = new AbortController();

function offerPlaces({ place: first, paired }) {
  const places = new Map([["", "This computer"]]);
  for (const { device, behind } of paired) places.set(device, behind ? `${device} (behind)` : device);
  if (first.includes(",")) places.set(first, first.replaceAll(",", ", "));
  if (paired.length) places.set("all", "All devices");
  fill(
    picker,
    [...places].map(([value, label]) => h("option", { value }, label)),
  );
  picker.value = places.has(sessionStorage.place) ? sessionStorage.place : first;
}

async function show() {
  takeToken();
  shown.abort();
  const { signal } = (shown = new AbortController());
  const [wanted, ...rest] = location.hash.slice(1).split("/");
  const name = VIEWS.has(wanted) ? wanted : "people";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name === "person" ? "people" : name}` ? "page" : null;
  }
  const view = h(".stack", h("p.empty", "Loading…"));
  fill(main, view);
  try {
    const start = await new Api("").call("start");
    if (signal.aborted) return;
    offerPlaces(start);
    await VIEWS.get(name)(new Api(picker.value, signal, start.limits), view, ...rest);
  } catch (error) {
    fill(view, failure(error));
  }
}

picker.addEventListener("change", () => {
  sessionStorage.place = picker.value;
  history.replaceState(null, "", location.hash.replace(/^#person\/.*/, "#people").split("/")[0]);
  show();
});
addEventListener("hashchange", () => {
  for (const open of document.querySelectorAll("dialog")) open.close();
  main.focus({ preventScroll: true });
  show();
});
addEventListener("refresh", show);
// A file that misses its drop zone must not replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
