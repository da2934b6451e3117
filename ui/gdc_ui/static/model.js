import { call, poll } from "./call.js";
import { emit } from "./desk.js";
import { partsOf, reporting, setText } from "./dom.js";

const megabytes = (bytes) => Math.round(bytes / 1e6).toLocaleString("en");

export function mount(element, server) {
  const parts = partsOf(element);
  let model = null;

  const refresh = poll(async () => {
    const status = await call(server.model_status);
    const { download } = status;
    const downloading = download && download.done_bytes < download.total_bytes;
    parts.progress.hidden = !downloading;
    if (downloading) {
      parts.progress.value = download.done_bytes / download.total_bytes;
      const amount = `${megabytes(download.done_bytes)} of ${megabytes(download.total_bytes)} MB`;
      setText(parts.status, `Downloading ${download.model}, once: ${amount}`);
    } else if (status.loading) {
      setText(parts.status, "Loading the model… You can write meanwhile.");
    } else {
      setText(parts.status, status.model ? `${status.model} on ${status.device.toUpperCase()}` : "No model");
    }
    setText(parts.problem, status.error ?? "");
    if (status.model !== model) emit("model", (model = status.model));
    return status.loading || downloading ? 300 : 2000;
  });

  parts.change.onclick = async () => {
    const name = prompt("A Hugging Face name or a folder. Leave it empty for the default.", model ?? "");
    if (name === null) return;
    await reporting(parts.problem, () => call(server.choose_model, { name }));
    refresh();
  };
}
