// Headings, as Markdown marks them or as a plain manuscript writes them.

const MARKED = /^(#{1,6}) +(\S.*)/;
const NUMBER = String.raw`\d+|[IVXLC]+|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thir|fif|twen|for)(?:teen|ty)?`;
const NAMED = new RegExp(String.raw`^\s*(?:(?:chapter|part|book|volume)\s+(?:${NUMBER})\b(?:\s*[-–—:.].{0,80})?|prologue|epilogue)\.?\s*$`, "i");
const JAPANESE = /^\s*(?:第[0-9０-９一二三四五六七八九十百]+[章部話]|序章|終章|プロローグ|エピローグ)(?:\s.{0,40})?$/;

/** 1 to 6, or 0 for prose. */
export function headingLevel(line) {
  return MARKED.exec(line)?.[1].length ?? Number(line.length < 120 && /^\s*[^\sa-z]/.test(line) && (NAMED.test(line) || JAPANESE.test(line)));
}

/** [{title, level, from, to}]. The lines of a table of contents are left out. */
export function headings(doc) {
  const found = [];
  let from = 0;
  for (const line of doc.iterLines()) {
    const level = headingLevel(line);
    if (level) found.push({ title: (MARKED.exec(line)?.[2] ?? line).trim(), level, from, to: from + line.length, isBare: !MARKED.test(line) });
    else if (found.length && line.trim()) found.at(-1).isBare = false;
    from += line.length + 1;
  }
  const lastOf = new Map(found.map((heading) => [heading.title, heading]));
  return found.filter((heading) => !heading.isBare || lastOf.get(heading.title) === heading);
}
