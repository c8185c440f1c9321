// Many people at once, from a folder or a sheet. Nothing is saved until its plan has been shown and accepted.
import { button, failure } from "./controls.js";
import {
  card,
  checkbox,
  count,
  field,
  fill,
  folded,
  h,
  heading,
  list,
  note,
  options,
  persons,
  row,
  sentence,
} from "./dom.js";
import { Draft, progress, showRemarks } from "./draft.js";
import { whatWasAdded } from "./enrolled.js";
import { dropZone } from "./files.js";
import { answered, refused, troubles } from "./outcomes.js";

const SHEET = /\.(csv|tsv|txt|xlsx?|ods|numbers)$/i;
const DATE_ORDERS = [
  ["", "Refuse a date that can be read in two ways"],
  ["day-first", "01/02/2027 is 1 February"],
  ["month-first", "01/02/2027 is 2 January"],
];

function resultRow({ name, problem }, changes) {
  // After a refused enrollment, the rest could only say that there is no such person.
  const firstErrors = changes[0]?.map((_, n) => changes.map((outcomes) => outcomes[n]).find(({ error }) => error));
  const errors = (firstErrors ?? []).filter(Boolean);
  const replies = changes.map((outcomes) => answered(outcomes)[0]?.reply).filter(Boolean);
  const enrollment = replies.find(({ added }) => added != null);
  const text = enrollment ? [whatWasAdded(enrollment)].flat()[0] : replies.length && "Changed";
  const item = row([h("bdi", name), text && h("p.quiet", text), problem && failure(problem), troubles(errors)]);
  return { item, state: problem || refused(errors).length ? "failed" : errors.length ? "waiting" : "done" };
}

export class Batch {
  /** `hideChoices` is told when the work begins and ends. */
  constructor(api, result, files, hideChoices) {
    Object.assign(this, { api, result, hideChoices, files: new Map(files.map((one) => [one.path, one])) });
  }

  end(...content) {
    this.api.hold(null);
    this.hideChoices(false);
    fill(this.result, content);
  }

  /** `other` is a button for another reading of the files. */
  async preview(sheet, other) {
    try {
      Object.assign(this, await this.api.call("batches", { paths: [...this.files.keys()], ...sheet }));
    } catch (error) {
      return this.end(failure(error));
    }
    const due = this.jobs.filter(({ plan }) => plan);
    const rows = due.map(({ name, plan, files }) =>
      row(h("bdi", name), `Will ${plan}`, files.length && h("span.quiet", count(files.length, "file"))),
    );
    const same = this.jobs.length - due.length;
    this.end(
      card(
        due.length ? `This would change ${persons(due.length)} on ${this.api.label}` : "There is nothing to change",
        this.behind.length &&
          note("warn", `This counts on earlier changes, which still wait for ${this.behind.join(", ")}.`),
        this.problems.length &&
          note(
            "warn",
            h("p", "Left out:"),
            h(
              "ul.plain.scroll",
              this.problems.map((text) => h("li", sentence(text))),
            ),
          ),
        due.length && h(".scroll", { tabindex: 0 }, list(rows)),
        same && h("p.quiet", `${persons(same)} would stay as they are.`),
        h(
          ".line",
          due.length && button(`Save ${persons(due.length)}`, () => this.run(), "primary"),
          other,
          button("Cancel", () => this.end()),
        ),
      ),
    );
    if (due.length) this.api.hold(`A plan for ${persons(due.length)} is not saved yet.`);
  }

  async run() {
    this.hideChoices(true);
    try {
      const remarks = await this.readFaces();
      fill(this.result, h("p.empty", "Saving…"));
      const outcomes = await this.api.call(`batches/${this.batch}/save`);
      const results = this.jobs.map((job, n) => job.plan && resultRow(job, outcomes[n])).filter(Boolean);
      const { done = [], waiting = [], failed = [] } = Object.groupBy(results, ({ state }) => state);
      const items = (some) => some.map(({ item }) => item);
      const tally = [
        `Saved ${done.length} of ${persons(results.length)}`,
        waiting.length && `${waiting.length} waiting`,
        failed.length && `${failed.length} failed`,
      ];
      this.end(
        card(
          null,
          note(
            done.length < results.length || this.problems.length ? "warn" : "good",
            `${tally.filter(Boolean).join("; ")}.`,
          ),
          list(items(failed)),
          folded(
            "Left out",
            this.problems.map((text) => row(sentence(text))),
          ),
          folded("Waiting", items(waiting)),
          folded("Saved", items(done)),
          showRemarks(remarks),
        ),
      );
    } catch (error) {
      this.end(failure(error));
    }
    this.result.focus();
  }

  /** Someone whose face cannot be read fails alone. */
  async readFaces() {
    const total = this.jobs.reduce((sum, { files }) => sum + files.length, 0);
    const shown = progress(this.api, this.result, `Reading ${count(total, "file")}`, total);
    const remarks = [[], []];
    for (const [n, job] of this.jobs.entries()) {
      if (!job.files.length) continue;
      const draft = await Draft.start(this.api);
      await draft.addFiles(
        job.files.map((path) => this.files.get(path)),
        shown,
      );
      await this.api
        .call(`batches/${this.batch}/face`, { job: n, draft: draft.id })
        .catch((error) => (job.problem = error));
      (await draft.remarkRows()).forEach((rows, kind) => remarks[kind].push(...rows));
      draft.discard();
    }
    shown.signal.throwIfAborted();
    return remarks;
  }
}

async function base64(file) {
  const reader = new FileReader();
  await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror }).readAsDataURL(file));
  return reader.result.split("base64,")[1] ?? "";
}

export async function sheetImport(api, view) {
  const [result, given, photos] = [h(".stack", { tabindex: -1 }), h("p", { role: "status" }), new Map()];
  const allow = checkbox("allow", "Give door access by each row's dates and hours");
  const dates = h("select", options(DATE_ORDERS));
  let sheet;

  const plan = async () => {
    fill(
      given,
      `${sheet ? `The sheet is ${sheet.path}` : "There is no sheet yet"}, with ${count(photos.size, "photo")}.`,
    );
    if (!sheet) return api.hold(photos.size ? "Photos are waiting for their sheet." : null);
    const form = { sheet: await base64(sheet.file), allow: allow.control.checked, dates: dates.value || null };
    await new Batch(api, result, [...photos.values()], (hidden) => (choices.hidden = hidden)).preview(form);
  };
  const take = (files) => {
    const sheets = files.filter(({ path }) => SHEET.test(path));
    const tables = sheets.length > 1 ? sheets.filter(({ path }) => /\.csv$/i.test(path)) : sheets;
    for (const one of files) if (!sheets.includes(one)) photos.set(one.path, one);
    if (tables.length === 1) [sheet] = tables;
    else if (sheets.length)
      return plan().then(() => fill(given, "There are several sheets in that. Drop the one that you mean."));
    return plan();
  };
  const help =
    "Save your spreadsheet as CSV, with a column called name and, if you like, group, from, until, hours and photo. Each photo bears its person's name, unless the photo column says otherwise.";
  const choices = card(
    null,
    h("p.quiet", help),
    dropZone(take, "Drop the sheet and the photos here, together or one after the other"),
    given,
    h(".stack", { onchange: plan }, allow, field("Dates", dates)),
  );
  fill(view, heading("Import a sheet"), choices, result);
}
