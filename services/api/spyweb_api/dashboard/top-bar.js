import { forgetKey, hasKey } from "./api.js";
import { button } from "./components.js";
import { el, patch } from "./dom.js";

const THEME_ITEM = "spyweb-theme";
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
const theme = () => localStorage.getItem(THEME_ITEM) ?? systemTheme();

/** Choosing what the system has goes back to following the system. */
function chooseTheme(chosen) {
  if (chosen === systemTheme()) localStorage.removeItem(THEME_ITEM);
  else localStorage.setItem(THEME_ITEM, chosen);
}

function themeButton(path) {
  const other = theme() === "dark" ? "light" : "dark";
  const onclick = () => {
    chooseTheme(other);
    showTopBar(path);
  };
  return button(`Use the ${other} theme`, { kind: "ghost icon-only", icon: other === "dark" ? "moon" : "sun", onclick });
}

function signOut() {
  forgetKey();
  location.reload();
}

/** `path` is null until the user has signed in. */
export function showTopBar(path) {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_ITEM) ?? "";
  const link = (label, href, current) => el("a", { href, "aria-current": current ? "page" : undefined }, label);
  patch(document.getElementById("top-bar"),
    el("a", { class: "brand", href: "#/", "aria-label": "SpyWeb" },
      el("img", { src: "/_/icon.svg", alt: "", width: 26, height: 26 }), el("span", {}, "SpyWeb")),
    path && el("nav", { "aria-label": "Main" },
      link("Jobs", "#/", path === "/" || path.startsWith("/jobs/")), link("Services", "#/cluster", path === "/cluster")),
    el("div", { class: "row" },
      themeButton(path),
      path && hasKey() && button("Sign out", { kind: "ghost icon-only", icon: "sign-out", onclick: signOut }),
      path && button("New job", { kind: "primary", icon: "plus", href: "#/new" })));
}
