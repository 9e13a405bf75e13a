// SVG, PNG, CSV, printing and the command, including names with special characters.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { PROGRAM } from "../support/program.js";
import {
  assertClose,
  downloadFile,
  FIXTURES,
  openReport,
  parseFigure,
  readText,
  readTexts,
  readView,
} from "../support/report.js";
import { SPECIAL, SPECIAL_DIRECTORY, SPECIAL_GROUP, SPECIAL_LEVELS } from "../support/tables.js";

/** @import { Page } from "playwright-core" */

/**
 * Runs the page's command in a shell, and returns its SVG with the entities resolved.
 * @param {Page} page
 */
async function runPlotCommand(page) {
  const script = `ordinate() { command "$PROGRAM" "$@"; }; ${await readText(page, "#plot-command")} -q -o -`;
  const svg = execFileSync("sh", ["-c", script], {
    cwd: FIXTURES,
    env: { ...process.env, PROGRAM },
    encoding: "utf8",
  });
  return { svg, labels: (await parseFigure(page, svg)).labels };
}

test("SVG and PNG have the present view, its legend and its notes", async (context) => {
  const page = await openReport(context, "k2");
  await page.check("#hulls");
  await page.click("#zoom-in");
  const view = await readView(page);
  const figure = await parseFigure(page, String(await downloadFile(page, "#export-svg")));
  assert.deepEqual(figure.samples, view.samples);
  assert.ok(figure.samples.length < 120 && figure.layerPaths.length > 0);
  for (const label of ["habitat", "bog", "fen", "marsh", "NMDS1", await readText(page, "#notes")]) {
    assert.ok(figure.labels.includes(label), label);
  }
  const png = await downloadFile(page, "#export-png");
  assert.deepEqual(
    [png.readUInt32BE(16), png.readUInt32BE(20)],
    figure.size.map((length) => 3 * length),
  );
  const legendEntry = figure.texts.find(({ text }) => text === "fen") ?? assert.fail();
  const colours = await page.evaluate(
    async ({ base64, pixels }) => {
      const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d", {
        willReadFrequently: true,
      });
      context?.drawImage(image, 0, 0);
      return pixels.map(({ x, y }) =>
        new Uint8Array(context?.getImageData(3 * x, 3 * y, 1, 1).data ?? []).toHex(),
      );
    },
    {
      base64: png.toString("base64"),
      pixels: [{ x: legendEntry.x - 12, y: legendEntry.y }, ...figure.samples],
    },
  );
  assert.equal(colours[0], "e69f00ff");
  assert.ok(!colours.includes("ffffffff"));
});

test("the caveat of a degenerate solution is above the plot and in its export", async (context) => {
  const page = await openReport(context, "disconnected");
  assert.match(await readText(page, "#notes"), /degenerate/i);
  const figure = await parseFigure(page, String(await downloadFile(page, "#export-svg")));
  assert.ok(figure.labels.join(" ").includes(await readText(page, "#notes")));
});

test("a printed page has one scale on both axes, and a colour bar", async (context) => {
  const page = await openReport(context, "k2");
  await page.selectOption("#colour", { label: "latitude" });
  const pdf = await page.pdf({ format: "A4", printBackground: false });
  const streams = pdf.toString("latin1").matchAll(/(?<!end)stream\n(.*?)\nendstream/gs);
  const content = Array.from(streams, ([, stream]) =>
    String(inflateSync(Buffer.from(stream, "latin1"))),
  ).join("");
  // The darkest colour of the scale, #440154, is set as a fill colour.
  assert.match(content, /\.2667 \.0039 \.3294 rg/);
  assert.ok((await readTexts(page, "#printed-figure text")).includes("52.203"));
  await page.emulateMedia({ media: "print" });
  await page.setViewportSize({ width: 700, height: 1000 });
  assert.ok(await page.isHidden("#map"));
  const { scales, right } = await page
    .locator("#printed-figure svg")
    .evaluate((/** @type {SVGSVGElement} */ svg) => ({
      scales: [svg.getScreenCTM()?.a ?? NaN, svg.getScreenCTM()?.d ?? NaN],
      right: svg.getBoundingClientRect().right,
    }));
  assertClose(scales[0] / scales[1], 1, 1e-3);
  assert.ok(right <= 700);
});

test("the command draws the same axes, groups, colours and taxa", async (context) => {
  const page = await openReport(context, "k3");
  await page.selectOption("#colour", { label: "week" });
  await page.selectOption("#vertical-axis", { label: "NMDS3" });
  await page.check("#ellipses");
  await page.selectOption("#species", "10");
  assert.match(
    await readText(page, "#plot-command"),
    /k3 --group week --axes 1,3 --ellipses sd --species 'Taxon/,
  );
  const [view, { svg, labels }] = [await readView(page), await runPlotCommand(page)];
  /** @type {(texts: string[], pattern: RegExp) => string[]} */
  const selectTexts = (texts, pattern) => [...new Set(texts.filter((text) => pattern.test(text)))].sort();
  assert.deepEqual(selectTexts(labels, /^(week|NMDS)/), selectTexts(view.labels, /^(week|NMDS)/));
  // Either figure may omit a label that would overlap.
  const taxa = await readTexts(page, "section:has(h2:text('Species scores')) tr:nth-child(-n+10) td.name");
  for (const labelled of [labels, view.labels].map((texts) => selectTexts(texts, /^Taxon/))) {
    assert.ok(labelled.length >= 8 && labelled.every((taxon) => taxa.includes(taxon)), labelled.join());
  }
  assert.ok(view.samples.every(({ colour }) => colour && svg.includes(colour)));
  assert.equal(await readText(page, "#command-note"), "");
  await page.click("#zoom-in");
  await page.click("#legend button >> nth=0");
  assert.equal(await readText(page, "#command-note"), "The command omits the zoom and pan; the selection.");
  for (const label of ["(nothing)", "date", "Misfit (goodness)", "Taxon number 3"]) {
    await page.selectOption("#colour", { label });
    assert.ok(!(await runPlotCommand(page)).labels.includes("bog"), label);
  }
});

test("a combined page names its result in the command, and a PCA has no default arrows", async (context) => {
  const page = await openReport(context, "combined.html");
  assert.equal(await readText(page, "#plot-command"), "ordinate plot pca --group habitat --species 0");
  assert.ok(!(await runPlotCommand(page)).labels.some((label) => label.startsWith("Taxon")));
  assert.ok(await page.isHidden("#animation"));
});

for (const hasClipboardApi of [true, false]) {
  test(`the command is copied from file:// ${hasClipboardApi ? "with" : "without"} the Clipboard API`, async (context) => {
    const page = await openReport(context, "k2");
    if (!hasClipboardApi) await page.evaluate(() => Reflect.deleteProperty(Navigator.prototype, "clipboard"));
    await page.click("#command-panel summary");
    await page.fill("#result-directory", `-copied ${hasClipboardApi}`);
    await page.click("#command-panel button");
    await page.waitForSelector("#command-panel button:text('Copied')");
    await page.press("#search", "ControlOrMeta+V");
    assert.equal(
      await page.inputValue("#search"),
      `ordinate plot './-copied ${hasClipboardApi}' --group habitat`,
    );
  });
}

test("names stay text in the page, the SVG, the CSV and the command", async (context) => {
  const page = await openReport(context, SPECIAL_DIRECTORY);
  assert.deepEqual(await readTexts(page, "#legend button span"), SPECIAL_LEVELS);
  const { labels } = await runPlotCommand(page);
  assert.ok(
    SPECIAL_LEVELS.every((level) => labels.includes(level)),
    labels.join("\n"),
  );
  await page.check("#labels");
  await page.selectOption("#species", "10");
  await page.click("#legend button >> nth=2");
  const figure = await parseFigure(page, String(await downloadFile(page, "#export-svg")));
  assert.deepEqual(figure.tags, ["clipPath", "g", "path", "rect", "text"]);
  for (const label of [SPECIAL_GROUP, SPECIAL_LEVELS[2], SPECIAL.ids[16]])
    assert.ok(figure.labels.includes(label), label);
  const lines = String(await downloadFile(page, "#export-csv")).split("\n");
  const expectedIds = ['"</script><b>S&16;"', `"'=1+17;"`, `"'@""a,b""18;"`];
  for (const [index, id] of expectedIds.entries()) {
    assert.ok(
      lines[index + 1].startsWith(`${id},`) && lines[index + 1].endsWith(",'=SUM(A1) & pond"),
      lines[index + 1],
    );
  }
  await page.fill("#search", "</script><b>");
  await page.click("#next-match");
  assert.equal(await readText(page, "#sample-details strong"), SPECIAL.ids[0]);
  assert.equal(await page.locator("b, i").count(), 0);
  await page.selectOption("#colour", { label: SPECIAL.columns[3] });
  await page.uncheck("#labels");
  await page.selectOption("#species", "0");
  // A static figure truncates a long legend title.
  assert.ok((await runPlotCommand(page)).labels.some((label) => label.startsWith("-<!--it's $(echo")));
});

test("without scripts, the page has the static figure", async (context) => {
  const page = await openReport(context, "k2", { javaScriptEnabled: false });
  assert.ok((await page.isVisible("noscript svg")) && (await page.isHidden("#explorer")));
});
