// Whatever comes from the API goes into the page as text nodes, never as markup.

const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const number = (value) => (value ?? 0).toLocaleString("en");
const items = (text, separator) => text.split(separator).map((item) => item.trim()).filter(Boolean);
const DAY = 86_400_000;

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));

function offer(select, names, chosen) {
  const all = [...new Set([...names, chosen])];
  select.replaceChildren(...all.map((name) => new Option(name || "none", name, false, name === chosen)));
  return select;
}

async function api(path, method = "GET", body = undefined) {
  const request = { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Error("omnicompress serve does not answer. Is it still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** An event handler whose failure is shown. */
const handler = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  byId("error").hidden = true;
  try {
    await action(event);
  } catch (error) {
    Object.assign(byId("error"), { hidden: false, textContent: error.message });
  }
};

async function showSavings() {
  const summary = await api(`context/analytics?since=${byId("period").value}`);
  const { total, provider } = summary;
  const cards = [["Tokens saved", number(total.savedTokens)], ["Share saved", `${total.savingsPercent}%`], ["Calls", number(total.calls)]];
  if (provider) {
    cards.push(["Provider: new input", number((provider.input ?? 0) + (provider.cacheWrite ?? 0))]);
    cards.push(["Provider: cached", number(provider.cacheRead)], ["Provider: output", number(provider.output)]);
  }
  byId("totals").replaceChildren(...cards.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))));
  byId("no-calls").hidden = summary.byDay.length > 0;
  byId("history").hidden = summary.byDay.length === 0;
  if (summary.byDay.length > 0) drawDays(summary.byDay);
  const groups = [["Engine", summary.byEngine], ["Command", summary.byCommand]].filter(([, rows]) => rows.length > 0);
  byId("groups").replaceChildren(...groups.map(([title, rows]) => {
    const lines = rows.slice(0, 8).map((it) => row("td", [it.name, number(it.calls), number(it.savedTokens), `${it.savingsPercent}%`]));
    return make("div", { className: "panel" }, make("table", {}, row("th", [title, "Calls", "Saved", "Share"]), ...lines));
  }));
}

function drawDays(days) {
  const known = new Map(days.map((day) => [day.name, day]));
  const read = (day) => day.compressedTokens + day.fetchedTokens;
  const peak = Math.max(1, ...days.map((day) => Math.max(day.originalTokens, read(day))));
  const last = Date.parse(days.at(-1).name);
  const count = Math.min(366, Math.max(7, (last - Date.parse(days[0].name)) / DAY + 1));
  const dates = Array.from({ length: count }, (_, at) => new Date(last - (count - 1 - at) * DAY).toISOString().slice(0, 10));
  const bar = (className, tokens) => {
    const node = make("div", { className });
    node.style.height = `${(100 * Math.max(0, tokens)) / peak}%`;
    return node;
  };
  byId("chart").replaceChildren(...dates.map((date) => {
    const day = known.get(date);
    if (!day) return make("div", { title: `${date}: no calls` });
    const title = `${date}: ${number(day.savedTokens)} of ${number(day.originalTokens)} tokens saved`;
    return make("div", { title, role: "img" }, bar("saved", day.savedTokens), bar("read", read(day)));
  }));
  byId("axis").replaceChildren(make("span", {}, dates[0]), make("span", {}, dates.at(-1)));
  byId("peak").textContent = `highest: ${number(peak)}`;
}

async function showPlayground() {
  const [{ modes, engines }, { combos }] = await Promise.all([api("compression/choices"), api("context/combos")]);
  const names = [...modes, ...combos.map((combo) => combo.id), ...engines.map((engine) => `engine:${engine.id}`)];
  offer(byId("mode"), names, byId("mode").value || modes[0]);
}

async function tryInput() {
  const result = await api("compression/preview", "POST", { text: byId("input").value, command: byId("command").value, mode: byId("mode").value });
  const figures = `${number(result.originalTokens)} → ${number(result.compressedTokens)} tokens, ${result.savingsPct}% saved`;
  const remarks = [...result.rulesApplied, ...result.techniquesUsed, ...result.validationWarnings];
  byId("outcome").replaceChildren(make("b", {}, figures), " ", make("span", { className: "note" }, remarks.join(" · ")));
  // Control characters would be invisible, and their removal is often the change.
  const visible = (text) => text.replace(/[\0-\x08\x0b-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));
  const cell = (run) => make("td", { className: run?.type ?? "" }, visible(run?.text ?? ""));
  const rows = result.diff.flatMap((run, at, runs) => {
    if (run.type === "same") return make("tr", {}, cell(run), cell(run));
    if (run.type === "removed") return make("tr", {}, cell(run), cell(runs[at + 1]?.type === "added" ? runs[at + 1] : null));
    return runs[at - 1]?.type === "removed" ? [] : make("tr", {}, cell(null), cell(run));
  });
  byId("diff").replaceChildren(row("th", ["Before", "After"]), ...rows);
  byId("diff").hidden = false;
}

async function showFilters() {
  const { filters } = await api("context/rtk/filters");
  byId("catalogue").replaceChildren(...filters.map((filter) => {
    const state = [filter.path, filter.trust !== "trusted" && filter.trust, !filter.enabled && "disabled", filter.shadowedBy && "shadowed"];
    const note = make("span", { className: "note" }, state.filter(Boolean).join(" · "));
    const definition = make("pre", {});
    const ontoggle = handler(async () => {
      const which = new URLSearchParams({ path: filter.path ?? "" });
      definition.textContent ||= (await api(`context/rtk/filters/${encodeURIComponent(filter.id)}?${which}`)).definition;
    });
    const terms = [filter.name, filter.description, ...filter.aliases].join(" ").toLowerCase();
    return make("details", { ontoggle, terms }, make("summary", {}, make("b", {}, filter.name), filter.description, " ", note), definition);
  }));
  searchFilters();
}

function searchFilters() {
  const entries = [...byId("catalogue").children];
  for (const entry of entries) entry.hidden = !entry.terms.includes(byId("search").value.trim().toLowerCase());
  byId("filter-count").textContent = `${entries.filter((entry) => !entry.hidden).length} of ${entries.length}`;
}

async function showSettings() {
  const [settings, { modes, styles }] = await Promise.all([api("settings/compression"), api("compression/choices")]);
  await showProfiles(settings.activeComboId ?? "");
  byId("enabled").checked = settings.enabled;
  offer(byId("default-mode"), modes, settings.defaultMode);
  byId("exclusions").value = settings.exclusions.join("\n");
  byId("styles").replaceChildren(byId("styles").firstElementChild, ...styles.map(({ id, description }) => {
    const level = settings.outputStyles.find((style) => style.id === id)?.level ?? "off";
    const select = offer(make("select", { name: id }), ["off", "lite", "full", "ultra"], level);
    return make("label", {}, select, make("span", {}, make("b", {}, id), " ", description));
  }));
}

async function showProfiles(active = byId("profile").value) {
  const { combos } = await api("context/combos");
  const names = combos.map((combo) => combo.id);
  offer(byId("profile"), ["", ...names], names.includes(active) ? active : "");
  const step = (it) => (typeof it === "string" ? it : [it.engine, it.intensity].filter(Boolean).join(":"));
  const rows = combos.map((combo) => {
    const onclick = handler(async () => {
      if (!confirm(`Delete the profile ${combo.id}?`)) return;
      await api(`context/combos/${encodeURIComponent(combo.id)}`, "DELETE");
      await showProfiles();
    });
    return row("td", [combo.id, combo.pipeline.map(step).join(", "), combo.models.join(", "), make("button", { onclick }, "Delete")]);
  });
  byId("profiles").replaceChildren(...(rows.length > 0 ? [row("th", ["Name", "Engines", "Models", ""]), ...rows] : []));
}

async function saveSettings() {
  const styles = [...byId("styles").elements].filter((select) => select.value !== "off");
  const wanted = {
    enabled: byId("enabled").checked,
    defaultMode: byId("default-mode").value,
    activeComboId: byId("profile").value || null,
    outputStyles: styles.map((select) => ({ id: select.name, level: select.value })),
    exclusions: items(byId("exclusions").value, "\n"),
  };
  const inForce = await api("settings/compression", "PUT", wanted);
  const overridden = Object.keys(wanted).filter((key) => JSON.stringify(wanted[key]) !== JSON.stringify(inForce[key]));
  await showSettings();
  byId("saved").textContent = overridden.length > 0 ? `Saved, but the project's settings override ${overridden.join(", ")}.` : "Saved.";
}

async function addProfile() {
  const [pipeline, models] = ["profile-engines", "profile-models"].map((id) => items(byId(id).value, ","));
  await api("context/combos", "POST", { name: byId("profile-name").value, pipeline, models });
  byId("new-profile").reset();
  await showProfiles();
}

async function showView() {
  const views = new Map(Object.entries({ savings: showSavings, playground: showPlayground, filters: showFilters, settings: showSettings }));
  const wanted = () => (views.has(location.hash.slice(1)) ? location.hash.slice(1) : "savings");
  // A form appears once it is filled, so that nothing typed into it is overwritten.
  await views.get(wanted())();
  for (const section of document.querySelectorAll("section")) section.hidden = section.dataset.view !== wanted();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${wanted()}`;
}

byId("period").onchange = handler(showSavings);
byId("trial").onsubmit = handler(tryInput);
byId("mode").onchange = () => byId("input").value && byId("trial").requestSubmit();
byId("search").oninput = searchFilters;
byId("preferences").onsubmit = handler(saveSettings);
byId("preferences").oninput = () => (byId("saved").textContent = "Not saved yet. A change costs running conversations their prompt cache once.");
byId("new-profile").onsubmit = handler(addProfile);
window.onhashchange = handler(showView);
window.onhashchange();
