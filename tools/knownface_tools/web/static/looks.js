// Photos dropped on a person's page. They may be of that person or of someone else, so nothing acts until it is said.
import { button, failure } from "./controls.js";
import { card, count, fill, h } from "./dom.js";
import { Draft } from "./draft.js";
import { enrolled } from "./enrolled.js";
import { dropZone } from "./files.js";
import { concerning, refused, successes, troubles } from "./outcomes.js";

/** `current` gives the person as the page now shows them, with `seen`. */
export function photosCard(api, current) {
  const result = h(".stack", { role: "status", tabindex: -1 });
  const end = (...content) => {
    api.hold(null);
    zone.hidden = false;
    fill(result, content).focus();
  };

  const take = (files) => {
    const who = current();
    let draft;
    const send = (action, form, show) => async () => {
      try {
        draft ??= await Draft.read(api, files, result);
        const outcomes = concerning(who, await draft.call(action, form));
        end(await show(outcomes), troubles(outcomes, remedies), await draft.remarks());
        if (!refused(outcomes).length) draft.discard();
        await api.changed();
      } catch (error) {
        end(failure(error), await draft?.remarks());
      }
    };
    const add = (force) =>
      send("enroll", { name: who.name, person: who.person, seen: who.seen, force }, (all) => enrolled(api, all));
    const refute = (force) =>
      send("refute", { who: who.person, force }, (all) =>
        successes(all, () => `That face no longer matches ${who.name}`),
      );
    const asLook = () => button("Add them as a look instead", add(false));
    const remedies = {
      unlike: () => button(`It is ${who.name}: add them anyway`, add(true)),
      duplicate: () => button("They are twins: add them anyway", add(true)),
      own_sample: asLook,
      own_face: () => [asLook(), button("It is a twin: shut that face out", refute(true), "danger")],
    };
    api.hold(`Photos for ${who.name} are not saved yet.`);
    zone.hidden = true;
    fill(
      result,
      h("p", `Who is in ${files.length > 1 ? `these ${count(files.length, "file")}` : files[0].path}?`),
      h(
        ".line",
        button(`${who.name}: add a look`, add(false), "primary"),
        button("Someone else, who was taken for them", refute(false)),
        button("Cancel", () => end()),
      ),
    ).focus();
  };

  const zone = dropZone(take);
  const help = "Their own photos add a look. Photos of someone who was taken for them stop that from happening again.";
  return card("Photos and corrections", h("p.quiet", help), zone, result);
}
