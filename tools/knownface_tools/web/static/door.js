import { button, dialog, toast } from "./controls.js";
import { card, fill, h, heading, list, note, personLink, row, sentence, update } from "./dom.js";
import { editGroup, groupList } from "./groups.js";
import { cameraWords } from "./health.js";
import { auditLog } from "./log.js";
import { announce, answered, troubles } from "./outcomes.js";
import { roster, waitingFor } from "./roster.js";
import { zones } from "./rule_form.js";
import { Access, comingRule, ownRule } from "./rules.js";

const GAP_MS = 3000;

function open(api, device) {
  const submit = async () => toast(announce(await api.at(device).ask("OpenDoor"), () => "Opened the door"));
  dialog(
    `Open the door of ${device ?? "this computer"}?`,
    h("p", "It opens at once, for whoever is there."),
    "Open",
    submit,
  );
}

/** All that keeps a door from working, or else that it works. A device that is off has a note of its own. */
function condition(api, { device, reply: door }, statuses) {
  const status = statuses.find((one) => one.device === device);
  const health = status?.reply;
  const say = (tone, text, ...more) =>
    note(tone, h(".line", h("p.grow", api.many ? `${device}: ${text}` : sentence(text)), more));
  if (!(health ? health.door : door.relay)) return say("warn", "no relay is set up, so these rules open nothing.");
  const problems = [
    !health && troubles(status ? [status] : []),
    health &&
      !["ok", "idle"].includes(health.camera) &&
      say("bad", `nobody can come in by their face. ${cameraWords(health)}.`),
    health?.faults.map((fault) => say("bad", fault)),
    !door.clock_is_set &&
      say(
        "bad",
        "the clock is not set, so everyone with hours or dates is kept out. Connect the device to a network that gives the time.",
      ),
  ].flat();
  const opener = health && door.remote_open && button("Open the door", () => open(api, device));
  if (!problems.some(Boolean)) return say("good", "the door is working.", opener);
  return [problems, opener && say("plain", "the door can still be asked to open.", opener)];
}

export async function door(api, view) {
  const [notices, conditions, rules, groups] = [h(".stack"), h(".stack"), h(".scroll"), h(".stack")];
  const [access, log, zone] = [new Access(api), auditLog(api), h("p.quiet")];
  const others = () => access.roster.everyone.filter((person) => !comingRule(person));
  const allow = button("Allow someone", () => access.edit(others()), "primary");
  const ruleRow = (person) => {
    const about = [personLink(person), waitingFor(api, person), h(".quiet", access.describe(person))];
    return row(about, null, access.marks(person), access.buttons(person));
  };
  const isListed = (one) => ownRule(one) || access.wasDenied(one) || one.waiting.some(({ what }) => what === "allow");

  await api.follow(async () => {
    const now = (access.roster = await roster(api));
    allow.hidden = !others().length;
    update(notices, now.notes);
    update(rules, list(now.everyone.filter(isListed).map(ruleRow), "Nobody may open the door until you allow them."));
    update(groups, groupList(api, now));
    fill(zone, zones(now));
    log.offerPeople(now.everyone);
  });
  const keptOut = (doors) => JSON.stringify(doors.map(({ kept_out }) => kept_out));
  const check = async () => {
    const [doors, statuses] = await Promise.all([api.probe("ShowDoor"), api.probe("Status"), log.draw()]);
    update(
      conditions,
      answered(doors).map((one) => condition(api, one, statuses)),
    );
    const [before, now] = [
      access.roster.doors.map(({ reply }) => reply.door),
      answered(doors).map(({ reply }) => reply),
    ];
    if (now.length && keptOut(before) !== keptOut(now)) await api.changed().catch(() => {}); // time has passed
  };
  const about = "A group limits its members to its own hours and dates. It lets nobody in by itself.";
  fill(
    view,
    heading("Door", allow),
    notices,
    conditions,
    card("Who may come in", rules, zone),
    card(
      "Groups",
      h("p.quiet", about),
      groups,
      h(
        ".line",
        button("New group", () => editGroup(api, access.roster)),
      ),
    ),
    card("Log", log.element),
  );
  api.repeat(check, GAP_MS);
}
