// Files as they are dropped or chosen: `{ file, path }`, with the folders that they lay in.
import { busy, button } from "./controls.js";
import { h } from "./dom.js";

const CLUTTER = /(^|\/)(\.|thumbs\.db$|desktop\.ini$|__macosx\/)/i;

/** How many folders lie side by side, in the deepest one that holds everything. */
export function subfolders(files) {
  const paths = files.map(({ path }) => path.split("/").slice(0, -1));
  let depth = 0;
  while (paths.every((parts) => parts.length > depth && parts[depth] === paths[0][depth])) depth++;
  return new Set(paths.map((parts) => parts[depth]).filter(Boolean)).size;
}

/** Whether a folder was dropped that holds another, which may then be one person's. */
export const isNested = (files) => files.some(({ path }) => path.split("/").length > 2);

/** Without all but their own folders, so that no folder is taken for a person's. */
export const unnested = (files) => files.map(({ file, path }) => ({ file, path: path.split("/").slice(-2).join("/") }));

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

/** Calls `take` with the files from a drop or from a chooser. */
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
