import { logIn } from "./api.js";
import { card, field, h } from "./dom.js";

export function loginCard() {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password", placeholder: "mk_…" });
  const problem = h("p.problem", { role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    await logIn(input.value.trim()).catch((error) => (problem.textContent = error.message));
  }

  return h(
    "div.narrow",
    card(
      "Log in",
      h(
        "p",
        "On the server's own machine, open the link that ",
        h("code", "mannerly serve"),
        " printed as it started.",
      ),
      h("p", "From anywhere else, use a key from ", h("code", "mannerly keys create --scope moderate"), "."),
      h("form.stack", { onsubmit }, field("Moderating key", input), problem, h("button.primary", "Log in")),
    ),
  );
}
