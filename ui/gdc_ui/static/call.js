import { t, told } from "./language.js";

/** Calls a panel's Python function. Throws an Error whose message is fit to show. */
export async function call(serverFunction, args = {}) {
  // Gradio turns every failure into `undefined`.
  const reply = await serverFunction(args).catch(() => undefined);
  if (!reply) throw new Error(t("The app is not answering. Is it still running?"));
  if ("error" in reply) throw new Error(told(reply.error));
  return reply.result;
}

/**
 * For a function that may wait long for the model. A browser allows all its tabs six connections between them, and
 * saving must always find one, so these calls take turns across tabs. Those that give way have a line of their own.
 */
export const callModel = (serverFunction, args, line = "pressing") => navigator.locks.request(line, () => call(serverFunction, args));
