// Bundles the page into the host's source. With --check, it fails if what is there is not that bundle.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const MAX_FIRST_LOAD_BYTES = 90_000;
const outdir = '../src/http/page';

const { outputFiles, metafile } = await build({
  entryPoints: { app: 'src/main.tsx', highlight: 'src/text/highlight.ts', style: 'src/styles/index.css' },
  external: ['./highlight.js'],
  outdir,
  bundle: true,
  format: 'esm',
  minify: true,
  target: 'es2022',
  legalComments: 'none',
  metafile: true,
  write: false,
});
const files = new Map(outputFiles.map(({ path, text }) => [relative(outdir, path), text]));

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const notice = (dir) => {
  const file = readdirSync(dir).find((name) => /^licen[cs]e/i.test(name));
  return `${relative('node_modules', dir)}\n\n${readFileSync(join(dir, file), 'utf8').replaceAll('\r', '').trim()}\n`;
};
files.set('licenses.txt', [...packages].sort().map(notice).join('\n-----\n\n'));

for (const [name, text] of files) {
  const path = join(outdir, name);
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  if (process.argv.includes('--check')) throw new Error(`${name} is stale: run 'make page' and commit it`);
  writeFileSync(path, text);
}

const firstLoad = ['index.html', 'icon.svg', 'style.css', 'app.js'].map(
  (name) => gzipSync(readFileSync(join(outdir, name))).length,
);
const bytes = firstLoad.reduce((sum, size) => sum + size);
if (bytes > MAX_FIRST_LOAD_BYTES)
  throw new Error(`the first load is ${bytes} bytes compressed, over ${MAX_FIRST_LOAD_BYTES}`);
console.log(`The page's first load is ${bytes} bytes compressed.`);
