// Measures the size of a report of 50,000 samples, and the time of its frames in headless Chromium.
// A frame's time is that of the browser's main thread: input, script, layout and paint.

import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium, runOrdinate } from "./support/program.js";
import { createMetadata, createNames, simulateCommunity, writeTable } from "./support/tables.js";

/** @import { Page } from "playwright-core" */

const SAMPLE_COUNT = 50_000;
const FRAME_COUNT = 30;
const MAX_PAGE_BYTES = 10_000_000;
const MAX_FRAME_MILLISECONDS = 30;

/** @param {string} directory */
function writeReport(directory) {
  const ids = createNames(SAMPLE_COUNT, (index) => `ARIK.20140714.CORE.${index}`);
  writeTable(
    join(directory, "table.csv"),
    simulateCommunity(
      ids,
      createNames(60, (index) => `Taxon ${index}`),
    ),
  );
  writeTable(join(directory, "metadata.csv"), createMetadata(ids));
  const flags = ["--transform", "hellinger", "--metadata", "metadata.csv", "--group", "habitat", "-k", "3"];
  runOrdinate(directory, ["pca", "table.csv", ...flags, "-o", "result"]);
  return join(directory, "result", "report.html");
}

/**
 * Returns the median processor time of the frames that `performStep` causes, in milliseconds.
 * @param {Page} page
 * @param {(step: number) => Promise<void>} performStep
 */
async function measureFrames(page, performStep) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const readSeconds = async () => {
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    const { metrics } = await session.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN;
  };
  const times = [];
  let start = await readSeconds();
  for (let step = 0; step < FRAME_COUNT; step++) {
    await performStep(step);
    const end = await readSeconds();
    times.push(1000 * (end - start));
    start = end;
  }
  await session.detach();
  return times.sort((first, second) => first - second)[FRAME_COUNT / 2];
}

/**
 * @param {Page} page
 * @returns {Promise<Record<string, number>>}
 */
async function measureInteractions(page) {
  /** @param {number} step */
  const moveMouse = (step) => page.mouse.move(400 + 6 * step, 520 + 2 * step);
  const measureDrag = async () => {
    await moveMouse(-2);
    await page.mouse.down();
    const milliseconds = await measureFrames(page, moveMouse);
    await page.mouse.up();
    return milliseconds;
  };
  const hover = await measureFrames(page, moveMouse);
  const pan = await measureDrag();
  const zoom = await measureFrames(page, () => page.mouse.wheel(0, -15));
  await page.click("#reset");
  await page.click("#tool-rotate");
  const rotate = await measureDrag();
  await page.check("#hulls");
  await page.check("#ellipses");
  await page.selectOption("#species", "20");
  const rotateWithLayers = await measureDrag();
  await page.click("#tool-lasso");
  return { hover, pan, zoom, rotate, rotateWithLayers, lasso: await measureDrag() };
}

const directory = mkdtempSync(join(tmpdir(), "ordinate-frame-time-"));
const browser = await launchChromium();
try {
  const path = process.argv[2] ?? writeReport(directory);
  const { size } = statSync(path);
  console.log(`${(size / 1e6).toFixed(1)} MB`);
  if (size >= MAX_PAGE_BYTES) process.exitCode = 1;
  for (const deviceScaleFactor of [1, 2]) {
    const page = await browser.newPage({ viewport: { width: 1300, height: 1000 }, deviceScaleFactor });
    await page.goto(pathToFileURL(path).href);
    for (const [name, milliseconds] of Object.entries(await measureInteractions(page))) {
      console.log(`${name}, pixel ratio ${deviceScaleFactor}: ${milliseconds.toFixed(1)} ms`);
      if (!(milliseconds < MAX_FRAME_MILLISECONDS)) process.exitCode = 1;
    }
    await page.close();
  }
} finally {
  await browser.close();
  rmSync(directory, { recursive: true });
}
