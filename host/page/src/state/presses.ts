// One gesture does one thing, and does it to what the person saw. This holds for the whole page, so no view has to
// take care of it: nothing is redrawn during a press, and a click is dropped if it was not meant for what it has hit.

import { options } from 'preact';

const CONTROLS = 'button, a[href], summary';
/** A longer press selects text or drags a scroll bar, and the page must go on under it. */
const MAX_HOLD_MS = 1000;
/** On a touch screen the click comes a little after the finger has lifted, or not at all. */
const CLICK_WITHIN_MS = 100;
const DOUBLE_TAP_MS = 300;
/** A browser gives a tap to a control that is this near. */
const FINGER_PIXELS = 16;
/** Nobody can notice a change and decide to press within this time. */
const REACTION_MS = 400;
/** What moves this soon after the person has done something is what they expect to move. */
const OWN_DOING_MS = 1500;

function controlOf(target: EventTarget | null): Element | null {
  return target instanceof Element ? target.closest(CONTROLS) : null;
}

function controlsAround({ clientX, clientY, target }: PointerEvent): (Element | null)[] {
  const steps = [-FINGER_PIXELS, 0, FINGER_PIXELS];
  const near = steps.flatMap((x) => steps.map((y) => document.elementFromPoint(clientX + x, clientY + y)));
  return [target, ...near].map(controlOf);
}

function distance(a: MouseEvent, b: MouseEvent): number {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}

function listen<K extends keyof WindowEventMap>(type: K, listener: (event: WindowEventMap[K]) => void): void {
  addEventListener(type, listener, { capture: true, passive: type !== 'click' });
}

function holdDrawingDuringPresses(): void {
  let isHeld = false;
  let waiting: (() => void) | undefined;
  let timer: number | undefined;
  const release = (): void => {
    const draw = waiting;
    [isHeld, waiting] = [false, undefined];
    draw?.();
  };
  const releaseIn = (ms: number): void => {
    clearTimeout(timer);
    timer = setTimeout(release, ms);
  };
  options.debounceRendering = (draw) => (isHeld ? (waiting = draw) : queueMicrotask(draw));
  listen('pointerdown', () => {
    isHeld = true;
    releaseIn(MAX_HOLD_MS);
  });
  listen('pointerup', () => releaseIn(CLICK_WITHIN_MS));
  listen('pointercancel', release);
  // This listener runs after the control's own.
  addEventListener('click', release);
}

/** Returns a function that gives the time at which a control last slid under the resting mouse by itself. */
function watchArrivals(): () => number {
  let lastMove: PointerEvent | undefined;
  let [actedAt, arrivedAt] = [-Infinity, -Infinity];
  const isResting = (event: PointerEvent): boolean => lastMove !== undefined && distance(event, lastMove) === 0;
  for (const type of ['pointerup', 'keydown', 'wheel'] as const) listen(type, () => (actedAt = performance.now()));
  listen('pointermove', (event) => {
    if (!isResting(event)) arrivedAt = -Infinity;
    lastMove = event;
  });
  listen('pointerover', (event) => {
    if (isResting(event) && performance.now() - actedAt > OWN_DOING_MS) arrivedAt = performance.now();
  });
  return () => arrivedAt;
}

function dropStrayClicks(): void {
  const arrivedAt = watchArrivals();
  let lastPress: PointerEvent | undefined;
  /** The controls that the current press can have been meant for. */
  let meant: (Element | null)[] | undefined;
  listen('pointerdown', (press) => {
    const isSecondTap =
      press.pointerType === 'touch' &&
      lastPress !== undefined &&
      press.timeStamp - lastPress.timeStamp < DOUBLE_TAP_MS &&
      distance(press, lastPress) < FINGER_PIXELS;
    const isSurprised = performance.now() - arrivedAt() < REACTION_MS;
    meant = isSecondTap || isSurprised ? [] : controlsAround(press);
    lastPress = press;
  });
  listen('pointercancel', () => (meant = undefined));
  listen('click', (click) => {
    const [control, candidates] = [controlOf(click.target), meant];
    meant = undefined;
    // A click that comes from the keyboard or a screen reader has no count, or no press before it.
    if (!control || click.detail === 0 || !candidates) return;
    if (click.detail === 1 && candidates.includes(control)) return;
    click.preventDefault();
    click.stopImmediatePropagation();
  });
}

export function guardPresses(): void {
  holdDrawingDuringPresses();
  dropStrayClicks();
}
