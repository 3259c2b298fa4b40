// The reader's place in a list that changes around them: its end, or a message at some height.

/** Zoomed pages scroll by fractions. */
const SLACK_PIXELS = 4;

export class Place {
  view?: HTMLElement;
  isFollowing = true;
  private anchor?: { seq: string; offset: number };
  /** Where it was last put. Any other position is the reader's doing. */
  private scrollTop = 0;

  get toEnd(): number {
    return this.view ? this.view.scrollHeight - this.view.scrollTop - this.view.clientHeight : 0;
  }

  /** Call it before the list changes, as well as on scrolling, whose event comes late. */
  note(endIsNewest: boolean): void {
    const { view } = this;
    if (!view?.clientHeight || view.scrollTop === this.scrollTop) return;
    this.scrollTop = view.scrollTop;
    this.isFollowing = endIsNewest && this.toEnd < SLACK_PIXELS;
    const [first] = this.inView();
    this.anchor = first && { seq: first.dataset.seq!, offset: this.offsetOf(first) };
  }

  /** Call it after the list, or its size, has changed. */
  restore(): void {
    const { view, anchor } = this;
    if (!view?.clientHeight) return;
    const article = anchor && this.article(anchor.seq);
    const moved = anchor && article ? this.offsetOf(article) - anchor.offset : 0;
    if (this.isFollowing) view.scrollTop = view.scrollHeight;
    // Setting it, even to what it is, would end a smooth scroll.
    else if (Math.abs(moved) >= 1) view.scrollTop += moved;
    this.scrollTop = view.scrollTop;
  }

  /** With some of what came before it in view. */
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
