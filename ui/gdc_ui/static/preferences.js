// How this browser shows the page. No text of the writer's is kept here.

const DEFAULTS = {
  language: navigator.language.startsWith("ja") ? "ja" : "en",
  theme: "system",
  size: "18",
  matches: "off",
  accepted: "off",
};

export const preference = (name) => localStorage.getItem(`gdc-${name}`) ?? DEFAULTS[name];

export function prefer(name, value) {
  localStorage.setItem(`gdc-${name}`, value);
  apply();
}

function apply() {
  const { dataset, style } = document.documentElement;
  Object.assign(dataset, { theme: preference("theme"), accepted: preference("accepted") });
  style.setProperty("--text-size", `${preference("size")}px`);
}

apply();
