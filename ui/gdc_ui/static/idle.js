// Gradio 6.34's loading screens leave timers that ask for every frame, for ever. That takes a tenth of a core from
// the model, and keeps a laptop awake. They have no handles, but requests are numbered in order, so they can be found.

const STEADY_FRAMES = 10;

/** Requests that come between two of ours, in the same number frame after frame, are the timers'. */
export function stopGradiosTimers(previous = NaN, expected = NaN, steady = 0) {
  const mine = requestAnimationFrame(() => stopGradiosTimers(mine, others, others === expected ? steady + 1 : 0));
  const others = mine - previous - 1;
  if (steady < STEADY_FRAMES || others !== expected) return;
  for (let request = previous + 1; request <= mine; request++) cancelAnimationFrame(request);
}
