// Lets people scrub a report and click its numbers. All that it shows was worked out by the library.

/** @typedef {[time: number, note: number, label: string]} Fixed */
/** @typedef {[time: number, note: number, value: number, max: number, rate: number, since: number]} Pool */
/** @typedef {{ time?: number, onScrub?: (seconds: number) => void }} Options */

/** How near, in pixels, the pointer snaps to a change. */
const SNAP = 5;

/**
 * Brings every report below `root` to life. It adds no listeners outside them.
 * @param {ParentNode} root
 * @param {Options} [options] `time` is where the cursor starts, in seconds; by default, at the end.
 * @returns {void}
 */
export function mount(root, options = {}) {
  for (const take of all(root, ".sb-take")) mountTake(take, options);
}

/**
 * @param {HTMLElement} take
 * @param {Options} options
 * @returns {void}
 */
function mountTake(take, { time: wanted, onScrub }) {
  const scrub = /** @type {HTMLInputElement} */ (all(take, ".sb-scrub")[0]);
  const notes = /** @type {HTMLTemplateElement} */ (all(take, ".sb-notes")[0]).content.children;
  const [clock, log] = [all(take, ".sb-now")[0], all(take, ".sb-log")[0]];
  const [start, end] = [Number(scrub.min), Number(scrub.max)];
  const entries = all(log, "[data-time]");
  const entryTimes = entries.map((entry) => Number(entry.dataset["time"]));
  // A thousandth of the run or so, as a round number.
  const decimals = Math.min(9, Math.max(0, Math.ceil(-Math.log10((end - start) / 400))));
  let now = end;
  /** @type {HTMLElement[]} */
  let marked = [];

  const painters = all(take, ".sb-row").map((row) => {
    /** @type {(Fixed | Pool)[]} */
    const steps = JSON.parse(row.dataset["steps"] ?? "[]");
    const times = steps.map((step) => step[0]);
    const [name, button] = [row.dataset["name"] ?? "", all(row, ".sb-value")[0]];
    const why = Object.assign(document.createElement("pre"), { className: "sb-why" });
    /** @returns {void} */
    const paint = () => {
      const step = steps[countUpTo(times, now) - 1];
      const label = step === undefined ? "–" : step.length === 3 ? step[2] : formatNumber(poolValue(step, now));
      if (button && button.textContent !== label) button.textContent = label;
      button?.classList.toggle("sb-none", label === "–");
      if (!why.parentNode) return;
      const heading = step?.length === 6 ? `${name} = ${label} of ${formatNumber(step[3])}\n` : "";
      why.textContent = step ? heading + notes[step[1]]?.textContent : `No ${name} yet`;
    };
    button?.addEventListener("click", () => {
      button.ariaExpanded = String(!why.parentNode);
      if (why.parentNode) why.remove();
      else row.append(why);
      paint();
    });
    for (const plot of all(row, ".sb-plot")) followPointer(plot, times);
    return paint;
  });

  /**
   * @param {HTMLElement} plot
   * @param {number[]} changes
   * @returns {void}
   */
  function followPointer(plot, changes) {
    /** @type {(event: PointerEvent) => void} */
    const follow = (event) => {
      const box = plot.getBoundingClientRect();
      const perPixel = (end - start) / box.width;
      const time = start + (event.clientX - box.left) * perPixel;
      const change = changes[countUpTo(changes, time + SNAP * perPixel) - 1];
      moveTo(change !== undefined && time - change < SNAP * perPixel ? change : Number(time.toFixed(decimals)));
    };
    plot.addEventListener("pointerdown", (event) => {
      plot.setPointerCapture(event.pointerId);
      follow(event);
    });
    plot.addEventListener("pointermove", (event) => plot.hasPointerCapture(event.pointerId) && follow(event));
  }

  /**
   * @param {number} time
   * @returns {void}
   */
  function show(time) {
    now = Math.min(end, Math.max(start, time));
    scrub.value = String(now);
    scrub.ariaValueText = formatTime(now);
    if (clock) clock.textContent = formatTime(now);
    take.style.setProperty("--at", `${end > start ? (100 * (now - start)) / (end - start) : 100}%`);
    for (const paint of painters) paint();
    const past = countUpTo(entryTimes, now);
    for (const entry of marked) entry.classList.remove("sb-current");
    marked = entries.slice(entryTimes.indexOf(entryTimes[past - 1] ?? -1), past);
    for (const entry of marked) entry.classList.add("sb-current");
  }

  /**
   * @param {number} time
   * @param {boolean} [scrollsLog]
   * @returns {void}
   */
  function moveTo(time, scrollsLog = true) {
    show(time);
    if (scrollsLog && log && marked[0]) log.scrollTop = marked[0].offsetTop - log.clientHeight / 3;
    onScrub?.(now);
  }

  scrub.addEventListener("input", () => {
    const rounded = Number(scrub.valueAsNumber.toFixed(decimals));
    moveTo([start, end].includes(scrub.valueAsNumber) ? scrub.valueAsNumber : rounded);
  });
  log?.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    const hit = target.closest(".sb-hit");
    if (hit instanceof HTMLElement) toggleSteps(hit);
    const time = target.closest("li")?.dataset["time"];
    if (time !== undefined) moveTo(Number(time), false);
  });
  show(wanted ?? end);
}

/**
 * Shows or hides the steps of a hit, below its line of the log.
 * @param {HTMLElement} hit
 * @returns {void}
 */
function toggleSteps(hit) {
  const line = hit.closest("li");
  const shown = line?.querySelector(".sb-why");
  hit.ariaExpanded = String(!shown);
  if (shown) shown.remove();
  else line?.append(Object.assign(document.createElement("pre"), { className: "sb-why", textContent: hit.dataset["why"] }));
}

/**
 * @param {ParentNode | undefined} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(root, selector) {
  return /** @type {HTMLElement[]} */ (Array.from(root?.querySelectorAll(selector) ?? []));
}

/**
 * How many of the sorted times are at most `time`.
 * @param {number[]} times
 * @param {number} time
 * @returns {number}
 */
function countUpTo(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((times[middle] ?? Infinity) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Pool} pool
 * @param {number} time
 * @returns {number}
 */
function poolValue([, , value, max, rate, since], time) {
  return Math.min(max, Math.max(0, value + rate * Math.max(0, time - since)));
}

/**
 * As the event log writes numbers.
 * @param {number} value
 * @returns {string}
 */
function formatNumber(value) {
  return String(Number(Math.abs(value) < 0.1 ? value.toPrecision(3) : value.toFixed(3)));
}

/**
 * As the event log writes times.
 * @param {number} seconds
 * @returns {string}
 */
function formatTime(seconds) {
  const millis = Math.round(seconds * 1000);
  if (millis < 120_000) return `${formatNumber(seconds)}s`;
  const minutes = Math.floor(millis / 60_000);
  const counts = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24, minutes % 60, (millis % 60_000) / 1000];
  return counts.map((count, unit) => (count > 0 ? `${count}${"dhms"[unit]}` : "")).join("");
}
