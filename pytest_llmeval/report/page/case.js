
// One case, of any kind.

// By a key of the evidence: how it changes the parts of a case. Each script under views/ adds its own.
const VIEWS = {};
// Likewise, a badge that says more than good or missed.
const OUTCOMES = {};

function verdict(given) {
  const { judgement, verdict: label, rating, reason, swapped, winner, ...rest } = given;
  const extras = Object.entries(rest).map(([name, value]) => `${name.replace("rating_", "")} ${value}`).join(" · ");
  return make("div", "", badge(label ?? `${rating} of 10`), " ", make("span", "text", reason), extras && make("small", "", extras));
}

const titleOf = (earlier) => `${earlier.title ?? "Baseline"} (${wordFor(earlier.outcome)}${earlier.answers.some((each) => "withheld" in each) ? ", masked" : ""})`;

// Without its file of answers, a baseline has only stand-ins for them, which must not pass for empty answers.
const isMissing = (answer) => "withheld" in answer && !(answer.text || answer.asked || answer.steps?.length || answer.context?.length);
const withoutMissing = (earlier) => (earlier?.answers.some(isMissing) ? { ...earlier, answers: [], lacksAnswers: true } : earlier);

function answers(result, draw) {
  const title = (answer) => `Answer of ${answer.model}${answer.finish === "length" ? " (cut off by the token cap)" : ""}`;
  const [[answer, ...others], before] = [result.answers, result.earlier?.answers[0]?.text];
  if (!answer || others.length || before === undefined || before === answer.text) {
    const same = before !== undefined && before === answer?.text ? ", the same as before" : "";
    return result.answers.map((each) => field(title(each) + same, (draw ?? said)(each.text)));
  }
  const [old, now] = difference(said(before), said(answer.text));
  return make("div", "sides", field(titleOf(result.earlier), old), field(title(answer), draw?.(answer.text) ?? now));
}

const isConversation = (result) => !result.opponent && result.answers.some((each, at) => each.steps?.length || (at && each.asked));

function turnsOf(samples) {
  return samples.flatMap(({ asked, steps = [], text: answer }) => {
    const done = steps.flatMap(({ role, content, tool_calls: calls = [] }) => [
      ...(content ? [[role === "tool" ? "result" : role, content]] : []),
      ...calls.map((call) => ["call", `${call.function.name}(${call.function.arguments})`]),
    ]);
    const isSaid = done.findLast(([who]) => who === "assistant")?.[1].trim() === answer;
    return [...(asked ? [["user", asked]] : []), ...done, ...(isSaid ? [] : [["assistant", said(answer)]])];
  });
}

function transcript(result) {
  const now = turnsOf(result.answers);
  const old = result.earlier?.answers.length ? turnsOf(result.earlier.answers) : now;
  const list = (turns, parted, body) =>
    make("ol", "turns", turns.map(([who, words], at) =>
      make("li", `turn ${who === "call" || who === "result" ? "tool" : ""} ${at === parted ? "parted" : ""}`,
        make("h5", "", who, at === parted && " · first difference"), (at === parted && body) || text(words))),
      parted === turns.length && make("li", "turn parted", make("h5", "", "first difference: it ends here")));
  const parted = Array.from({ length: Math.max(old.length, now.length) }).findIndex((_, at) => String(old[at]) !== String(now[at]));
  if (parted < 0) return field(old === now ? "Transcript" : "Transcript, the same as before", list(now));
  const bodies = old[parted] && now[parted] ? difference(old[parted][1], now[parted][1]) : [];
  return make("div", "sides", field(titleOf(result.earlier), list(old, parted, bodies[0])), field("This run", list(now, parted, bodies[1])));
}

const passagesOf = (samples) =>
  samples.flatMap((each) => (each.context ?? []).map((words, at) => ({ words, id: each.context_ids?.[at], score: each.context_scores?.[at] })));

function passages(result, grades = {}) {
  const [now, old] = [passagesOf(result.answers), passagesOf(result.earlier?.answers ?? [])];
  const lacks = (list, one) => !list.some((each) => (each.id ?? each.words) === (one.id ?? one.words));
  const isRelevant = (id) => Object.hasOwn(grades, id) && grades[id] > 0;
  const passage = ({ words, id, score }, rank, note) =>
    make("div", "passage", make("h5", "", [rank, id, score != null && `score ${rounded(score)}`].filter(Boolean).join(" · "), " ",
      isRelevant(id) && badge("good", "relevant"), " ", note), text(words));
  const lost = old.filter((each) => lacks(now, each));
  const unseen = Object.keys(grades).filter((id) => isRelevant(id) && lacks(now, { id }));
  return now.length + lost.length + unseen.length > 0 && folded(
    `Passages (${now.length} retrieved)`, result.outcome !== "good",
    unseen.length > 0 && text(`Relevant, and not retrieved: ${unseen.join(", ")}`),
    now.map((each, at) => passage(each, at + 1, old.length > 0 && lacks(old, each) && badge("new"))),
    lost.map((each) => passage(each, 0, badge("bad", "no longer retrieved"))),
  );
}

function checked(findings) {
  const state = (passed) => (passed === null ? "unscored" : passed ? "good" : "bad");
  return make("div", "stack", findings.map(({ name, passed, reason, turn }) =>
    make("p", "text", badge(state(passed), turn ? `${name}, turn ${turn}` : name), " ", reason)));
}

function scores(result) {
  const shown = (value) => (value === null ? "unscored" : rounded(value));
  const listed = Object.entries(result.scores).map(([name, value]) => {
    const before = result.earlier?.scores[name];
    return `${name} ${before !== undefined && before !== value ? `${shown(before)} → ` : ""}${shown(value)}`;
  });
  const times = result.answers.filter((answer) => "seconds" in answer).map((answer) => `${rounded(answer.seconds)} s (${answer.source})`);
  return make("small", "text", [result.id, ...listed, ...times].join(" · "));
}

const forShell = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

function rerun(result) {
  const { file, flags, kind, repeats } = about.suites[result.suite];
  if (!file || !flags) return null;
  // A further round of `top_up` is no item of pytest's.
  const isOfFirstRound = (each) => ["suite", "case", "model", "prompt"].every((key) => each[key] === result[key]) && each.repeat < repeats;
  const { id } = result.repeat < repeats ? result : (cases.find(isOfFirstRound) ?? result);
  const item = `${file.replace(/^-/, "./-")}::${file.endsWith(".py") ? id : `${kind}[${id}]`}`;
  return field("Run it alone", make("code", "command", ["pytest", "--llmeval", item, ...flags].map(forShell).join(" ")));
}

function body(given) {
  const result = { ...given, earlier: withoutMissing(given.earlier) };
  const { reference, verdicts, messages, metadata = {}, checked: findings, relevant_ids: grades, ...rest } = result.evidence;
  const parts = {
    question: !isConversation(result) && field("Question", result.question),
    answers: isConversation(result) ? transcript(result) : answers(result),
    reference,
    reason: result.reason,
  };
  for (const name of Object.keys(rest).filter((key) => Object.hasOwn(VIEWS, key))) {
    VIEWS[name](rest[name], result, parts);
    delete rest[name];
  }
  const told = [...(verdicts ?? []), ...(findings ?? [])].map((each) => each.reason);
  const toldLines = told.filter(Boolean).flatMap((each) => each.split("\n"));
  const isTold = told.includes(parts.reason) || (findings && parts.reason.split("\n").every((line) => toldLines.some((each) => each && line.endsWith(each))));
  const others = Object.entries({ ...metadata, ...rest }).filter(([, value]) => value !== null && value !== "");
  const retrieved = passages(result, grades);
  return make(
    "div", "",
    parts.question,
    parts.answers,
    result.earlier?.lacksAnswers && field(titleOf(result.earlier), "Its answer is not at hand."),
    field("Reference", parts.reference),
    !isTold && field("Why", parts.reason),
    field("Blame", result.blame),
    verdicts && field("Judge", make("div", "stack", verdicts.map(verdict))),
    findings && field("Checks", checked(findings)),
    result.toMark.map(labeller),
    retrieved,
    messages && folded("Prompt, as it was sent", result.outcome === "bad" && !retrieved && !isConversation(result),
      messages.map((message) => make("div", "passage", make("h5", "", message.role), text(message.content)))),
    others.length > 0 && folded("Other columns", false, others.map(([name, value]) => field(name, asText(value)))),
    rerun(result),
    scores(result),
  );
}
