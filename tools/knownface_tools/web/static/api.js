import { Refusal, toast } from "./controls.js";
import { pause } from "./dom.js";
import { announce, concerning } from "./outcomes.js";

/** The token arrives after the #, which is never sent, and stays in this tab's storage. */
export function takeToken() {
  if (!location.hash.startsWith("#token=")) return;
  sessionStorage.token = location.hash.slice("#token=".length);
  history.replaceState(null, "", "#people");
}

/** The server, for one place and for as long as one view lives. Picking another place never redirects it. */
export class Api {
  #drawers = [];
  #drawing = Promise.resolve();

  constructor(place, signal, limits) {
    Object.assign(this, { place, signal, limits, held: null, edition: null });
    this.many = place === "all" || place.includes(",");
    this.label = place === "all" ? "every device" : place || "this computer";
  }

  /** For one of its devices. */
  at(device) {
    return this.many ? new Api(device, this.signal, this.limits) : this;
  }

  async send(path, body = {}, { query, headers, signal } = {}) {
    const response = await fetch(`api/${path}?${new URLSearchParams({ device: this.place, ...query })}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${sessionStorage.token}`, ...headers },
      body: body.constructor === Object ? JSON.stringify(body) : body,
      signal,
    }).catch(() => {
      throw new Error("the page's server does not answer; start it again, and open the address that it prints");
    });
    if (!response.ok) throw new Refusal(await response.json());
    return response;
  }

  async call(path, body, options) {
    return (await this.send(path, body, options)).json();
  }

  /** An outcome for each device: `{ device, reply }` or `{ device, error, code, unsure }`. */
  ask(type, fields) {
    return this.call("ask", { type, ...fields });
  }

  /** Like `ask`, but a failure of the whole call is an outcome too. */
  probe(type, fields) {
    return this.ask(type, fields).catch(({ message, code }) => [{ device: null, error: message, code }]);
  }

  /** Makes a change, says how it went, and draws the view again. `person` is from the roster, or null for a group. */
  change(type, person, fields, done) {
    return this.report(this.call("change", { type, who: person?.person, ...fields }), person, done);
  }

  /** The same, for a change that is on its way. */
  async report(sent, person, done) {
    try {
      const outcomes = await sent;
      toast(announce(person ? concerning(person, outcomes) : outcomes, done));
    } finally {
      await this.changed().catch(() => {}); // the change's own outcome is what matters
    }
  }

  /** Draws now, and again whenever the place's people change. */
  follow(draw) {
    this.#drawers.push(draw);
    return this.changed();
  }

  /** One drawing at a time, so that an older answer never replaces a newer one. */
  changed() {
    const draw = () => Promise.all(this.#drawers.map((drawer) => drawer()));
    return (this.#drawing = this.#drawing.then(draw, draw));
  }

  /** While a view holds work, leaving it does not end it. `text` says what the work is; null lets go. */
  hold(text) {
    this.held = text;
    dispatchEvent(new Event("held"));
  }

  /** Steps until the view is left. A hidden tab asks for nothing. */
  async repeat(step, gapMs) {
    while (!this.signal.aborted) {
      const eager = !document.hidden && (await step()) === true;
      if (!eager) await pause(gapMs);
    }
  }

  checkSize(file) {
    const limit = this.limits.file_bytes;
    if (file.size > limit) throw new Error(`over ${limit / 2 ** 20} MiB; use a smaller file`);
  }
}
