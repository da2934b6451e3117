// When things run.

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Runs `refresh` for ever. It returns how long to wait; the function returned here runs it again at once. */
export function poll(refresh) {
  let timer;
  let turn = 0;
  async function run() {
    clearTimeout(timer);
    const mine = ++turn;
    const delay = await refresh().catch(() => 2000);
    if (mine === turn) timer = setTimeout(run, delay);
  }
  run();
  return run;
}

export function debounce(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/** Calls that come while `action` is under way become one more run after it. */
export function oneAtATime(action) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await action();
      }
    } finally {
      running = false;
    }
  };
}
