// Gradio 6.34's loading screen leaves a timer that asks for every frame, for ever. That takes a tenth of a core from
// the model, and keeps a laptop awake. It has no handle, but requests are numbered in order, so it can be found.

const STEADY_FRAMES = 10;

export function stopGradiosTimer(previous = null, steady = 0) {
  const mine = requestAnimationFrame(() => {
    const others = previous === null ? null : mine - previous - 1;
    // With exactly one other request in each frame, that one is the timer's. With none, there is no timer.
    if (others !== 0) stopGradiosTimer(mine, others === 1 ? steady + 1 : 0);
  });
  if (steady >= STEADY_FRAMES && mine - previous === 2) {
    cancelAnimationFrame(mine - 1);
    cancelAnimationFrame(mine);
  }
}
