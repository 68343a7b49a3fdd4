// Runs a desk. An answer shows the next post at once, and is sent behind it, in order, until the
// server confirms it. `moderation/posts/deck.py` is the other half.

const deck = document.getElementById("deck");
const GLANCE = 150; // ms; a key that comes sooner was meant for the post before
const POLL = 4000;
const outbox = []; // {turn, body}, oldest first
let busy = false;
let failures = 0;
let timer;
let goBack = false;

const byId = (id) => document.getElementById(id);
const turns = () => [...deck.querySelectorAll(".turn")];
const unanswered = () => turns().filter((turn) => !outbox.some((sent) => sent.turn === turn));

// What is still too long scrolls, from its first marked word.
function fit(text) {
  for (const size of [1, 0.87, 0.75, 0.65]) {
    text.style.setProperty("--fit", size);
    if (text.scrollHeight <= text.clientHeight + 2) return;
  }
  text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - text.clientHeight / 2;
  text.classList.add("long");
}

function show() {
  const stuck = failures > 0 && outbox[0];
  const current = stuck ? stuck.turn : unanswered()[0];
  for (const turn of turns()) {
    turn.hidden = turn !== current;
    turn.querySelector("form").inert = Boolean(stuck);
    if (turn.hidden || stuck) {
      clearTimeout(turn.glance);
      turn.glance = undefined;
      turn.removeAttribute("data-ready");
    } else if (!turn.glance) {
      document.fonts.ready.then(() => fit(turn.querySelector(".post-text")));
      turn.glance = setTimeout(() => turn.setAttribute("data-ready", ""), GLANCE);
    }
  }
  byId("unsaved").hidden = !stuck;
  byId("empty").hidden = Boolean(current) || outbox.length > 0;
  byId("loading").hidden = Boolean(current) || (!outbox.length && byId("empty").children.length > 0);
  deck.toggleAttribute("data-saving", outbox.length > 0);
}

function take(html) {
  const reply = new DOMParser().parseFromString(html, "text/html");
  const dealt = reply.getElementById("deck");
  const lost = dealt.dataset.lost.split(",");
  outbox.shift()?.turn.remove();
  for (const turn of unanswered()) if (lost.includes(turn.dataset.subject)) turn.remove();
  deck.append(...dealt.querySelectorAll(".turn"));
  for (const part of reply.querySelectorAll("[data-fresh]")) byId(part.id)?.replaceWith(part);
  document.dispatchEvent(new Event("deck:dealt"));
}

async function ask(sent) {
  const holding = turns().filter((turn) => turn !== sent?.turn);
  // Signing in again renews the token, so it is read for each try.
  sent?.body.set("csrfmiddlewaretoken", document.cookie.match(/csrftoken=(\w+)/)?.[1] ?? "");
  const response = await fetch(location.href, {
    method: sent ? "POST" : "GET",
    body: sent?.body,
    headers: { "HX-Request": "true", "X-Holding": holding.map((t) => t.dataset.subject).join() },
    signal: AbortSignal.timeout(20000),
  });
  byId("signed-out").hidden = ![401, 403].includes(response.status);
  if ([400, 404].includes(response.status)) {
    outbox.length = 0; // no retry can help
    location.reload();
  }
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.text();
}

async function send() {
  if (busy || (!outbox.length && turns().length)) return;
  clearTimeout(timer);
  busy = true;
  try {
    take(await ask(outbox[0]));
    failures = 0;
  } catch {
    failures += 1;
  }
  busy = false;
  show();
  if (goBack && !outbox.length) byId("last").querySelector("[data-key]")?.click();
  goBack &&= outbox.length > 0;
  timer = setTimeout(send, failures ? Math.min(500 * 2 ** failures, 8000) : outbox.length ? 0 : POLL);
}

if (deck) {
  deck.addEventListener("submit", (event) => {
    event.preventDefault();
    const turn = event.target.closest(".turn");
    if (!turn.hasAttribute("data-ready")) return;
    outbox.push({ turn, body: new URLSearchParams(new FormData(event.target, event.submitter)) });
    byId("notices").replaceChildren();
    show();
    if (deck.getBoundingClientRect().top < 0) deck.scrollIntoView();
    send();
  });

  // Undo means the answer just given, so it waits until that is saved.
  const waitToGoBack = (event) => {
    const last = byId("last");
    const isKey = event.code === last.dataset.waits && !event.target.matches("textarea, input[type=number]");
    if (!outbox.length || !(isKey || (event.type === "click" && event.target.closest("#last [data-key]")))) return;
    event.preventDefault();
    event.stopPropagation();
    goBack = true;
  };
  for (const type of ["keydown", "click"]) addEventListener(type, waitToGoBack, true);

  addEventListener("online", send);
  addEventListener("beforeunload", (event) => outbox.length && event.preventDefault());
  show();
  timer = setTimeout(send, POLL);
}
