const SILENCE_MS = 5000; // the server answers at least every two seconds
const RETRY_MS = 1000;

function show({ kind, text }) {
  const heading = document.querySelector("h1");
  document.body.dataset.kind = kind;
  heading.classList.toggle("long", text.length > 44);
  if (heading.textContent !== text) heading.textContent = text;
}

async function follow() {
  let after = "";
  for (;;) {
    try {
      const response = await fetch(`screen?after=${after}`, { signal: AbortSignal.timeout(SILENCE_MS) });
      const sight = await response.json();
      show(sight);
      after = sight.number;
    } catch {
      show({ kind: "trouble", text: "The screen is reconnecting" });
      after = "";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

follow();
