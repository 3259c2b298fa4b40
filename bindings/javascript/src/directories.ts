// WASI has an open directory stay the same one when its name is given to another. Node can only keep its path.

interface Directory {
  metadataHash(): { lower: bigint; upper: bigint };
  metadataHashAt(flags: object, path: string): { lower: bigint; upper: bigint };
  openAt(pathFlags: object, path: string, openFlags: { directory?: boolean }, flags: object): Directory;
}

const CHANGES = ['createDirectoryAt', 'linkAt', 'openAt', 'removeDirectoryAt', 'renameAt', 'unlinkFileAt'];

/** Makes each directory opened in `root` check, before it acts, that its path still leads to it. */
export function holdDirectoriesOf(root: object): void {
  const open = (root as Directory).openAt.bind(root);
  (root as Directory).openAt = (pathFlags, path, openFlags, flags) => {
    const opened = open(pathFlags, path, openFlags, flags);
    return openFlags.directory && process.platform !== 'win32' ? hold(opened) : opened;
  };
}

function hold(directory: Directory): Directory {
  const methods = directory as unknown as Record<string, (...given: unknown[]) => unknown>;
  for (const name of CHANGES) {
    const act = methods[name].bind(directory);
    methods[name] = (...given) => {
      const [held, named] = [directory.metadataHash(), directory.metadataHashAt({ symlinkFollow: true }, '.')];
      if (held.lower !== named.lower || held.upper !== named.upper) throw 'no-entry';
      return act(...given);
    };
  }
  return directory;
}
