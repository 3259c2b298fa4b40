// The part of an agent's journal that a panel holds. It stays bounded, however long it is followed or paged back.

import type { Client } from '../server/client';
import type { JournalLine, JournalPage, JournalPosition } from '../server/job';

const MAX_LINES = 600;

export interface JournalView {
  lines: JournalLine[];
  start: JournalPosition;
  /** How far the journal has been followed, whether or not those lines are held. */
  end: JournalPosition;
  hasEarlier: boolean;
  /** Whether the latest lines have been dropped to make room for earlier ones. */
  hasLater: boolean;
}

/** Only `load` makes requests, and it is never run twice at once, so no answer can overtake another. */
export class JournalWindow {
  private view?: JournalView;
  private wantsEarlier = false;
  private wantsLatest = false;

  constructor(
    private readonly client: Client,
    private readonly agent: string,
  ) {}

  /** These two take effect in the next `load`. */
  goBack(): void {
    this.wantsEarlier = true;
  }

  goToLatest(): void {
    this.wantsLatest = true;
  }

  /** Gives null if the agent has never run on the server's machine. */
  async load(): Promise<JournalView | null> {
    if (this.wantsLatest) this.view = undefined;
    this.wantsLatest = false;
    const latest = await this.page(this.view?.end);
    this.view = latest && followed(this.view, latest);
    if (this.view && this.wantsEarlier) {
      const earlier = await this.page(this.view.start, true);
      this.wantsEarlier = false;
      this.view = earlier && withEarlier(this.view, earlier);
    }
    return this.view ?? null;
  }

  private async page(at: JournalPosition = { file: 0, offset: 0 }, earlier = false): Promise<JournalPage | undefined> {
    const query = { agent: this.agent, file: String(at.file), offset: String(at.offset), earlier: String(earlier) };
    return (await this.client.get<{ page?: JournalPage }>(`journal?${new URLSearchParams(query)}`)).page;
  }
}

function followed(view: JournalView | undefined, page: JournalPage): JournalView {
  // Erasing a journal begins a new file, so nothing that was read before may be kept then.
  const isSameFile = view?.end.file === page.start.file && view.end.offset <= page.start.offset;
  if (isSameFile && view.hasLater) return { ...view, end: page.end };
  if (!isSameFile || view.end.offset < page.start.offset) return { ...page, hasLater: false };
  if (!page.lines.length) return { ...view, end: page.end };
  const all = [...view.lines, ...page.lines];
  if (all.length <= MAX_LINES) return { ...view, lines: all, end: page.end };
  const lines = all.slice(-MAX_LINES);
  return { lines, start: lines[0]!.at, end: page.end, hasEarlier: true, hasLater: false };
}

function withEarlier(view: JournalView, { lines, start, hasEarlier }: JournalPage): JournalView {
  const all = [...lines, ...view.lines];
  const hasLater = view.hasLater || all.length > MAX_LINES;
  return { lines: all.slice(0, MAX_LINES), start, end: view.end, hasEarlier, hasLater };
}
