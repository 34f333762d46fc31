import { forgetKey, get, hasKey, saveKey } from "./api.js";
import { button, field, notice, whileBusy } from "./components.js";
import { el, fill } from "./dom.js";
import { icon } from "./icons.js";

export function signInView(onSignedIn) {
  const problem = el("div", { role: "alert" }, hasKey() && notice("warn", "The saved key is not accepted any more."));
  const key = el("input", { type: "password", name: "key", autocomplete: "current-password", required: true });
  const submit = button("Sign in", { kind: "primary", type: "submit" });

  async function signIn() {
    saveKey(key.value.trim());
    try {
      await get("/api/records", { job_id: "-", limit: 1 });
      await onSignedIn();
    } catch (error) {
      forgetKey();
      fill(problem, notice("bad", error.status === 401 ? "That key was not accepted." : error.message));
      key.select();
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, signIn);
  };
  return el("form", { class: "sign-in card stack", onsubmit },
    icon("lock"), el("h1", {}, "Sign in to SpyWeb"), problem,
    field("API key", key, ["Enter ", el("code", {}, "SPYWEB_API_KEY"),
      ", or open the sign-in link that SpyWeb printed when it started."]),
    submit);
}
