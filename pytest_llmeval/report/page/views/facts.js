
// A response with its facts marked.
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
  const detail = make("div", "fact-detail stack");
  detail.setAttribute("aria-live", "polite");
  const whole = make("div", "text");
  const opener = (fact, group) => {
    const node = make("button", `fact ${fact.verdict}`, `${MARKS[fact.verdict] ?? "–"} ${facts.indexOf(fact) + 1}`);
    node.title = node.ariaLabel = `${fact.verdict.replace("_", " ")}: ${fact.text}`;
    node.ariaExpanded = "false";
    node.onclick = () => {
      const opens = node.ariaExpanded === "false";
      for (const other of whole.querySelectorAll("button")) other.ariaExpanded = String(opens && other === node);
      detail.replaceChildren(...factDetail(fact));
      opens ? group.after(detail) : detail.remove();
    };
    return node;
  };
  let position = 0;
  for (const start of [...new Set(facts.map((fact) => fact.start))].sort((a, b) => a - b)) {
    const own = facts.filter((fact) => fact.start === start);
    const tone = ["not_supported", "unrated", "supported"].find((verdict) => own.some((fact) => fact.verdict === verdict));
    const sentence = make("span", `sentence ${tone ?? "irrelevant"}`, letters.slice(start, own[0].end).join(""));
    const group = make("span");
    group.append(...own.map((fact) => opener(fact, group)));
    whole.append(letters.slice(position, start).join(""), sentence, group);
    position = Math.max(position, own[0].end);
  }
  whole.append(letters.slice(position).join(""));
  return make("div", "stack", whole, make("small", "", "Choose a numbered fact to see its evidence."));
}

VIEWS.facts = (facts, result, parts) => {
  if (!facts.length) return;
  if (isConversation(result)) parts.answers = [parts.answers, field("Its facts", make("div", "stack", facts.map((fact) => make("div", "fact-detail stack", factDetail(fact)))))];
  else parts.answers = answers(result, (response) => markedResponse(response, facts));
  parts.reason = result.reason.split("\n- ")[0]; // the list that follows is marked in the answer
};
VIEWS.truncated = () => {}; // the answer's title says so
