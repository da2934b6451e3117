// Files to and from the writer's disk.

import { make, reporting } from "./dom.js";
import { t } from "./language.js";

export const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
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
