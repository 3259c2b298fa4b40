// Prints, as JSON, the milliseconds from opening each sign-in link until the Job tab of room `r` is drawn: the first
// time, and once more. The first link only warms up the browser. Usage: measure_job.js LINK…
import { launch } from './browser.js';

const PARTS = ['.job-tasks a', '.job .queue', '.job .lanes .span'];

const browser = await launch();
const times = [];
for (const link of process.argv.slice(2)) times.push([await timeToOpen(link), await timeToOpen(link)]);
await browser.close();
console.log(JSON.stringify(times.slice(1)));

async function timeToOpen(link) {
  const page = await browser.newPage();
  await page.goto(`${link}&room=r&view=job`, { waitUntil: 'commit' });
  const drawnAt = (parts) =>
    new Promise(function look(resolve, reject) {
      const isDrawn = parts.every((part) => document.querySelector(part)?.checkVisibility());
      if (performance.now() > 60_000) reject(new Error(`The job was not drawn: ${document.body.innerText}`));
      else if (!isDrawn) setTimeout(look, 1, resolve, reject);
      // A task that is set in a frame runs once that frame has been laid out and painted.
      else requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
  const ms = await page.evaluate(drawnAt, PARTS);
  await page.close();
  return ms;
}
