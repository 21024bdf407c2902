import { api } from "./api.js";
import { button, card, confirmed, field, fill, h, select, toast } from "./dom.js";

const SCOPES = { score: "Score only", moderate: "Moderate and log in" };
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

async function render(view) {
  const name = h("input", { required: true, maxLength: 100, placeholder: "Our forum" });
  const scope = select(Object.entries(SCOPES));
  const [list, created, connecting] = [h("div"), h("div", { role: "status" }), h("div")];

  async function load() {
    const [keys, { address, keyless_scoring }] = await Promise.all([api("v1/keys"), api("v1/me")]);
    const keyless = "Programs on this machine can score without a key. Creating the first key ends that.";
    fill(list, keys.length ? h("ul.lines", keys.map(keyLine)) : h("p.quiet", keyless_scoring ? keyless : "None."));
    fill(connecting, card("Connect a client", addresses(address)));
  }

  function keyLine(key) {
    const facts = [h("code", `mk_${key.id}_…`), SCOPES[key.scope], date.format(new Date(key.created_at))];
    const revoking = Object.assign(
      button("Revoke", () => revoke(key)),
      { ariaLabel: `Revoke ${key.name}` },
    );
    return h(
      "li",
      h(
        "div",
        h("b", key.name),
        h(
          "div.facts",
          facts.map((fact) => h("span", fact)),
        ),
      ),
      revoking,
    );
  }

  async function revoke({ id, name }) {
    if (!(await confirmed(`Revoke “${name}”?`, "Whatever uses this key stops working at once.", "Revoke"))) return;
    await api(`v1/keys/${id}`, { method: "DELETE" });
    fill(created);
    await load();
  }

  async function onsubmit(event) {
    event.preventDefault();
    const body = { name: name.value, scope: scope.value };
    event.target.reset();
    const { key } = await api("v1/keys", { body });
    const copy = () => navigator.clipboard.writeText(key).then(() => toast("Copied."));
    const words = h("div", h("small", "Copy it now. It cannot be shown again."), h("p", h("code.secret", key)));
    fill(created, h("div.suggestion", words, navigator.clipboard && button("Copy", copy)));
    await load();
  }

  const form = h(
    "form.filters",
    { onsubmit },
    field("Name", name),
    field("It may", scope),
    h("button.primary", "Create key"),
  );
  await load();
  fill(view, h("div.columns", h("div.stack", card("New key", form, created), card("Keys in use", list)), connecting));
}

function addresses(address) {
  const clients = {
    "Mannerly's own API": "/v1/check",
    "Perspective endpoint, as in Coral": "/v1alpha1",
    "Perspective discovery URL": "/$discovery/rest?version=v1alpha1",
    "OpenAI base URL": "/v1",
  };
  const line = ([client, path]) => h("li", h("div", h("p.quiet", client), h("code.secret", address + path)));
  return h("ul.lines", Object.entries(clients).map(line));
}

export default {
  path: "keys",
  title: "API keys",
  about: "Give each site, script and moderator a key of its own.",
  icon: "M11 13 20 4m-3 3 3 3m-6 0 2 2m-3.5 4a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0Z",
  render,
};
