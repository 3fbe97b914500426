
// A slot's bouts, each with its answers under the letters that the judge knew them by.

const winnerOf = ({ models, winner }) => ({ model_a: models[0], model_b: models[1] })[winner];
const outcomeOf = (bout) => (!bout.winner ? "unscored" : winnerOf(bout) ? `${winnerOf(bout)} won` : wordFor(bout.winner));

function battle(bout, at, bouts, isUnseated) {
  const { question, models, answers, verdicts = [] } = bout;
  const side = (model, seat) =>
    make("div", "", make("h4", "", `${"AB"[seat]}: ${model}`, winnerOf(bout) === model && " ✓ won"), text(answers.length ? said(answers[seat]) : "(no answer)"));
  const seating = (swapped) => (isUnseated ? "Scored one at a time" : swapped ? `With ${models[1]} first, as A` : `With ${models[0]} first`);
  const rulings = verdicts.slice(0, isUnseated ? 1 : 2).map((given) =>
    field(`${seating(given.swapped)}: ${outcomeOf({ models, winner: given.winner })}`, given.reason || "No reason was given."));
  const title = bouts.length > 1 ? `Bout ${at + 1} of ${bouts.length}: ${outcomeOf(bout)}` : "Question";
  return make("div", "stack", field(title, question), make("div", "sides", models.map(side)), rulings);
}

function showBouts(_, result, parts) {
  const { battles = [], unfinished_battle: unfinished } = result.evidence;
  const bouts = [...battles, ...(unfinished ? [unfinished] : [])];
  const drawn = bouts.map((bout, at) => battle(bout, at, bouts, result.data.bouts?.[at]?.unseated));
  Object.assign(parts, { question: drawn, answers: null, reason: result.outcome === "unscored" ? result.reason : "" });
}

VIEWS.battles = VIEWS.unfinished_battle = showBouts;
OUTCOMES.battles = (result) =>
  result.outcome !== "unscored" && badge(result.outcome === "bad" ? "bad" : "battle", outcomeOf(result.evidence.battles.at(-1)));
