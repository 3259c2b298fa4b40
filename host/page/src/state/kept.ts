import { signal } from '@preact/signals';

/**
 * Values that survive a reload and are shared by all tabs. Each is stored under its own key, so a tab that writes one
 * value cannot overwrite another.
 */
export class Kept<T> {
  private readonly all = signal<ReadonlyMap<string, T>>(new Map());

  constructor(
    private readonly prefix: string,
    ended: AbortSignal,
    private readonly onFull: () => void,
  ) {
    const takeIn = (key: string | null): void => {
      if (key?.startsWith(prefix))
        this.change(key.slice(prefix.length), JSON.parse(localStorage.getItem(key) ?? 'null'));
    };
    Object.keys(localStorage).forEach(takeIn);
    addEventListener('storage', ({ key }) => takeIn(key), { signal: ended });
  }

  get(key: string): T | undefined {
    return this.all.value.get(key);
  }

  entries(): [string, T][] {
    return [...this.all.value];
  }

  set(key: string, value: T | null): void {
    this.change(key, value);
    try {
      if (value === null) localStorage.removeItem(this.prefix + key);
      else localStorage.setItem(this.prefix + key, JSON.stringify(value));
    } catch {
      // The value is kept in this tab only.
      this.onFull();
    }
  }

  private change(key: string, value: T | null): void {
    const all = new Map(this.all.peek());
    if (value === null) all.delete(key);
    else all.set(key, value);
    this.all.value = all;
  }
}
