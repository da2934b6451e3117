// Files to and from the writer's disk.

import { button, make, reporting } from "./dom.js";
import { t } from "./language.js";

export const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

export const save = (name, href) => make("a", { href, download: name }).click();

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  save(name, href);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const FORMATS = { ".docx": "Word", ".xlsx": "Excel", ".csv": "CSV", ".md": "Markdown", ".txt": t("Text"), ".jsonl": "JSON Lines" };

/** Fills `element` with a button for each format. `action` gets its suffix. */
export function offerExports(element, problem, action) {
  element.append(make("span", {}, t("Export as")),
    ...Object.entries(FORMATS).map(([suffix, name]) => button(name, () => reporting(problem, () => action(suffix)))));
}

/** Calls `action` with {name, data}, for a Python function, when a file is picked. */
export function onFilePicked(input, maxMegabytes, problem, action) {
  input.onchange = async () => {
    const [file] = input.files;
    if (file) await reporting(problem, async () => action({ name: file.name, data: await base64(file, maxMegabytes) }));
    input.value = "";
  };
}

function base64(file, limit) {
  const { name, size } = file;
  if (size > limit * 2 ** 20) throw new Error(t("{name} is larger than the limit of {limit} MB.", { name, limit }));
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(t("{name} cannot be read.", { name })));
    reader.readAsDataURL(file);
  });
}
