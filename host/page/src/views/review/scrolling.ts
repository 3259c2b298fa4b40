// Keeping a reader's place among the rows of a diff.

/** Rows out of view have only an estimated height, so a jump is corrected for this many frames as they are drawn. */
const SETTLING_FRAMES = 12;

const jumps = new WeakMap<Element, number>();

export function offsetOf(scroller: Element, element: Element): number {
  return element.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
}

/** The first row that is neither above the view nor under the name of its file. */
export function firstInView(scroller: Element): HTMLElement | undefined {
  const { top } = scroller.getBoundingClientRect();
  for (const block of scroller.querySelectorAll('.block')) {
    if (block.getBoundingClientRect().bottom <= top) continue;
    const edge = block.parentElement!.querySelector('.file-name')!.getBoundingClientRect().bottom;
    const rows = [...block.querySelectorAll<HTMLElement>('.row')];
    const row = rows.find((one) => one.getBoundingClientRect().top >= Math.max(top, edge) - 1);
    if (row) return row;
  }
  return undefined;
}

/** Scrolls until the element is `offset` pixels below the top of the view. */
export function bringTo(scroller: Element, element: Element, offset: number, frames: number = SETTLING_FRAMES): void {
  stopJump(scroller);
  if (!element.isConnected) return;
  scroller.scrollTop += offsetOf(scroller, element) - offset;
  if (frames)
    jumps.set(
      scroller,
      requestAnimationFrame(() => bringTo(scroller, element, offset, frames - 1)),
    );
}

export function stopJump(scroller: Element): void {
  cancelAnimationFrame(jumps.get(scroller) ?? 0);
}
