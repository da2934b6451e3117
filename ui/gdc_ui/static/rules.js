import { call, debounce } from "./call.js";
import { currentRules, desk, emit, filledRows, on } from "./desk.js";
import { colourClass, partsOf, percent, reporting, setText } from "./dom.js";

const shareText = (share) => `${{ 0: "Never", 1: "Always" }[share] ?? percent(share)} · μ ${share.toFixed(2)}`;

export function mount(element, server) {
  const template = element.querySelector("[data-part=template] li");
  template.remove();
  const parts = partsOf(element);
  const rowParts = new Map();

  async function check() {
    const rows = filledRows();
    parts.empty.hidden = rowParts.size > 0;
    for (const [row, own] of rowParts) setText(own.number, String(rows.indexOf(row) + 1 || ""));
    await reporting(parts.problem, async () => {
      const counts = await call(server.check_rules, { rules: currentRules() });
      for (const [row, own] of rowParts) {
        const count = counts[rows.indexOf(row)];
        setText(own.count, count > 1 ? `${count.toLocaleString("en")} entries` : "");
      }
    });
    return !parts.problem.textContent;
  }

  desk.checkRules = check;
  const checkSoon = debounce(check, 300);
  // One announcement for a drag or a run of arrow keys, and none for rules that cannot be met.
  const settle = debounce(async () => {
    if (await check()) emit("rules-settled");
  }, 250);

  function show(row) {
    const item = template.cloneNode(true);
    const own = partsOf(item);
    item.classList.add(colourClass(row.colour));
    const unused = row.kind === "words" ? [own.tone] : [own.match, own.words, own.wordOptions];
    for (const part of unused) part.remove();
    for (const field of ["words", "match", "tone"]) own[field].value = row[field] ?? "";
    own.forms.checked = row.forms;
    own.share.value = 100 * row.share;
    setText(own.shareText, shareText(row.share));

    item.oninput = () => {
      const { words, match, forms, tone, share } = own;
      const fields = row.kind === "words"
        ? { words: words.value.toWellFormed(), match: match.value, forms: forms.checked }
        : { tone: tone.value };
      Object.assign(row, fields, { share: share.value / 100 });
      setText(own.shareText, shareText(row.share));
      emit("rules");
      checkSoon();
    };
    item.onchange = settle;
    own.remove.onclick = () => {
      desk.draft.rules = desk.draft.rules.filter((other) => other !== row);
      rowParts.delete(row);
      item.remove();
      emit("rules");
      settle();
    };
    rowParts.set(row, own);
    parts.rows.append(item);
    return own;
  }

  function add(fields) {
    const taken = desk.draft.rules.map((row) => row.colour);
    const row = { ...fields, colour: [...taken.keys(), taken.length].find((colour) => !taken.includes(colour)) };
    desk.draft.rules.push(row);
    show(row)[row.kind].focus();
    emit("rules");
    row.kind === "words" ? check() : settle();
  }

  const words = { kind: "words", words: "", match: "any", forms: true };
  parts.addWords.onclick = () => add({ ...words, share: 0.5 });
  parts.addBan.onclick = () => add({ ...words, share: 0 });
  parts.addTone.onclick = () => add({ kind: "tone", tone: "positive", share: 1 });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) emit("ask");
  });
  on("opened", () => {
    rowParts.clear();
    parts.rows.replaceChildren();
    desk.draft.rules.forEach(show);
    check();
  });
}
