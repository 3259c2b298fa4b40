// Prints the median milliseconds from opening a sign-in link to seeing the newest message.
import { launch } from './chromium.js';

const [link, newestSeq] = process.argv.slice(2);
const browser = await launch();
const times = [];
for (let round = 0; round < 9; round++) {
  const page = await browser.newPage();
  await page.goto(link, { waitUntil: 'commit' });
  const seenAt = (seq) =>
    new Promise(function look(resolve) {
      if (document.querySelector(`[data-seq="${seq}"]`)) resolve(performance.now());
      else setTimeout(look, 1, resolve);
    });
  times.push(await page.evaluate(seenAt, newestSeq));
  await page.close();
}
await browser.close();
console.log(times.sort((a, b) => a - b)[4]);
