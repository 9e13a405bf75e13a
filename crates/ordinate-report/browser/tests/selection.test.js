// The lasso, the search, and the panel of selected samples.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertClose,
  createRectangle,
  downloadFile,
  dragMouse,
  openReport,
  readScores,
  readText,
  readTexts,
  readView,
} from "../support/report.js";
import { SURVEY, SURVEY_METADATA } from "../support/tables.js";

/** @type {(first: number[], second: number[]) => number} */
function computeCorrelation(first, second) {
  const [x, y] = [first, second].map((values) => {
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return values.map((value) => value - mean);
  });
  return x.reduce((sum, value, index) => sum + value * y[index], 0) / (Math.hypot(...x) * Math.hypot(...y));
}

test("a lasso lists its samples, exports them, and ranks the taxa that distinguish them", async (context) => {
  const page = await openReport(context, "k2");
  const [scores, view] = [readScores("k2"), await readView(page)];
  const positions = scores.map((point) => view.convertToPixel(point).x);
  // The edge of the lasso is clear of every sample.
  const sorted = positions.toSorted((first, second) => first - second);
  const edge = (sorted.find((x, index) => index > 25 && sorted[index + 1] - x > 6) ?? NaN) + 3;
  const expected = [...positions.keys()].filter((sample) => positions[sample] < edge);
  await page.click("#tool-lasso");
  await dragMouse(page, createRectangle(20, 5, edge, 660));
  assert.deepEqual(
    await readTexts(page, "#selected-samples button"),
    expected.map((sample) => SURVEY.ids[sample]),
  );

  const csv = String(await downloadFile(page, "#export-csv"));
  const [header, ...rows] = csv
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  assert.deepEqual(header, ["sample", "NMDS1", "NMDS2", "goodness", ...SURVEY_METADATA.columns]);
  assert.equal(rows.length, expected.length);
  for (const [index, sample] of expected.entries()) {
    assert.deepEqual(
      [rows[index][0], ...rows[index].slice(4)],
      [`P${sample}`, ...SURVEY_METADATA.rows[sample].map(String)],
    );
    assertClose(Number(rows[index][2]), scores[sample][1], 1e-6);
  }

  const membership = positions.map((x) => Number(x < edge));
  const hellinger = SURVEY.rows.map((row) =>
    row.map((value) => Math.sqrt(value / row.reduce((sum, count) => sum + count))),
  );
  const ranked = SURVEY.columns
    .map((name, column) => ({
      name,
      r: computeCorrelation(
        membership,
        hellinger.map((row) => row[column]),
      ),
    }))
    .sort((first, second) => Math.abs(second.r) - Math.abs(first.r))
    .slice(0, 10);
  assert.deepEqual(
    await readTexts(page, "#distinguishing-taxa td:nth-child(-n+2)"),
    ranked.flatMap(({ name, r }) => [name, r.toFixed(2).replace("-", "−")]),
  );
  await page.click("#distinguishing-taxa button >> nth=0");
  assert.equal(await readText(page, "#colour :checked"), ranked[0].name);
  assert.equal((await readTexts(page, "#selected-samples button")).length, expected.length);

  await page.keyboard.down("Shift");
  await dragMouse(page, createRectangle(edge, 5, 740, 660));
  assert.match(await readText(page, "#selection-status"), /^120 of 120 samples/);
  assert.ok(await page.isHidden("#contrast"));
  await page.click("#clear-selection");
  await page.waitForSelector("#selection", { state: "hidden" });
});

test("a search lists many matches, and steps through them", async (context) => {
  const page = await openReport(context, "k2");
  await page.fill("#search", "p");
  assert.equal(await readText(page, "#search-status"), "120 matches");
  for (const [key, expected] of [
    ["Enter", "P0"],
    ["ArrowDown", "P1"],
    ["ArrowUp", "P0"],
    ["Shift+Enter", "P119"],
  ]) {
    await page.press("#search", key);
    assert.equal(await readText(page, "#matches [aria-current=true] span"), expected);
    assert.equal(await readText(page, "#sample-details strong"), expected);
  }
  assert.equal(await readText(page, "#search-status"), "120 of 120 matches");
  await page.fill("#search", "no such name");
  await page.click("#next-match");
  assert.equal(await readText(page, "#search-status"), "0 matches");
});

test("a search finds taxa and metadata values, and selects their samples", async (context) => {
  const page = await openReport(context, "k2");
  await page.fill("#search", "TAXON number 59");
  const present = SURVEY.ids.filter((_, sample) => SURVEY.rows[sample][59] > 0);
  assert.deepEqual(await readTexts(page, "#selected-samples button"), present);
  assert.ok((await readView(page)).labels.includes("Taxon number 59"));
  await page.fill("#search", "week1");
  assert.deepEqual(await readTexts(page, "#matches span"), ["week1", "week10", "week11", "week12"]);
  await page.click("#next-match");
  assert.equal(await readText(page, "#selection-status"), "10 of 120 samples selected (week: week10)");
});

test("a click on the legend replaces a search, and a search replaces it", async (context) => {
  const page = await openReport(context, "k2");
  const countColouredSamples = async () =>
    (await readView(page)).samples.filter(({ colour }) => colour !== "#d5d9dd").length;
  await page.fill("#search", "P100");
  assert.equal(await countColouredSamples(), 1);
  await page.click("#legend button >> nth=0");
  assert.equal(await countColouredSamples(), 40);
  assert.equal(await page.inputValue("#search"), "");
  assert.ok((await page.isHidden("#search-results")) && (await page.isHidden("#sample-details")));
  await page.fill("#search", "P100");
  assert.equal(await countColouredSamples(), 1);
  assert.deepEqual(await readTexts(page, "#legend [aria-pressed=true]"), []);
});
