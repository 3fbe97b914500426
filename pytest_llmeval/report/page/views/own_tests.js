function check({ check: name, inputs, label, reason, error, facts }) {
  const { answer, context, ...others } = inputs;
  return make(
    "div", "fact-detail stack",
    make("p", "text", make("b", "", name), " ", badge(label ?? "unscored"), " ", error ?? reason),
    field("Answer", facts?.length ? markedResponse(answer, facts) : said(answer)),
    Object.entries(others).map(([title, value]) => field(title, value)),
  );
}

VIEWS.checks = (checks, result, parts) => {
  const hasChanged = result.earlier?.answers.length && result.earlier.answers[0].text !== result.answer;
  if (checks.length) Object.assign(parts, { answers: [hasChanged && parts.answers, checks.map(check)], reference: null });
};
