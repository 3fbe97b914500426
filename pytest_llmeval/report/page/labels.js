
// A reviewer's word on the judge's verdicts, kept in this browser until it is downloaded.

const LABELS_KEPT = "llmeval-labels";
const labels = new Map();
try {
  for (const entry of JSON.parse(localStorage.getItem(LABELS_KEPT)) ?? []) labels.set(...entry);
} catch {
  // A browser may refuse storage to a file. The labels then last until a reload.
}

function labeller({ key, accepted, check }) {
  const choices = [["Right", accepted], ["Wrong", !accepted]].map(([name, good]) => [
    good,
    button(name, () => {
      labels.get(key) === good ? labels.delete(key) : labels.set(key, good);
      try {
        localStorage.setItem(LABELS_KEPT, JSON.stringify([...labels]));
      } catch {}
      press();
      offerLabels();
    }),
  ]);
  const press = () => choices.forEach(([good, node]) => (node.ariaPressed = String(labels.get(key) === good)));
  press();
  const judged = check ? `to ${accepted ? "pass" : "fail"} ${check}` : accepted ? "correct" : "incorrect";
  return make("p", "labeller", `This answer was judged ${judged}. That verdict is`, choices.map(([, node]) => node));
}

const labelled = () => cases.flatMap((result) => result.toMark.filter(({ key }) => labels.has(key)).map((mark) => [result, mark]));

function offerLabels() {
  const count = labels.size && labelled().length;
  byId("labels").hidden = !count;
  byId("download").textContent = `Download ${counted(count)} label${count === 1 ? "" : "s"}`;
}

// An apostrophe keeps a spreadsheet from running a cell as a formula.
const asCell = (value) => `"${(/^([\t\r]|\s*[-=+@])/.test(value) ? `'${value}` : value).replaceAll('"', '""')}"`;

function labelRow([result, { key, check = "" }]) {
  const { messages = [], reference = "", answerable, context } = result.evidence;
  const sent = messages.filter((message) => message.role !== "system").map((message) => message.content);
  return [
    about.byHand + key,
    (context ? [context] : (result.answers[0].context ?? sent)).join("\n\n"),
    result.question,
    answerable === false ? about.noAnswer : reference,
    result.answer ?? "",
    check,
    labels.get(key) ? "correct" : "incorrect",
  ];
}

byId("download").onclick = () => {
  const rows = [["key", "context", "question", "reference", "answer", "check", "label"], ...labelled().map(labelRow)];
  const file = new Blob(["\ufeff", ...rows.map((cells) => `${cells.map(asCell).join(",")}\r\n`)], { type: "text/csv" });
  Object.assign(make("a"), { href: URL.createObjectURL(file), download: "reviewed.csv" }).click();
};
