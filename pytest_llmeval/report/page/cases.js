"use strict";
// Text reaches the page through append() alone, which never parses it as markup.
const PAGE = 50;
const MARKS = { good: "✓", bad: "✕", unscored: "?", skipped: "–", supported: "✓", not_supported: "✕", unrated: "?" };
const ORDER = { bad: 0, unscored: 1, good: 2, skipped: 3 };
const byId = (id) => document.getElementById(id);
const cases = JSON.parse(byId("data").textContent).filter(Boolean);
cases.sort((a, b) => ORDER[a.outcome] - ORDER[b.outcome]);

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat(3).filter((child) => child || child === 0));
  if (children.some((child) => typeof child === "string" && /[\u0e01-\u0e5b]/.test(child))) node.lang = "th";
  return node;
}
const text = (value) => make("p", "text", typeof value === "string" ? value : JSON.stringify(value, null, 1));
const field = (title, value) => value && make("div", "", make("h4", "", title), value.nodeType ? value : text(value));
const badge = (word) => make("span", `badge ${/^\w+$/.test(word) ? word : ""}`, `${MARKS[word] ?? ""} ${word.replace("_", " ")}`);
const folded = (title, ...children) => make("details", "", make("summary", "", title), make("div", "stack", children));
const rounded = (value) => Number(value.toPrecision(3));
const said = (answer) => answer || "(empty)";

function source(hit) {
  const name = hit.title ? `${hit.title} · ${hit.url}` : hit.url;
  const title = make(/^https?:\/\//i.test(hit.url) ? "a" : "b", "text", name);
  if (title.tagName === "A") Object.assign(title, { href: hit.url, rel: "noopener noreferrer", target: "_blank" });
  return make("div", "", title, make("p", "text faint", hit.text));
}

function factDetail(fact) {
  return [
    make("p", "text", badge(fact.verdict), " ", fact.basis && badge(fact.basis), " ", make("b", "", fact.text)),
    field("Reason", fact.reason),
    field("Queries", fact.queries.join("\n")),
    fact.sources.length > 0 && field("Sources", make("div", "stack", fact.sources.map(source))),
  ].filter(Boolean);
}

function markedResponse(response, facts) {
  const letters = Array.from(response); // the offsets count code points
  const detail = make("div", "fact-detail stack", make("p", "faint", "Choose a numbered fact to see its queries and sources."));
  detail.setAttribute("aria-live", "polite");
  const marked = make("p", "text");
  const button = (fact) => {
    const node = make("button", `fact ${fact.verdict}`, `${MARKS[fact.verdict] ?? "–"} ${facts.indexOf(fact) + 1}`);
    node.title = node.ariaLabel = `${fact.verdict.replace("_", " ")}: ${fact.text}`;
    node.ariaExpanded = "false";
    node.onclick = () => {
      for (const other of marked.querySelectorAll("button")) other.ariaExpanded = String(other === node);
      detail.replaceChildren(...factDetail(fact));
      detail.scrollIntoView({ block: "nearest" });
    };
    return node;
  };
  let position = 0;
  for (const start of [...new Set(facts.map((fact) => fact.start))].sort((a, b) => a - b)) {
    const own = facts.filter((fact) => fact.start === start);
    const tone = ["not_supported", "unrated", "supported"].find((verdict) => own.some((fact) => fact.verdict === verdict));
    const sentence = make("span", `sentence ${tone ?? "irrelevant"}`, letters.slice(start, own[0].end).join(""));
    marked.append(letters.slice(position, start).join(""), sentence, ...own.map(button));
    position = own[0].end;
  }
  marked.append(letters.slice(position).join(""));
  return make("div", "stack", marked, detail);
}

function verdict(given) {
  const { judgement, verdict: label, rating, reason, swapped, winner, ...rest } = given;
  const extras = Object.entries(rest).map(([name, value]) => `${name.replace("rating_", "")} ${value}`).join(" · ");
  return make("div", "", badge(label ?? `${rating} of 10`), " ", make("span", "text", reason), extras && make("small", "", extras));
}

function battle({ question, models, answers, winner, verdicts }) {
  const name = (outcome) => ({ model_a: models[0], model_b: models[1] })[outcome];
  const side = (model, at) =>
    make("div", "", make("h4", "", model, name(winner) === model && " ✓ won"), text(said(answers[at])));
  const ruling = (given) =>
    field(`With ${models[+given.swapped]} first: ${name(given.winner) ?? given.winner.replace("_", " ")}`, given.reason || "–");
  return make("div", "stack", field("Question", question), make("div", "sides", models.map(side)), verdicts.map(ruling));
}

function check({ check: name, inputs, label, reason, error, facts }) {
  const { answer, context, ...others } = inputs;
  return make(
    "div", "fact-detail stack",
    make("p", "text", make("b", "", name), " ", badge(label ?? "unscored"), " ", error ?? reason),
    field("Answer", facts?.length ? markedResponse(answer, facts) : said(answer)),
    Object.entries(others).map(([title, value]) => field(title, value)),
  );
}

function answers(result, facts) {
  const shown = (answer) => {
    const title = `Answer of ${answer.model}${answer.finish === "length" ? " (cut off by the token cap)" : ""}`;
    return field(title, facts?.length ? markedResponse(answer.text, facts) : said(answer.text));
  };
  const earlier = result.baseline?.answer;
  if (!earlier || earlier === result.answer) return result.answers.map(shown);
  return make("div", "sides", field(`Baseline (${result.baseline.outcome})`, earlier), result.answers.map(shown));
}

function body(result) {
  const { reference, verdicts, facts, battles, checks, messages, answerable, truncated, ...rest } = result.evidence;
  const scores = Object.entries(result.scores).map(([name, value]) => `${name} ${value === null ? "unscored" : rounded(value)}`);
  const timed = result.answers.filter((answer) => "seconds" in answer);
  const times = timed.map((answer) => `${rounded(answer.seconds)} s (${answer.source})`);
  const reason = facts?.length ? result.reason.split("\n")[0] : result.reason;
  const retrieved = result.answers.flatMap((answer) => answer.context ?? []);
  return make(
    "div", "",
    battles ? battles.map(battle) : field("Question", result.question),
    checks?.length ? checks.map(check) : !battles && answers(result, facts),
    !checks?.length && field("Reference", answerable === false ? "The context does not hold the answer." : reference),
    !verdicts?.some((given) => given.reason === reason) && field("Outcome", reason),
    verdicts && field("Judge", make("div", "stack", verdicts.map(verdict))),
    messages && folded("Prompt", messages.map((message) => field(message.role, message.content))),
    retrieved.length > 0 && folded("Retrieved context", retrieved.map(text)),
    Object.keys(rest).length > 0 && folded("Other fields", Object.entries(rest).map(([name, value]) => field(name, value))),
    make("small", "text", [result.id, ...scores, ...times].join(" · ")),
  );
}

function row(result) {
  const who = [result.suite, result.opponent ? `${result.model} vs ${result.opponent}` : result.model, result.prompt];
  const title = make("span", "question", (result.question || result.id).slice(0, 300));
  const node = make("details", "case", make("summary", "", badge(result.outcome), title, make("span", "faint", who.filter(Boolean).join(" · "))));
  node.addEventListener("toggle", () => node.append(body(result)), { once: true });
  return node;
}

const FACETS = {
  suite: (result) => [result.suite],
  outcome: (result) => [result.outcome],
  model: (result) => [result.model, result.opponent].filter(Boolean),
  tag: (result) => Object.entries(result.groups).flatMap(([key, values]) => values.map((value) => (key === "tag" ? value : `${key}: ${value}`))),
};
// Thai has two spellings of sara am, and may hide zero-width spaces between words.
const fold = (value) => value.toLowerCase().replace(/[\u200b-\u200d\ufeff]/g, "").replace(/\u0e4d([\u0e48-\u0e4b]?)\u0e32/g, "$1\u0e33");
const searched = (result) =>
  (result.searched ??= fold([result.id, result.question, result.reason, result.evidence.reference, ...result.answers.map((answer) => answer.text)].join("\n")));

let matches = [];
function showMore() {
  const shown = byId("list").childElementCount;
  const rows = matches.slice(shown, shown + PAGE).map(row);
  byId("list").append(...rows);
  byId("more").hidden = matches.length <= shown + PAGE;
  if (shown) rows[0].firstChild.focus({ preventScroll: true });
}

function filter() {
  const wanted = fold(byId("search").value.trim());
  const chosen = Object.entries(FACETS).map(([name, values]) => [byId(name).value, values]).filter(([value]) => value);
  matches = cases.filter((result) => chosen.every(([value, values]) => values(result).includes(value)) && (!wanted || searched(result).includes(wanted)));
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${cases.length.toLocaleString("en")} cases.`;
  byId("list").replaceChildren();
  showMore();
}

for (const [name, values] of Object.entries(FACETS)) {
  const options = [...new Set(cases.flatMap(values))].sort().slice(0, 500);
  byId(name).append(...options.map((value) => new Option(value, value)));
  byId(name).parentElement.hidden = options.length === 0;
  byId(name).onchange = filter;
}
byId("search").oninput = filter;
byId("more").onclick = showMore;
filter();
