// Colour scales, the legend, layers and the details of a sample.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertClose,
  captureCanvas,
  openReport,
  readCanvasColours,
  readScores,
  readText,
  readTexts,
  readView,
} from "../support/report.js";
import { createNames, SURVEY, SURVEY_METADATA, WIDE } from "../support/tables.js";

/**
 * Returns the expected names and values in a sample's list of main taxa.
 * @param {typeof SURVEY} table
 * @param {number} sample
 */
function listMainTaxa({ columns, rows }, sample) {
  const taxa = rows[sample].map((value, column) => ({ name: columns[column], value }));
  return taxa.sort((first, second) => second.value - first.value).slice(0, 5);
}

test("latitudes and years have distinct labels, and numbers can be groups", async (context) => {
  const page = await openReport(context, "k2");
  await page.selectOption("#colour", { label: "latitude" });
  assert.deepEqual(await readTexts(page, ".colour-bar text"), ["52.202", "52.203", "52.204"]);
  await page.selectOption("#colour", { label: "year" });
  assert.deepEqual(await readTexts(page, ".colour-bar text"), ["2018", "2019"]);
  assert.ok(await page.isDisabled("#hulls"));
  await page.selectOption("#colour-scale", "groups");
  assert.deepEqual(await readTexts(page, "#legend button span"), ["2018", "2019"]);
  assert.ok(await page.isEnabled("#hulls"));
  await page.selectOption("#colour", { label: "extra0" });
  assert.equal((await readTexts(page, ".colour-bar text")).at(-1), "missing");
});

test("dates have a time scale, and weeks are in natural order", async (context) => {
  const page = await openReport(context, "k2");
  await page.selectOption("#colour", { label: "date" });
  assert.deepEqual(await readTexts(page, ".colour-bar text"), ["2017", "2018", "2019"]);
  assert.equal(await page.locator("#legend button").count(), 0);
  await page.selectOption("#colour", { label: "week" });
  assert.deepEqual(
    await readTexts(page, "#legend button span"),
    createNames(12, (index) => `week${index + 1}`),
  );
});

test("a taxon colours the samples by its untransformed abundance", async (context) => {
  const page = await openReport(context, "k2");
  await page.selectOption("#colour", { label: "Taxon number 7" });
  const values = SURVEY.rows.map((row) => row[7]);
  const view = await readView(page);
  const pixel = view.convertToPixel(readScores("k2")[values.indexOf(Math.max(...values))]);
  const brightest = await page.locator(".colour-bar path[fill^='#']").last().getAttribute("fill");
  assert.ok(
    view.samples.some(({ x, y, colour }) => colour === brightest && Math.hypot(x - pixel.x, y - pixel.y) < 2),
  );
  const absentCount = view.samples.filter(({ colour }) => colour === "#440154").length;
  assert.equal(absentCount, values.filter((value) => value === 0).length);
  await page.selectOption("#colour-scale", "logarithmic");
  assert.deepEqual(await readTexts(page, ".colour-bar text"), ["0", "1", "10"]);
});

test("sites chosen in the legend stand out, take the hover, and have distinct symbols", async (context) => {
  const page = await openReport(context, "k2");
  await page.selectOption("#colour", { label: "site" });
  const initial = await readView(page);
  assert.equal(new Set(initial.samples.map(({ colour, shape }) => `${colour} ${shape}`)).size, 34);
  await page.click("#legend button:has(span:text-is('site1'))");
  await page.click("#legend button:has(span:text-is('site2'))");
  assert.deepEqual(await readTexts(page, "#legend [aria-pressed=true] span"), ["site1", "site2"]);
  const expected = [0, 1, 34, 35, 68, 69, 102, 103];
  assert.deepEqual(
    await readTexts(page, "#selected-samples button"),
    expected.map((index) => `P${index}`),
  );
  const pixels = readScores("k2").map(initial.convertToPixel);
  const colours = await readCanvasColours(
    page,
    expected.map((index) => pixels[index]),
  );
  assert.deepEqual(new Set(colours), new Set(["#0072b2", "#e69f00"]), "the colours are opaque and on top");
  const dimmed = pixels.find(
    ({ x, y }, index) =>
      !expected.includes(index) &&
      expected.some((other) => Math.hypot(pixels[other].x - x, pixels[other].y - y) < 20),
  );
  assert.ok(dimmed);
  await page.hover("#map", { position: dimmed });
  assert.match(await readText(page, "#tooltip dd >> nth=0"), /^site[12]$/);
  await page.click("#legend button:has(span:text-is('site1'))");
  assert.deepEqual(await readTexts(page, "#legend [aria-pressed=true] span"), ["site2"]);
});

test("hovering gives a sample's main taxa and counts hidden values; a click lists all", async (context) => {
  const page = await openReport(context, "k2");
  const position = (await readView(page)).convertToPixel(readScores("k2")[50]);
  await page.hover("#map", { position });
  assert.equal(await readText(page, "#tooltip strong"), "P50");
  const taxa = listMainTaxa(SURVEY, 50);
  const total = SURVEY.rows[50].reduce((sum, value) => sum + value);
  assert.deepEqual(
    await readTexts(page, "#tooltip .main-taxa dt"),
    taxa.map(({ name }) => name),
  );
  const [value, percent] =
    (await readText(page, "#tooltip .main-taxa dd")).match(/[\d.]+/g)?.map(Number) ?? [];
  assert.equal(value, taxa[0].value);
  assertClose(percent, (100 * value) / total, 0.5);
  // 36 variables, two scores and the misfit.
  assert.equal((await readTexts(page, "#tooltip .variables dt")).length, 12);
  assert.match(await readText(page, "#tooltip small"), /^and 27 more values/);
  await page.click("#map", { position });
  const details = await readTexts(page, "#sample-details .variables dd");
  assert.deepEqual(details.slice(0, 36), SURVEY_METADATA.rows[50].map(String));
  await page.hover("h1");
  assert.equal(await readText(page, "#tooltip"), "");
});

test("main taxa are exact when the page omits part of the table", async (context) => {
  const page = await openReport(context, "wide");
  assert.match(
    await readText(page, "#instructions"),
    /Omitted to limit the file size: the [\d,]+ least abundant of/,
  );
  for (const sample of [0, 5, 11]) {
    await page.fill("#search", `W${sample}`);
    const expected = listMainTaxa(WIDE, sample).map(({ name }) => name);
    assert.deepEqual(await readTexts(page, "#sample-details .main-taxa dt"), expected);
  }
});

test("species labels that are hidden are counted", async (context) => {
  const page = await openReport(context, "k2", { viewport: { width: 600, height: 700 } });
  for (const label of ["Top 10", "All 60"]) {
    await page.selectOption("#species", { label });
    const count = (await readView(page)).labels.filter((text) => text.startsWith("Taxon")).length;
    assert.ok(count > 5 && count < 60);
    assert.equal(
      await readText(page, "#omissions"),
      `${count} of 60 species scores labelled, ${60 - count} hidden`,
    );
  }
});

test("hulls, ellipses and ids change the canvas, and can be undone", async (context) => {
  const page = await openReport(context, "k2");
  const initial = await captureCanvas(page);
  for (const checkbox of ["#hulls", "#ellipses", "#labels"]) {
    await page.check(checkbox);
    assert.ok((await captureCanvas(page)) !== initial, checkbox);
    await page.uncheck(checkbox);
    assert.ok((await captureCanvas(page)) === initial, checkbox);
  }
});
