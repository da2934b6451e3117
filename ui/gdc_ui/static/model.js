import { call } from "./call.js";
import { desk, emit } from "./desk.js";
import { button, make, partsOf, reporting, setText } from "./dom.js";
import { language, t, told } from "./language.js";
import { poll } from "./timing.js";

const megabytes = (bytes) => Math.round(bytes / 1e6);
const languageNames = new Intl.DisplayNames(language, { type: "language" });

function describe({ model, device, loading }, download) {
  if (download) {
    const amounts = { done: megabytes(download.done_bytes), total: megabytes(download.total_bytes) };
    return t("Downloading {model}, once: {done} of {total} MB", { model: download.model, ...amounts });
  }
  if (loading) return t("Loading the model… You can write meanwhile.");
  return model ? t("{model} on {device}", { model: model.split(/[\\/]/).findLast(Boolean), device: device.toUpperCase() }) : t("No model");
}

export function mount(element, server) {
  const parts = partsOf(element);
  let [model, dismissed, wasLoading] = [null, null, false];

  const refresh = poll(async () => {
    const status = await call(server.model_status);
    const download = status.download?.done_bytes < status.download?.total_bytes ? status.download : null;
    parts.progress.hidden = !download;
    if (download) parts.progress.value = download.done_bytes / download.total_bytes;
    setText(parts.status, describe(status, download));
    parts.status.title = status.model ?? "";
    const error = told(status.error ?? "");
    // A choice that failed before this tab was opened is no news, as long as a model works.
    if (!model && !wasLoading && status.model) dismissed = error;
    wasLoading = status.loading;
    setText(parts.problem, error === dismissed ? "" : error);
    if (status.model !== model || desk.isModelReady === status.loading) {
      [model, desk.isModelReady] = [status.model, !status.loading];
      emit("model");
    }
    return status.loading || download ? 300 : 2000;
  });

  async function choose(name) {
    parts.picker.close();
    dismissed = null;
    await reporting(parts.problem, () => call(server.choose_model, { name }));
    refresh();
  }

  function line(listed) {
    const name = make("th", { scope: "row" }, listed.name, " ", make("span", { className: "warning" }, listed.is_tried ? "" : t("not tried")));
    const facts = [
      listed.languages.map((code) => languageNames.of(code)).join(", "),
      listed.licence,
      listed.is_on_disk ? t("on disk") : `${listed.download_gigabytes} GB`,
      `${listed.memory_gigabytes} GB`,
      t("about {seconds} s", { seconds: listed.seconds }),
      listed.name === model ? t("in use") : button(t("Use"), () => choose(listed.name)),
    ];
    return make("tr", {}, name, ...facts.map((fact) => make("td", {}, fact)));
  }

  parts.change.onclick = () => reporting(parts.problem, async () => {
    parts.picker.showModal();
    parts.listed.replaceChildren(...(await call(server.list_models)).map(line));
  });
  parts.other.onsubmit = (event) => {
    event.preventDefault();
    choose(parts.name.value.toWellFormed());
  };
  parts.usual.onclick = () => choose("");
  parts.problem.onclick = () => {
    dismissed = parts.problem.textContent;
    setText(parts.problem, "");
  };
}
