// Panning, zooming and rotating with the mouse, the keyboard and touch; history; narrow screens.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertClose,
  captureCanvas,
  convertToViewport,
  createRectangle,
  dragFingers,
  dragMouse,
  openReport,
  PHONE,
  readScores,
  readText,
  readTexts,
  readView,
  waitForRender,
} from "../support/report.js";

test("samples are drawn at their scores, with one scale on both axes", async (context) => {
  const view = await readView(await openReport(context, "k2"));
  assertClose(view.scales[0] / view.scales[1], 1, 0.01);
  for (const { x, y } of readScores("k2").map(view.convertToPixel)) {
    assert.ok(view.samples.some((sample) => Math.hypot(sample.x - x, sample.y - y) < 1.5));
  }
});

test("a rotation from NMDS2 and NMDS3 keeps every sample in view, and the titles follow", async (context) => {
  const page = await openReport(context, "k3");
  await page.selectOption("#vertical-axis", { label: "NMDS3" });
  await page.selectOption("#horizontal-axis", { label: "NMDS2" });
  await page.click("#tool-rotate");
  await dragMouse(page, [
    { x: 300, y: 300 },
    { x: 500, y: 300 },
  ]);
  const view = await readView(page);
  assert.equal(view.samples.length, 120);
  assert.ok(view.labels.includes("0.97 NMDS1 + 0.24 NMDS2"), view.labels.join());
  assert.equal(await readText(page, "#horizontal-axis :checked"), "(rotated)");
  for (const [first, second, third] of readScores("k3")) {
    const { x, y } = view.convertToPixel([Math.sin(4 / 3) * first + Math.cos(4 / 3) * second, third]);
    assert.ok(view.samples.some((sample) => Math.hypot(sample.x - x, sample.y - y) < 1.5));
  }
  await dragMouse(page, [
    { x: 300, y: 200 },
    { x: 340, y: 420 },
  ]);
  assert.equal((await readView(page)).samples.length, 120);
  await page.click("#reset");
  assert.deepEqual(await readTexts(page, "#axis-controls :checked"), ["NMDS2", "NMDS3"]);
});

test("+ zooms on the sample that was searched for", async (context) => {
  const page = await openReport(context, "k2");
  const scores = readScores("k2");
  const outermost = scores.findIndex(([x]) => scores.every((other) => other[0] <= x));
  await page.fill("#search", `P${outermost}`);
  const before = await readView(page);
  for (let count = 0; count < 4; count++) await page.click("#zoom-in");
  const view = await readView(page);
  assertClose(view.scales[0] / before.scales[0], 1.6 ** 4, 0.1);
  assert.ok(view.labels.includes(`P${outermost}`));
  const title = view.texts.find(({ text }) => text === "NMDS1");
  assertClose(view.convertToPixel(scores[outermost]).x, title?.x ?? NaN, 2);
});

test("− returns to the full view after wheeling in at a corner", async (context) => {
  const page = await openReport(context, "k2");
  const initial = await captureCanvas(page);
  await page.hover("#map", { position: { x: 120, y: 80 } });
  await page.mouse.wheel(0, -600);
  await page.waitForFunction(() => document.getElementById("command-note")?.textContent);
  assert.ok((await readView(page)).samples.length < 60);
  for (let count = 0; count < 4; count++) await page.click("#zoom-out");
  assert.equal((await readView(page)).samples.length, 120);
  assert.ok((await captureCanvas(page)) === initial);
});

test("the keyboard pans, zooms and rotates", async (context) => {
  const page = await openReport(context, "k3");
  const initial = await readView(page);
  await page.focus("#map");
  for (const key of ["ArrowRight", "ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  const panned = await readView(page);
  assertClose(panned.origin.x - initial.origin.x, -30, 1.5);
  assertClose(panned.origin.y - initial.origin.y, 60, 1.5);
  await page.keyboard.press("+");
  assertClose((await readView(page)).scales[0] / initial.scales[0], 1.6, 0.02);
  await page.keyboard.press("Shift+ArrowRight");
  assert.ok((await readView(page)).labels.includes("0.98 NMDS1 + 0.20 NMDS3"));
  await page.keyboard.press("0");
  assert.deepEqual((await readView(page)).samples, initial.samples);
});

test("on a phone, a vertical drag pans or rotates and a pinch zooms, without scrolling", async (context) => {
  const page = await openReport(context, "k3", PHONE);
  const initial = await readView(page);
  const verticalDrag = [100, 120, 140, 160].map((y) => ({ x: 200, y }));
  await dragFingers(page, [verticalDrag]);
  const panned = await readView(page);
  assertClose(panned.origin.y - initial.origin.y, 60, 2);
  const { x, y } = panned.origin;
  await dragFingers(
    page,
    [-1, 1].map((sign) => [40, 50, 65, 80].map((offset) => ({ x: x + sign * offset, y }))),
  );
  const zoomed = await readView(page);
  assertClose(zoomed.scales[0] / initial.scales[0], 2, 0.05);
  assertClose(Math.hypot(zoomed.origin.x - x, zoomed.origin.y - y), 0, 3);
  await page.tap("#tool-rotate");
  await dragFingers(page, [verticalDrag]);
  assert.ok((await readView(page)).labels.includes("0.92 NMDS2 − 0.39 NMDS3"));
});

test("on a phone, a tap shows a sample and a finger draws a lasso", async (context) => {
  const page = await openReport(context, "k2", PHONE);
  const [{ x, y }] = await convertToViewport(page, [(await readView(page)).samples[0]]);
  await page.touchscreen.tap(x, y);
  assert.match(await readText(page, "#tooltip strong"), /^P\d+$/);
  const box = await page.locator("#tooltip").boundingBox();
  assert.ok(box && box.x >= 0 && box.x + box.width <= 390);
  await page.tap("#tool-lasso");
  await dragFingers(page, [createRectangle(61, 11, 355, 343)]);
  assert.match(await readText(page, "#selection-status"), /^120 of 120 samples/);
});

test("at 390 px the verdict comes first, and F and p need no horizontal scrolling", async (context) => {
  const page = await openReport(context, "k2", PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  const verdict = await page.locator(".verdict p", { hasText: /PERMANOVA.*F = .*p = / }).boundingBox();
  assert.ok(verdict && verdict.y + verdict.height < 844);
  for (const selector of [".facts", "#explorer"]) {
    assert.ok(((await page.locator(selector).boundingBox())?.y ?? 0) > verdict.y, selector);
  }
  const cells = await page.locator(".tests tbody tr:first-child td").evaluateAll((cells) =>
    cells.map((cell) => ({
      heading: getComputedStyle(cell, "::before").content,
      right: cell.getBoundingClientRect().right,
    })),
  );
  for (const heading of [/^"F\b/, /^"p\b/]) {
    const matching = cells.filter((cell) => heading.test(cell.heading));
    assert.ok(
      matching.length > 0 && matching.every(({ right }) => right > 0 && right <= 390),
      String(heading),
    );
  }
});

test("the controls and the plot are restored together after navigating away and back", async (context) => {
  const page = await openReport(context, "k3");
  await page.selectOption("#colour", { label: "week" });
  await page.selectOption("#vertical-axis", { label: "NMDS3" });
  await page.check("#hulls");
  await page.fill("#search", "P17");
  const expected = await captureCanvas(page);
  const navigateAwayAndBack = async () => {
    await page.goto("about:blank");
    await page.goBack();
  };
  for (const navigate of [navigateAwayAndBack, () => page.reload()]) {
    await navigate();
    await waitForRender(page);
    assert.ok((await captureCanvas(page)) === expected);
    assert.deepEqual(await readTexts(page, "#colour :checked, #vertical-axis :checked"), ["week", "NMDS3"]);
    assert.deepEqual([await page.isChecked("#hulls"), await page.inputValue("#search")], [true, "P17"]);
  }
});

test("one dimension is drawn against rank", async (context) => {
  const page = await openReport(context, "k1");
  await page.selectOption("#species", "10");
  const view = await readView(page);
  assert.ok(
    view.labels.includes("Rank of the sample") && view.labels.some((label) => label.startsWith("Taxon")),
  );
  const heights = view.samples
    .sort((first, second) => first.x - second.x || second.y - first.y)
    .map(({ y }) => y);
  assert.deepEqual(
    heights,
    heights.toSorted((first, second) => second - first),
  );
  assert.equal(heights.length, 120);
  assert.ok((await page.isHidden("#axis-controls")) && (await page.isDisabled("#hulls")));
});

test("the animation shows the frames of the best start, and ends at the final configuration", async (context) => {
  const page = await openReport(context, "k2");
  const final = await readView(page);
  /** @param {number} frame */
  const measureDisplacement = async (frame) => {
    await page.fill("#iteration", String(frame));
    const { samples, labels } = await readView(page);
    assert.match(labels.join(" "), /Iteration \d+, stress 0\.\d{3}: not the final configuration/);
    const distances = samples.map(({ x, y, colour }) =>
      Math.min(
        ...final.samples
          .filter((other) => other.colour === colour)
          .map((other) => Math.hypot(other.x - x, other.y - y)),
      ),
    );
    return distances.reduce((sum, distance) => sum + distance) / distances.length;
  };
  const frameCount = Number(await page.getAttribute("#iteration", "max"));
  const [first, last] = [await measureDisplacement(0), await measureDisplacement(frameCount - 1)];
  assert.ok(last < 3 && last < first, `mean displacements of ${first} and ${last} px`);
  await page.fill("#iteration", String(frameCount - 4));
  await page.click("#play");
  await page.waitForSelector("#play:text('Pause')");
  await page.waitForSelector("#iteration-status:text('Final configuration')");
  assert.deepEqual((await readView(page)).samples, final.samples);
});
