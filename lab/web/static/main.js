// The header, and which page an address shows.

import { get, shareToken, sleep, useToken } from "./server.js";
import { h, render } from "./dom.js";
import { matchList, tournamentList } from "./lists.js";
import { matchPage } from "./match/page.js";
import { setupPage } from "./setup/page.js";
import { tournamentPage } from "./tournament/page.js";
import { button, go, report } from "./widgets.js";

const ROUTES = [
  [/^\/new$/, (page) => setupPage(page, "match")],
  [/^\/tournaments\/new$/, (page) => setupPage(page, "tournament")],
  [/^\/matches\/(\w+)$/, matchPage],
  [/^\/tournaments\/(\w+)$/, tournamentPage],
  [/^\/tournaments$/, tournamentList],
  [/^/, matchList],
];
const LINKS = [
  ["/matches", "Matches"],
  ["/tournaments", "Tournaments"],
  ["/new", "Play"],
];
const CANCELLING = 50; // milliseconds; a browser gives up an aborted request in a later task
const main = document.querySelector("main");
let me, leaving;

function switchTheme() {
  const dark = (localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  document.documentElement.dataset.theme = localStorage.theme = dark ? "light" : "dark";
}

function drawHeader(path) {
  const link = ([to, text]) => h("a", { href: `#${to}`, "aria-current": path.startsWith(to) ? "page" : null }, text);
  render(
    document.querySelector("header"),
    h(
      "a.brand",
      { href: "#/matches", "aria-label": "gamelab" },
      h("img", { src: "/icon.svg", alt: "" }),
      h("b", "gamelab"),
    ),
    h("nav", { "aria-label": "Main" }, me?.principal != null && LINKS.map(link)),
    button("◐", switchTheme, { class: "quiet", "aria-label": "Switch between light and dark" }),
  );
}

function failure(error, remedy) {
  const advice = "Open the link that gamelab serve printed, or the seat link that you were sent. It holds your token.";
  const [title, text] =
    error.status === 401 ? ["This page needs its link", advice] : ["This cannot be shown", error.message];
  return h(".card.empty", h("h1", title), h("p", text), remedy);
}

/** Deletes the record on show and goes to `next`. The page's reads end first, or they would find the record gone. */
async function leave(next, remove) {
  leaving.abort();
  await sleep(CANCELLING);
  try {
    await remove();
  } catch (error) {
    show();
    throw error;
  }
  go(next);
}

async function show() {
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  if (location.hash.startsWith("#token=")) {
    useToken(new URLSearchParams(location.hash.slice(1)).get("token"));
    history.replaceState(null, "", "#/matches");
    me = null;
  }
  const [path, search] = (location.hash.slice(1) || "/matches").split("?");
  const draw = (...children) => signal.aborted || render(main, children);
  const fail = (error, remedy) => draw(failure(error, remedy));
  render(main);
  report(null);
  drawHeader(path);
  try {
    me ??= await get("/me", {}, signal);
    drawHeader(path);
    const page = { me, signal, draw, fail, leave, query: Object.fromEntries(new URLSearchParams(search)) };
    if (me.match != null) return await matchPage(page, me.match);
    shareToken();
    const [pattern, open] = ROUTES.find(([pattern]) => pattern.test(path));
    await open(page, path.match(pattern)[1]);
  } catch (error) {
    fail(error);
  }
}

/** The answer to a first click can arrive before the second, which would then be a new change with a new key. */
function ignoreSecondClick(event) {
  if (event.detail !== 2 || !event.target.closest("button:not(.repeats)")) return;
  event.preventDefault();
  event.stopPropagation();
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
});
show();
