import { Batch } from "./batch.js";
import { button, failure, toast } from "./controls.js";
import { card, checkbox, count, field, fill, h, heading, note, pause } from "./dom.js";
import { Draft } from "./draft.js";
import { enrolled } from "./enrolled.js";
import { dropZone, subfolders } from "./files.js";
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
    this.unnamed = [];
    this.who.hidden = this.sources.hidden = true;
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
    this.unnamed = [];
    this.api.hold(null);
    this.who.hidden = this.sources.hidden = false;
    fill(this.result, content);
  }

  /** Shows the ring. Gives what takes the guide's progress. */
  present(middle, cancel) {
    const { element, show } = stage(middle, cancel);
    this.api.hold(null);
    fill(this.result, element).focus();
    return (progress) => show((this.progress = progress));
  }

  /** Files wait for a name, and a folder of people for a look at its plan. */
  takeFiles(dropped) {
    const files = this.name.value.trim() ? dropped : [...this.unnamed, ...dropped];
    const one = (label, style) => button(label, () => this.fromFiles(files), style);
    if (!this.known && subfolders(files) > 1) return this.asPeople(files, one("They are all the person named above"));
    if (this.name.value.trim()) return this.fromFiles(files);
    const text = h("p", `${count(files.length, "file is", "files are")} ready. Type the person's name above.`);
    const each = button("Each file bears a person's name", () => this.asPeople(files));
    this.offer(
      card(
        null,
        text,
        h(
          ".line",
          one("Enroll", "primary"),
          each,
          button("Cancel", () => this.offer()),
        ),
      ),
    );
    this.unnamed = files;
    this.api.hold("Photos are waiting for a name.");
    this.name.focus();
  }

  asPeople(files, other) {
    this.unnamed = [];
    const hideChoices = (hidden) => (this.who.hidden = this.sources.hidden = hidden);
    return new Batch(this.api, this.result, files, hideChoices).preview({}, other);
  }

  fromFiles(files) {
    [this.files, this.progress] = [files, null];
    return this.attempt(async () => this.save(await Draft.read(this.api, files, this.result, this.name.value)));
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
      many_people: () =>
        this.files?.length > 1 && button("Each file bears a person's name", () => this.asPeople(this.files)),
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
    this.api.hold(null);
  }
}

export async function enroll(api, view, id) {
  const now = await roster(api);
  const known = now.everyone.find(({ person }) => person === id);
  if (id && !known) return fill(view, note("warn", `That person is not enrolled on ${api.label}.`));
  const { who, result, sources } = new Enrollment(api, now, known);
  const everywhere = api.many && note("plain", `The person will be enrolled on ${api.label}.`);
  fill(view, heading(known ? "Add a look" : "Enroll someone"), everywhere, who, result, sources);
}
