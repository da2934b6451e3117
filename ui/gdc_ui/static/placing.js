// Where a suggestion goes. A spot is where it was asked for: {at, lead, original}, the last being the selection then.

import { desk, selected, slice } from "./desk.js";

const LEAD_UNITS = 120;
const leadAt = (position) => slice(position - LEAD_UNITS, position);

export function currentSpot() {
  const { from, to } = selected();
  return { at: from, lead: leadAt(from), original: slice(from, to) };
}

export function isAtSpot({ lead, original = "" }) {
  const { from, to } = selected();
  return leadAt(from) === lead && slice(from, to) === original;
}

/** Away from its spot, a card's own spacing may no longer fit. */
function rejoined(text, leadThen, from, to) {
  const isSpaced = /^ /.test(text) || /(^|\s)$/.test(leadThen);
  const body = text.replace(/^ +| +$/g, "");
  const before = isSpaced && /[^\s“‘(]$/.test(leadAt(from)) && /^\S/.test(body) ? " " : "";
  return before + body + (isSpaced && /^[\p{L}\p{N}]/u.test(slice(to, to + 2)) ? " " : "");
}

/**
 * An offer, as `ghost.js` takes it. It replaces only the passage that it was written to replace, or one of
 * `rivals`, the other alternatives to that passage.
 */
export function offerFor(text, spot, rivals = []) {
  const { at, lead, original } = spot;
  const { from, to } = selected();
  if (original && slice(from, to) === original) {
    return { from, to, text: isAtSpot(spot) ? text : rejoined(text, lead, from, to), replaces: true };
  }
  const end = desk.editor.state.selection.main.to;
  if (leadAt(end) === lead && !original) return { from: end, to: end, text };
  if (at < end && end - at <= Math.max(text.length, original?.length ?? 0, ...rivals.map((each) => each.length)) && leadAt(at) === lead) {
    const since = slice(at, end);
    if (original && [original, ...rivals].includes(since)) return { from: at, to: end, text, replaces: true };
    if (text.startsWith(since) && text !== since) return { from: at, to: end, text };
  }
  return { from: end, to: end, text: rejoined(text, lead, end, end) };
}
