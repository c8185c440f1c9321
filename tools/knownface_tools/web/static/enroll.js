import { announce, answered } from "./api.js";
import { button, card, count, failure, field, fill, h, heading, note, pause, refresh } from "./dom.js";
import { Draft, dropZone } from "./files.js";
import { atDevice, fromBrowser, stage } from "./guide.js";
import { roster } from "./people.js";

const FULL_RING_MS = 400; // long enough to see it close

const checkbox = (name, text) => h("label.check", h("input", { type: "checkbox", name }), text);

class Enrollment {
  constructor(api, name) {
    this.api = api;
    this.name = h("input", { value: name, required: true, autocomplete: "off" });
    this.options = h(
      "details",
      h("summary", "Options"),
      h(
        ".stack.tight",
        checkbox("replace", "Replace: drop this person's earlier samples"),
        checkbox("force", "Force: accept a face that is like someone else's, or unlike this person's"),
      ),
    );
    const help = "A name that is already enrolled gets another look, such as with glasses.";
    this.who = card(null, field("Name", this.name, help), this.options);
    this.result = h(".stack", { tabindex: -1 });
    this.sources = h(".columns", this.cameras(), card("From photos or clips", dropZone(this.fromFiles.bind(this))));
  }

  cameras() {
    const { many, place } = this.api;
    return card(
      "From a camera",
      h("p.quiet", "Face the light and follow the hints: ahead, left, right, up and down. No picture is kept."),
      h(
        ".line",
        button("Use this browser's camera", () => this.fromBrowser(), "primary"),
        !many && button(place ? `Use the camera of ${place}` : "Use the daemon's camera", () => this.atDevice()),
      ),
    );
  }

  form() {
    const [replace, force] = [...this.options.querySelectorAll("input")].map(({ checked }) => checked);
    return { name: this.name.value, replace, force };
  }

  /** Hides the choices while `work` runs, and brings them back if it fails or is cancelled. */
  async attempt(work) {
    if (!this.name.reportValidity()) return;
    const cancelled = new AbortController();
    const signal = AbortSignal.any([cancelled.signal, this.api.signal]);
    this.who.hidden = this.sources.hidden = true;
    try {
      await work(signal, () => cancelled.abort());
    } catch (error) {
      this.offer(!signal.aborted && failure(error));
    }
    this.result.focus();
  }

  offer(...content) {
    this.who.hidden = this.sources.hidden = false;
    fill(this.result, content);
  }

  present(middle, cancel) {
    const { element, show } = stage(middle, cancel);
    fill(this.result, element).focus();
    return show;
  }

  fromFiles(files) {
    return this.attempt(async () => {
      const draft = await Draft.start(this.api, this.name.value);
      await draft.addFiles(files, this.result);
      await this.save(draft);
    });
  }

  fromBrowser() {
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

  atDevice() {
    return this.attempt(async (signal, cancel) => {
      const middle = h(".view", "No picture leaves the device");
      // A paired device cannot be called back once it has begun.
      const show = this.present(middle, !this.api.place && cancel);
      this.finish(await atDevice(this.api, this.form(), show, signal));
    });
  }

  /** A refusal keeps the draft, so that nobody poses again for the sake of another name or option. */
  async save(draft) {
    fill(this.result, h("p.empty", "Saving…"));
    try {
      this.finish(await draft.call("enroll", this.form()), await draft.skipped());
      draft.discard();
    } catch (error) {
      const curable = /--force|name/.test(error.message);
      const again = button("Try these pictures again", () => this.attempt(() => this.save(draft)));
      this.options.open ||= curable;
      this.offer(card(null, failure(error), await draft.skipped(), curable && h(".line", again)));
    }
  }

  finish(outcomes, skipped) {
    const notes = announce(outcomes, ({ name, samples }) => `Enrolled ${name} with ${count(samples, "sample")}`);
    const reply = answered(outcomes)[0]?.reply;
    const another = () => {
      history.replaceState(null, "", "#enroll");
      refresh();
    };
    const see = reply && h("a.button.primary", { href: `#person/${reply.person}` }, "See their quality");
    const remarks = reply?.notes?.map((text) => h("p.quiet", text));
    fill(this.result, card(null, notes, skipped, remarks, h(".line", see, button("Enroll someone else", another))));
  }
}

export async function enroll(api, view, id) {
  const known = id && (await roster(api)).everyone.find(({ person }) => person === id);
  const { who, result, sources } = new Enrollment(api, known?.name);
  const everywhere = api.many && note("plain", `The person will be enrolled on ${api.label}.`);
  fill(view, heading(known ? "Add a look" : "Enroll someone"), everywhere, who, result, sources);
}
