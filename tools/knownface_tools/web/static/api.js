import { note, pause, sentence, toast } from "./dom.js";

/** The token arrives after the #, which is never sent, and stays in this tab's storage. */
export function takeToken() {
  if (!location.hash.startsWith("#token=")) return;
  sessionStorage.token = location.hash.slice("#token=".length);
  history.replaceState(null, "", "#people");
}

/** The server, for one place and for as long as one view is shown. Picking another place never redirects it. */
export class Api {
  constructor(place, signal, limits) {
    Object.assign(this, { place, signal, limits });
    this.many = place === "all" || place.includes(",");
    this.label = place === "all" ? "every device" : place || "this computer";
  }

  async send(path, body = {}, { query, headers, signal } = {}) {
    const response = await fetch(`api/${path}?${new URLSearchParams({ device: this.place, ...query })}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${sessionStorage.token}`, ...headers },
      body: body.constructor === Object ? JSON.stringify(body) : body,
      signal,
    }).catch(() => {
      throw new Error("the page's server does not answer; check that knownface web still runs");
    });
    if (!response.ok) throw new Error((await response.json()).error);
    return response;
  }

  async call(path, body, options) {
    return (await this.send(path, body, options)).json();
  }

  /** An outcome for each device: `{ device, reply, error, unsure }`. */
  ask(type, fields) {
    return this.call("ask", { type, ...fields });
  }

  /** `person` is from the roster. */
  async change(type, person, fields, done) {
    const outcomes = await this.call("change", { type, who: person.person, ...fields });
    toast(announce(concerning(person, outcomes), done));
  }

  /** Steps until the view is left. A hidden tab asks for nothing. */
  async repeat(step, gapMs) {
    while (!this.signal.aborted) {
      const eager = !document.hidden && (await step());
      if (!eager) await pause(gapMs);
    }
  }

  checkSize(file) {
    const limit = this.limits.file_bytes;
    if (file.size > limit) throw new Error(`over ${limit / 2 ** 20} MiB; use a smaller file`);
  }
}

const describe = (devices, error) => (devices[0] ? `${devices.join(", ")}: ${error}` : sentence(error));

export const answered = (outcomes) => outcomes.filter((outcome) => outcome.reply);

/** Without the refusals of devices that never had the person. */
export function concerning({ entries }, outcomes) {
  return outcomes.filter(
    ({ device, reply, unsure }) => reply || unsure || entries.some((own) => own.device === device),
  );
}

/** One list from every device's reply. */
export function gathered(outcomes, key) {
  return answered(outcomes).flatMap(({ device, reply }) => reply[key].map((item) => ({ ...item, device })));
}

/** A note for each different error. */
export function troubles(outcomes) {
  const byError = Map.groupBy(
    outcomes.filter(({ error }) => error),
    ({ error }) => error,
  );
  return [...byError].map(([error, same]) =>
    note(
      same[0].unsure ? "warn" : "bad",
      describe(
        same.map(({ device }) => device),
        error,
      ),
    ),
  );
}

/** The same, for a question that changes nothing, where silence needs fewer words. */
export function silences(outcomes, advice = "Check that it is on, and reaches the broker.") {
  const silent = outcomes.filter(({ unsure }) => unsure).map(({ device }) => device);
  const refusals = troubles(outcomes.filter(({ unsure }) => !unsure));
  return [silent.length && note("warn", `No answer from ${silent.join(", ")}. ${advice}`), refusals];
}

/** Notes on how a change went. Throws if no device took it or may yet take it. */
export function announce(outcomes, done) {
  if (outcomes.every(({ error, unsure }) => error && !unsure)) {
    throw new Error(describe([outcomes.length > 1 && outcomes[0].device], outcomes[0].error));
  }
  const good = answered(outcomes);
  const where = good.length > 3 ? `${good.length} devices` : good.map(({ device }) => device).join(", ");
  return [good.length && note("good", done(good[0].reply), where && ` on ${where}`, "."), troubles(outcomes)];
}

/** Why a view that needs a daemon has none. */
export function noDaemon(api, error) {
  if (api.place || !error.message.includes("knownfaced")) return note("bad", sentence(error.message));
  return note("warn", "No daemon is running on this computer. Start knownfaced to see events and health.");
}
