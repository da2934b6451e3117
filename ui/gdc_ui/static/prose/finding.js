// Find and replace.

import { EditorState, EditorView, search, SearchQuery, setSearchQuery } from "../codemirror.js";
import { t } from "../language.js";

const PHRASES = {
  "Find": t("Find"), "Replace": t("Replace with"), "next": t("Next"), "previous": t("Previous"),
  "match case": t("Match case"), "regexp": t("Pattern"), "by word": t("Whole words"),
  "replace": t("Replace"), "replace all": t("Replace all"), "close": t("Close"),
};

// The panel would read the `\n` of `C:\new` as a line break, even outside a pattern.
const asTyped = EditorState.transactionExtender.of(({ effects }) => {
  const query = effects.findLast((each) => each.is(setSearchQuery))?.value;
  return query ? { effects: setSearchQuery.of(new SearchQuery({ ...query, literal: !query.regexp })) } : null;
});

export const finding = [
  search({ top: true, literal: true, scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: "center" }) }),
  EditorState.phrases.of(PHRASES),
  asTyped,
];
