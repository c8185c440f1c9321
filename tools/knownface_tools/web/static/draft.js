import { button } from "./controls.js";
import { count, fill, folded, h, row, sentence } from "./dom.js";

const AT_ONCE = 3;

/** Shows a bar with a Cancel button in `status`. Gives the bar, and the signal that it has been cancelled. */
export function progress(api, status, text, max) {
  const cancelled = new AbortController();
  const bar = h("progress", { max, value: 0, "aria-label": text });
  const cancel = button("Cancel", () => cancelled.abort(new Error("cancelled, so nothing was saved")));
  api.hold(`${text}.`);
  fill(status, h(".stack.tight", h("p", `${text}…`), bar, h(".line", cancel)));
  return { bar, signal: AbortSignal.any([cancelled.signal, api.signal]) };
}

/** The server's templates of one face, until they are used. They are dropped when the view ends. */
export class Draft {
  static async start(api, name) {
    const draft = Object.assign(new Draft(), { api, unsent: [], id: (await api.call("drafts", { name })).draft });
    api.signal.addEventListener("abort", () => draft.discard());
    return draft;
  }

  /** From files, with their progress shown in `status`. */
  static async read(api, files, status, name) {
    const shown = progress(api, status, `Reading ${count(files.length, "file")}`, files.length);
    const draft = await Draft.start(api, name);
    await draft.addFiles(files, shown);
    fill(status, h("p.empty", "Saving…"));
    return draft;
  }

  call(action, body, options) {
    return this.api.call(`drafts/${this.id}/${action}`, body, options);
  }

  discard() {
    if (!this.gone) this.call("discard").catch(() => {}); // a server that has stopped holds nothing
    this.gone = true;
  }

  async addFiles(files, { bar, signal }) {
    const waiting = [...files];
    const work = async () => {
      for (let next; (next = waiting.shift()); bar.value++) await this.#addFile(next, signal);
    };
    try {
      await Promise.all(Array.from({ length: AT_ONCE }, work));
      signal.throwIfAborted();
    } catch (error) {
      waiting.length = 0;
      this.discard();
      throw signal.reason ?? error;
    }
  }

  async #addFile({ file, path }, signal) {
    try {
      this.api.checkSize(file);
      await file.slice(0, 1).arrayBuffer();
    } catch (error) {
      return this.unsent.push({ file: path, reason: error.message, count: 1 });
    }
    await this.call("file", file, { query: { path }, signal });
  }

  /** Which face was used in each photo of several, and what was skipped. */
  async remarkRows() {
    const { skipped = [], chosen = [] } = await this.call("remarks").catch(() => ({}));
    const shared = new Set(chosen.map(({ file }) => file));
    const rows = [...this.unsent, ...skipped]
      .filter(({ file }) => file && !shared.has(file))
      .map(({ file, reason, count: n }) => row(file, sentence(reason) + (n > 1 ? ` (${count(n, "frame")})` : "")));
    return [chosen.map(({ file, where }) => row(file, `It shows several people; the face ${where} was used`)), rows];
  }

  async remarks() {
    return showRemarks(await this.remarkRows());
  }
}

export const showRemarks = ([chosen, skipped]) => [
  folded("Photos of several people", chosen),
  folded("What was skipped", skipped),
];
