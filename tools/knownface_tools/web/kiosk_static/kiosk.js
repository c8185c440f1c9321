const SILENCE_MS = 5000; // the server answers at least every second
const RETRY_MS = 1000;
const SHRINK = 0.88;
const SMALLEST = 0.08;

const words = document.querySelector("main");

function element(tag, ...children) {
  const made = Object.assign(document.createElement(tag), { dir: "auto" });
  made.append(...children);
  return made;
}

function shrink(part, property, overflows) {
  for (let scale = 1; scale > SMALLEST; scale *= SHRINK) {
    part.style.setProperty(property, scale);
    if (!overflows()) return;
  }
}

/** No name or word is broken: a line shrinks until it is narrow enough, and then all do until they are low enough. */
function fit() {
  words.style.setProperty("--all", 1);
  for (const line of words.children) shrink(line, "--line", () => line.scrollWidth > line.clientWidth);
  shrink(words, "--all", () => words.scrollHeight > words.clientHeight + 1);
}

function show({ kind, text, names = [], details = [] }) {
  const lines = [
    element("h1", text, ...names.flatMap((name) => [", ", element("bdi", name)])),
    ...details.map((detail) => element("p", detail)),
  ];
  document.body.dataset.kind = kind;
  if (lines.map((line) => line.textContent).join("") === words.textContent) return;
  words.replaceChildren(...lines);
  fit();
}

/** The daemon hears of a prompt before anyone sees it, so closing the page on seeing one takes no failure back. */
async function report(kind) {
  if (document.visibilityState !== "visible") return;
  await fetch(`showing?kind=${kind}`, { method: "POST", signal: AbortSignal.timeout(SILENCE_MS) });
}

async function follow() {
  let [after, lost] = ["", "…"];
  for (;;) {
    try {
      const response = await fetch(`screen?after=${after}`, { signal: AbortSignal.timeout(SILENCE_MS) });
      const sight = await response.json();
      await report(sight.kind);
      document.documentElement.lang = sight.language;
      show(sight);
      [after, lost] = [sight.number, sight.lost];
    } catch {
      show({ kind: "trouble", text: lost });
      after = "";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

addEventListener("resize", fit);
follow();
