
// The list of cases. The address holds the view, and everything is drawn from the address.

const PAGE = 50;
const ORDER = { bad: 0, unscored: 1, good: 2, skipped: 3 };
const MOST_OPTIONS = 500;

const cases = JSON.parse(byId("data").textContent).filter(Boolean).map(([result, toMark]) => Object.assign(result, { toMark }));
cases.sort((a, b) => (b.way < 0) - (a.way < 0) || ORDER[a.outcome] - ORDER[b.outcome]);
const keyOf = (result) => `${result.suite}::${result.id}`;

function changeOf(result, metric) {
  const way = metric ? result.moved?.[metric] : result.way;
  if (way) return way < 0 ? "worse" : "better";
  if (!about.suites[result.suite].has_baseline || result.outcome === "skipped") return null;
  return { new: "new", edited: "edited", scored_differently: "edited" }[result.match] ?? null;
}

function fallsShort(result, name) {
  const metric = about.suites[result.suite].metrics.find((each) => each.name === name);
  if (!metric || !(name in result.scores)) return result.evidence.checks?.some((each) => each.check === name && !each.passed);
  return result.scores[name] !== (metric.lower_is_better ? metric.low : metric.high);
}

// Thai has two spellings of sara am, and may hide zero-width spaces between words.
const fold = (value) => value.toLowerCase().replace(/[\u200b-\u200d\ufeff]/g, "").replace(/\u0e4d([\u0e48-\u0e4b]?)\u0e32/g, "$1\u0e33");
const cellsOf = (result, column) => {
  const own = [result.groups, result.evidence.metadata ?? {}].find((each) => Object.hasOwn(each, column));
  return own ? [own[column]].flat().filter((value) => value !== null).map((value) => asText(value).trim()) : [];
};
const searched = (result) =>
  (result.searched ??= fold([
    result.id, result.question, result.reason, result.evidence.reference, turnsOf(result.answers),
    turnsOf(result.baseline?.answers ?? []), result.evidence.context,
    result.answers.map((answer) => answer.context), result.evidence.messages?.at(-1)?.content,
    Object.values(result.evidence.metadata ?? {}).map(asText),
  ].flat(3).join("\n")));

// What each menu offers.
const FACETS = {
  suite: (result) => [result.suite],
  outcome: (result) => [result.outcome],
  change: (result) => [changeOf(result), ...Object.keys(result.moved ?? {}).map((name) => changeOf(result, name))],
  model: (result) => [result.model, result.opponent],
  prompt: (result) => [result.prompt],
  check: (result) => [...Object.keys(result.scores), ...(result.evidence.checks ?? []).map((each) => each.check)],
  tag: (result) => Object.entries(result.groups).flatMap(([key, values]) => values.map((value) => (key === "tag" ? value : `${key}: ${value}`))),
  column: (result) => [...Object.keys(result.groups), ...Object.keys(result.evidence.metadata ?? {})],
};
const CONTROLS = [...Object.keys(FACETS), "search", "value"];
const offered = (values) => {
  const found = new Set();
  for (const result of cases) for (const value of values(result)) if (value) found.add(value);
  return [...found].sort();
};
const ruleOf = (view) => (Object.hasOwn(about.rules, view.rule) ? about.rules[view.rule] : null);

function matching(view) {
  const { change, check, column, value, search = "" } = view;
  const rule = ruleOf(view);
  const words = Array.from(fold(search).matchAll(/"([^"]+)"|[^\s"]+/g), (found) => found[1] ?? found[0]);
  const menus = ["suite", "outcome", "model", "prompt", "tag"].filter((name) => view[name]);
  const values = column ? offered((result) => cellsOf(result, column)) : [];
  byId("values").replaceChildren(...values.slice(0, MOST_OPTIONS).map((each) => new Option(each)));
  const fits = !value ? Boolean : values.includes(value) ? (cell) => cell === value : (cell) => fold(cell).includes(fold(value));
  return cases.filter((result) =>
    (!rule || (result.suite === rule.suite && Object.hasOwn(rule.cases, result.id))) &&
    menus.every((name) => FACETS[name](result).includes(view[name])) &&
    (change ? changeOf(result, check) === change : !check || fallsShort(result, check)) &&
    (!column || cellsOf(result, column).some(fits)) &&
    words.every((word) => searched(result).includes(word)));
}

const viewInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`.replaceAll("%3A", ":");
let view = {};
let matches = [];

function remember(changes, replaces = false) {
  view = { ...view, ...changes };
  history[replaces ? "replaceState" : "pushState"](null, "", addressOf(view));
}

function row(result) {
  const who = [Object.keys(about.suites).length > 1 && result.suite, result.opponent ? `${result.model} vs ${result.opponent}` : result.model, result.prompt];
  const change = changeOf(result, view.change && view.check);
  const outcome = Object.keys(OUTCOMES).filter((key) => key in result.evidence).map((key) => OUTCOMES[key](result)).find(Boolean);
  const summary = make("summary", "", outcome ?? badge(result.outcome), make("span", "question", (result.question || result.id).slice(0, 300)),
    make("span", "faint", change && badge(change), " ", who.filter(Boolean).join(" · ")));
  const node = make("details", "case", summary);
  const fill = () => node.childElementCount > 1 || node.append(body({ ...result, earlier: ruleOf(view)?.cases[result.id] ?? result.baseline }));
  summary.onclick = () => {
    fill();
    if (!node.open || view.case === keyOf(result)) remember({ case: node.open ? "" : keyOf(result) });
  };
  if ((node.open = view.case === keyOf(result))) fill();
  return node;
}

function showMore() {
  const shown = byId("list").childElementCount;
  const rows = matches.slice(shown, shown + PAGE).map(row);
  byId("list").append(...rows);
  byId("more").hidden = matches.length <= shown + PAGE;
  if (shown) rows[0].firstChild.focus({ preventScroll: true });
}

function draw() {
  matches = matching(view);
  const wanted = view.case && cases.find((result) => keyOf(result) === view.case);
  const lacking = [view.case && !wanted && view.case, view.rule && !ruleOf(view) && view.rule].filter(Boolean);
  byId("count").textContent = `${counted(matches.length)} of ${counted(cases.length)} cases.${lacking.map((name) => ` This page has no ${name}.`).join("")}`;
  if (wanted && !matches.slice(0, PAGE).includes(wanted)) matches = [wanted, ...matches.filter((result) => result !== wanted)];
  byId("rule").textContent = ruleOf(view) ? `Those that count against ${ruleOf(view).title}.` : "";
  byId("clear").hidden = !["rule", ...CONTROLS].some((name) => view[name]);
  byId("value").parentElement.hidden = !view.column;
  byId("list").replaceChildren();
  showMore();
}

function follow() {
  view = viewInAddress();
  for (const name of CONTROLS) {
    const control = byId(name);
    control.value = view[name] ?? "";
    // An address may come from another run, and the menu must still show what it asks for.
    if (view[name] && control.value !== view[name]) control.append(new Option(view[name], view[name], true, true));
    if (view[name]) control.parentElement.hidden = false;
  }
  draw();
  if (["rule", "case", ...CONTROLS].some((name) => view[name])) (document.querySelector(".case[open]") ?? byId("cases")).scrollIntoView();
}

for (const [name, values] of Object.entries(FACETS)) {
  const options = offered(values).slice(0, MOST_OPTIONS);
  byId(name).append(...options.map((value) => new Option(name === "outcome" ? wordFor(value) : value, value)));
  byId(name).parentElement.hidden = options.length < (["suite", "model", "prompt"].includes(name) ? 2 : 1);
  byId(name).onchange = () => {
    if (name === "column") byId("value").value = "";
    remember({ [name]: byId(name).value, value: byId("value").value, case: "" });
    draw();
  };
}
for (const name of ["search", "value"]) {
  byId(name).oninput = () => {
    remember({ [name]: byId(name).value, case: "" }, Boolean(view[name] && !view.case));
    draw();
  };
}
byId("clear").onclick = () => {
  history.pushState(null, "", "#");
  follow();
};
byId("more").onclick = showMore;
// A link to the view that is already shown changes no address, and should still lead there.
document.addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && follow());
addEventListener("popstate", follow);
follow();
offerLabels();
