// Files on their way to the server, which turns them into templates.
import { busy, button, count, fill, h, list, row, sentence } from "./dom.js";

const AT_ONCE = 3;
const CLUTTER = /(^|\/)(\.|thumbs\.db$|desktop\.ini$|__macosx\/)/i;

/** The server's templates of one face, until they are used. They are dropped when the view is left. */
export class Draft {
  static async start(api, name) {
    const draft = Object.assign(new Draft(), { api, unsent: [], id: (await api.call("drafts", { name })).draft });
    api.signal.addEventListener("abort", () => draft.discard());
    return draft;
  }

  call(action, body, options) {
    return this.api.call(`drafts/${this.id}/${action}`, body, options);
  }

  discard() {
    this.call("discard").catch(() => {}); // a server that has stopped holds nothing
  }

  async addFiles(files, status, label = "Reading") {
    const waiting = [...files];
    const bar = h("progress", { max: files.length, value: 0, "aria-label": label });
    fill(status, h(".stack.tight", h("p", `${label} ${count(files.length, "file")}…`), bar));
    const work = async () => {
      for (let next; (next = waiting.shift()); bar.value++) await this.addFile(next.file);
    };
    try {
      await Promise.all(Array.from({ length: AT_ONCE }, work));
    } finally {
      waiting.length = 0;
      fill(status);
    }
  }

  async addFile(file) {
    try {
      this.api.checkSize(file);
      await file.slice(0, 1).arrayBuffer();
    } catch (error) {
      return this.unsent.push({ file: file.name, reason: error.message, count: 1 });
    }
    await this.call("file", file, { query: { name: file.name }, signal: this.api.signal });
  }

  async skipped() {
    const skipped = [...this.unsent, ...(await this.call("skipped"))];
    const rows = skipped.map((one) =>
      row(one.file, sentence(one.reason) + (one.count > 1 ? ` (${count(one.count, "frame")})` : "")),
    );
    const open = rows.length <= 8 && skipped.some(({ file }) => file !== "the camera");
    return rows.length && h("details", { open }, h("summary", `What was skipped (${rows.length})`), list(rows));
  }
}

async function filesUnder(entry) {
  if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length;) entries.push(...batch);
  return (await Promise.all(entries.map(filesUnder))).flat();
}

const picked = (file) => ({ file, path: file.webkitRelativePath || file.name });

async function dropped({ items }) {
  const found = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) =>
      item.webkitGetAsEntry()?.isDirectory ? filesUnder(item.webkitGetAsEntry()) : picked(item.getAsFile()),
    );
  return (await Promise.all(found)).flat();
}

/** Calls `take` with `[{ file, path }]`, from a drop or from a chooser. */
export function dropZone(take, text = "Drop photos, clips or a folder here") {
  const accept = (found) =>
    busy(zone, async () => {
      const files = (await found).filter(({ path }) => !CLUTTER.test(path));
      if (!files.length) throw new Error("there are no files in that; give photos or clips");
      await take(files);
    });
  const chooser = (label, attributes) => {
    const onchange = () => {
      accept([...input.files].map(picked));
      input.value = "";
    };
    const input = h("input", { type: "file", hidden: true, onchange, ...attributes });
    return [input, button(label, () => input.click())];
  };
  const ondrop = (event) => {
    zone.classList.remove("over");
    accept(dropped(event.dataTransfer));
  };
  const zone = h(
    ".drop.stack",
    { ondrop, ondragover: () => zone.classList.add("over"), ondragleave: () => zone.classList.remove("over") },
    h("p", text),
    h(".line", chooser("Choose files", { multiple: true }), chooser("Choose a folder", { webkitdirectory: true })),
  );
  return zone;
}
