// Keeps the reader's place while the list of messages changes. The place is either the end of the list, or one message
// at a certain height in the view.

/** Positions this close count as the same, because a zoomed page scrolls by fractions of a pixel. */
const SLACK_PIXELS = 4;

export class Place {
  view?: HTMLElement;
  isFollowing = true;
  private anchor?: { seq: string; offset: number };
  /** The scroll position that was last set or noted here. If the view is anywhere else, the reader has scrolled. */
  private scrollTop = 0;

  get toEnd(): number {
    return this.view ? this.view.scrollHeight - this.view.scrollTop - this.view.clientHeight : 0;
  }

  /** Records the place. Call it on scrolling, and also before the list changes, because scroll events come late. */
  note(endIsNewest: boolean): void {
    const { view } = this;
    if (!view?.clientHeight || view.scrollTop === this.scrollTop) return;
    this.scrollTop = view.scrollTop;
    this.isFollowing = endIsNewest && this.toEnd < SLACK_PIXELS;
    const [first] = this.inView();
    this.anchor = first && { seq: first.dataset.seq!, offset: this.offsetOf(first) };
  }

  /** Scrolls back to the recorded place. Call it after the list, or its size, has changed. */
  restore(): void {
    const { view, anchor } = this;
    if (!view?.clientHeight) return;
    const article = anchor && this.article(anchor.seq);
    const moved = anchor && article ? this.offsetOf(article) - anchor.offset : 0;
    if (this.isFollowing) view.scrollTop = view.scrollHeight;
    // Setting `scrollTop`, even to its current value, would interrupt a smooth scroll.
    else if (Math.abs(moved) >= 1) view.scrollTop += moved;
    this.scrollTop = view.scrollTop;
  }

  /** Scrolls to a message, leaving some of the messages before it in view. */
  moveTo(seq: number): void {
    this.isFollowing = false;
    this.anchor = { seq: String(seq), offset: (this.view?.clientHeight ?? 0) / 3 };
    this.restore();
  }

  follow(): void {
    this.isFollowing = true;
    this.restore();
  }

  article(seq: string | number): HTMLElement | null | undefined {
    return this.view?.querySelector<HTMLElement>(`[data-seq="${seq}"]`);
  }

  inView(): HTMLElement[] {
    const height = this.view?.clientHeight ?? 0;
    const articles = [...(this.view?.querySelectorAll<HTMLElement>('[data-seq]') ?? [])];
    const top = this.view?.scrollTop ?? 0;
    return articles.filter(
      (article) => article.offsetTop + article.offsetHeight > top && article.offsetTop < top + height,
    );
  }

  private offsetOf(article: HTMLElement): number {
    return article.offsetTop - this.view!.scrollTop;
  }
}
