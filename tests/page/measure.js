// Prints, as JSON, the median milliseconds from opening a sign-in link to seeing the newest message, and the most
// messages in the document while scrolling up through some. Usage: measure.js LINK NEWEST_SEQ TO_SCROLL
import { launch } from './browser.js';

const [link, newestSeq, toScroll] = process.argv.slice(2);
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

const page = await browser.newPage();
await page.goto(link);
await page.locator(`[data-seq="${newestSeq}"]`).waitFor();
const mostShown = await page.evaluate(
  async (lastToSee) => {
    let most = 0;
    for (let shown; !shown || shown[0].dataset.seq > lastToSee; await new Promise(requestAnimationFrame)) {
      document.querySelector('#timeline').scrollTop = 0;
      shown = document.querySelectorAll('[data-seq]');
      most = Math.max(most, shown.length);
    }
    return most;
  },
  Math.max(1, newestSeq - toScroll),
);
await browser.close();
console.log(JSON.stringify({ ms: times.sort((a, b) => a - b)[4], mostShown }));
