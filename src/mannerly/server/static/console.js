// The frame around the pages: navigation, login and theme.

import { isLoggedIn, logIn, logOut } from "./api.js";
import { button, fill, h, icon, toast } from "./dom.js";
import { loginCard } from "./login.js";
import pages from "./pages.js";

const ICONS = {
  reference: "m8 8-4 4 4 4m8-8 4 4-4 4m-2.5-11-3 14",
  theme: "M20 14.5A8 8 0 1 1 9.5 4 6.5 6.5 0 0 0 20 14.5Z",
  logOut: "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4m6-12 4 4-4 4m4-4H10",
};
const [nav, foot, main] = ["nav", ".side-foot", "main"].map((selector) => document.querySelector(selector));
const labelled = (outline, text) => [icon(outline), h("span", text)];
let leaving;

async function show(event) {
  if (location.hash.startsWith("#token=")) {
    const token = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#/check");
    // Any site can link here, so a token replaces the login only once it has worked.
    return logIn(token).catch(() => {
      toast("This login link is out of date, or is for the server's own machine.");
      return show();
    });
  }
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const page = pages.find(({ path }) => location.hash === `#/${path}`) ?? pages[0];
  const link = (to) =>
    h("a", { href: `#/${to.path}`, ariaCurrent: to === page && "page" }, labelled(to.icon, to.title));
  fill(nav, pages.map(link));
  fill(
    foot,
    h("a", { href: "docs" }, labelled(ICONS.reference, "API reference")),
    button(labelled(ICONS.theme, "Switch theme"), switchTheme, "bare"),
    isLoggedIn() && button(labelled(ICONS.logOut, "Log out"), logOut, "bare"),
  );
  document.title = `${page.title} · Mannerly`;
  const [heading, view] = [h("h1", { tabIndex: -1 }, page.title), h("div.view")];
  fill(main, h("header", heading, h("p", page.about)), view);
  if (event) heading.focus();
  if (page.open || isLoggedIn()) await page.render(view, signal);
  else fill(view, loginCard());
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (localStorage.getItem("mannerly.theme") ?? system) === "dark" ? "light" : "dark";
  localStorage.setItem("mannerly.theme", (document.documentElement.style.colorScheme = theme));
}

addEventListener("hashchange", show);
addEventListener("login-changed", show);
// Whatever a page does not handle itself is shown, so that no failure is silent.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") toast(event.reason.message);
});
document.documentElement.style.colorScheme = localStorage.getItem("mannerly.theme") ?? "";
show();
