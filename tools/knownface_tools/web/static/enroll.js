import { Batch } from "./batch.js";
import { button, failure, Refusal, toast } from "./controls.js";
import { card, checkbox, count, field, fill, h, heading, note, pause } from "./dom.js";
import { Draft } from "./draft.js";
import { enrolled } from "./enrolled.js";
import { dropZone, isNested, subfolders, unnested } from "./files.js";
import { atDevice, fromBrowser, stage } from "./guide.js";
import { answered, refused, troubles } from "./outcomes.js";
import { roster } from "./roster.js";

const FULL_RING_MS = 400; // long enough to see it close

class Enrollment {
  /** `known` is whom a look is added to, if anyone. */
  constructor(api, now, known) {
    Object.assign(this, { api, now, known, unnamed: [] }); // files that wait for a name
    const onkeydown = ({ key }) => key === "Enter" && this.unnamed.length && this.fromFiles(this.unnamed);
    this.name = h("input", {
      value: known?.name,
      readonly: Boolean(known),
      required: true,
      autocomplete: "off",
      onkeydown,
    });
    this.replace = checkbox("replace", "Drop their earlier samples, instead of adding to them");
    const help = !known && "A name that is already enrolled gets another look, such as with glasses.";
    this.who = card(null, field("Name", this.name, help), this.replace);
    this.ready = h(".stack");
    this.result = h(".stack", { tabindex: -1 });
    const many = h(
      "p.quiet",
      "For many people, drop a folder with a subfolder for each, or ",
      h("a", { href: "#import" }, "import a sheet"),
      ".",
    );
    const files = card("From photos or clips", dropZone(this.takeFiles.bind(this)), !known && many);
    this.sources = h(".columns", this.cameras(), files);
  }

  cameras() {
    const { many, place } = this.api;
    return card(
      "From a camera",
      h("p.quiet", "Face the light and follow the hints: ahead, left, right, up and down. No picture is kept."),
      h(
        ".line",
        button("Use this browser's camera", () => this.fromBrowser(), "primary"),
        !many && button(place ? `Use the camera of ${place}` : "Use knownface's own camera", () => this.atDevice()),
      ),
    );
  }

  form(more) {
    return {
      name: this.name.value,
      replace: this.replace.control.checked,
      person: this.known?.person,
      seen: this.now.seen,
      ...more,
    };
  }

  /** Hides the choices while `work` runs, and brings them back if it fails or is cancelled. */
  async attempt(work) {
    if (!this.name.reportValidity()) return;
    const cancelled = new AbortController();
    const signal = AbortSignal.any([cancelled.signal, this.api.signal]);
    this.hideChoices(true);
    try {
      await work(signal, () => cancelled.abort());
    } catch (error) {
      this.offer(signal.aborted ? note("plain", "Cancelled, so nothing was saved.") : failure(error));
    }
    if (this.api.signal.aborted)
      toast(note("plain", "You left the enrollment."), [...this.result.querySelectorAll(".note")]);
    this.result.focus();
  }

  offer(...content) {
    this.hideChoices(false);
    fill(this.result, content);
  }

  hideChoices(hidden) {
    this.who.hidden = this.sources.hidden = this.ready.hidden = hidden;
    if (!hidden) this.keep(this.unnamed);
  }

  /** These files wait, whatever else is tried meanwhile, until they are used or cancelled. */
  keep(files) {
    this.unnamed = files;
    this.api.hold(files.length ? "Photos are waiting to be enrolled." : null);
    const advice = this.name.value.trim() ? "" : " Type the person's name above.";
    const buttons = [
      button("Enroll", () => this.fromFiles(files), "primary"),
      !this.known && this.eachNamed(files),
      button("Cancel", () => this.keep([])),
    ];
    const text = h("p", `${count(files.length, "file is", "files are")} ready.${advice}`);
    fill(this.ready, files.length && card(null, text, h(".line", buttons)));
  }

  /** They wait no longer. */
  use(files) {
    const used = new Set(files.map(({ file }) => file));
    this.keep(this.unnamed.filter(({ file }) => !used.has(file)));
  }

  /** Shows the ring. Gives what takes the guide's progress. */
  present(middle, cancel) {
    const { element, show } = stage(middle, cancel);
    this.keep(this.unnamed);
    fill(this.result, element).focus();
    return (progress) => show((this.progress = progress));
  }

  /** Files wait for a name, and a folder of people for a look at its plan. */
  takeFiles(dropped) {
    const all = [...this.unnamed, ...dropped];
    const files = !this.known && [dropped, all].find((some) => isNested(some) || subfolders(some) > 1);
    if (files) {
      const one = button("They are all the person named above", () => this.fromFiles(files));
      return this.asPeople(files, [one, subfolders(files) === 0 && this.eachNamed(files)]);
    }
    if (this.name.value.trim()) return this.fromFiles(all);
    fill(this.result);
    this.keep(all);
    this.name.focus();
  }

  eachNamed(files) {
    return button("Each file bears a person's name", () => this.asPeople(unnested(files)));
  }

  asPeople(files, other) {
    this.use(files);
    return new Batch(this.api, this.result, files, this.hideChoices.bind(this)).preview({}, other);
  }

  fromFiles(files) {
    [this.files, this.progress] = [files, null];
    return this.attempt(async () => {
      this.use(files);
      const draft = await Draft.read(this.api, files, this.result, this.name.value).catch((error) => {
        if (error instanceof Refusal) this.keep([...files, ...this.unnamed]); // of the name, say
        throw error;
      });
      await this.save(draft);
    });
  }

  fromBrowser() {
    this.files = null;
    return this.attempt(async (signal, cancel) => {
      const video = h("video.view", { "aria-label": "Your camera" });
      const show = this.present(video, cancel);
      const draft = await Draft.start(this.api, this.name.value);
      await fromBrowser(draft, video, show, signal);
      await pause(FULL_RING_MS);
      signal.throwIfAborted();
      await this.save(draft);
    });
  }

  atDevice(more) {
    return this.attempt(async (signal, cancel) => {
      const show = this.present(h(".view", "No picture leaves the device"), cancel);
      const outcomes = await atDevice(this.api, this.form(more), show, signal);
      const retry = (again) => this.atDevice({ ...more, ...again });
      const browser = () => button("Use this browser's camera instead", () => this.fromBrowser());
      if (answered(outcomes).length) await this.finish(outcomes);
      else if (outcomes[0].code === "cancelled") this.offer(note("plain", "Cancelled, so nothing was saved."));
      else this.offer(troubles(outcomes, { ...this.remedies(retry), no_daemon: browser }));
    });
  }

  /** The buttons for each refusal. `retry` takes what is to be different. */
  remedies(retry) {
    const asLook = (other) =>
      other &&
      button(`Add it as a look of ${other.name}`, () =>
        retry({ name: other.name, person: other.person, replace: false }),
      );
    const afresh = async () => retry({ person: null, seen: (await roster(this.api)).seen });
    return {
      duplicate: ({ about }) => [
        asLook(this.now.everyone.find(({ person }) => person === about)),
        button("It is a twin: enroll anyway", () => retry({ force: true })),
      ],
      unlike: () => button("It is the same person: add anyway", () => retry({ force: true })),
      conflict: () => button("Enroll them afresh", afresh),
      many_people: () => this.files?.length > 1 && this.eachNamed(this.files),
    };
  }

  /** A refusal keeps the draft, so that nobody poses again for the sake of another name. */
  async save(draft, more) {
    fill(this.result, h("p.empty", "Saving…"));
    const failed = ({ message, code }) => [{ error: message, code }];
    const outcomes = await draft.call("enroll", this.form(more)).catch(failed);
    const retry = (again) => this.attempt(() => this.save(draft, again && { ...more, ...again }));
    const rest = [troubles(outcomes, this.remedies(retry)), await draft.remarks()];
    if (refused(outcomes).length < outcomes.length) return this.finish(outcomes, rest);
    const rename = !this.known && "device" in outcomes[0] && button("Try again with the name above", () => retry());
    this.offer(card(null, rest, h(".line", rename)));
    if (rename) this.api.hold("An enrollment was refused, and waits for your choice.");
  }

  async finish(outcomes, rest) {
    const reply = answered(outcomes)[0]?.reply;
    const another = () => {
      history.replaceState({ place: this.api.place }, "", "#enroll");
      dispatchEvent(new Event("refresh"));
    };
    const see = reply && h("a.button.primary", { href: `#person/${reply.person}` }, "Open their page");
    const notes = await enrolled(this.api, outcomes, this.progress?.advice);
    fill(this.result, card(null, notes, rest, h(".line", see, button("Enroll someone else", another))));
    [this.ready.hidden, this.replace.control.checked] = [false, false]; // files that still wait would be another look
    this.keep(this.unnamed);
  }
}

export async function enroll(api, view, id) {
  const now = await roster(api);
  const known = now.everyone.find(({ person }) => person === id);
  if (id && !known) return fill(view, note("warn", `That person is not enrolled on ${api.label}.`));
  const { who, ready, result, sources } = new Enrollment(api, now, known);
  const everywhere = api.many && note("plain", `The person will be enrolled on ${api.label}.`);
  fill(view, heading(known ? "Add a look" : "Enroll someone"), everywhere, who, result, ready, sources);
}
