// Opens a report from `file://`, and reads what it shows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium } from "./program.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */
/** @import { TestContext } from "node:test" */
/** @typedef {{ x: number, y: number }} Pixel */

export const FIXTURES = process.env.ORDINATE_FIXTURES ?? assert.fail("run the tests with `npm test`");
export const PHONE = {
  viewport: { width: 390, height: 844 },
  hasTouch: true,
  isMobile: true,
  deviceScaleFactor: 2,
};

const browser = await launchChromium();
after(() => browser.close());

/**
 * Opens a page that is closed after the test, which fails on any console error or network request.
 * @param {TestContext} context
 * @param {string} name A result directory or an HTML file among the fixtures.
 * @param {BrowserContextOptions} options
 */
export async function openReport(context, name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1300, height: 1000 }, ...options });
  /** @type {string[]} */
  const errors = [];
  page.on(
    "console",
    (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()),
  );
  page.on("pageerror", (error) => errors.push(error.message));
  page.on(
    "request",
    (request) => request.isNavigationRequest() || errors.push(`request for ${request.url()}`),
  );
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(pathToFileURL(join(FIXTURES, name, name.endsWith(".html") ? "" : "report.html")).href);
  if (options.javaScriptEnabled !== false) await waitForRender(page);
  return page;
}

/**
 * Waits for two frames, because a change of layout resizes the plot in the frame after it.
 * @param {Page} page
 */
export function waitForRender(page) {
  return page.evaluate(async () => {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  });
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export async function readTexts(page, selector) {
  await waitForRender(page);
  return page.locator(selector).allTextContents();
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export async function readText(page, selector) {
  return (await readTexts(page, selector)).join("\n");
}

/** @param {Page} page */
export async function captureCanvas(page) {
  await waitForRender(page);
  return page.locator("#map").evaluate((/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());
}

/**
 * Returns the colour of the canvas at each of `pixels`, as `#rrggbb`.
 * @param {Page} page
 * @param {Pixel[]} pixels
 */
export async function readCanvasColours(page, pixels) {
  await waitForRender(page);
  return page.locator("#map").evaluate((/** @type {HTMLCanvasElement} */ canvas, pixels) => {
    return pixels.map(({ x, y }) => {
      const image = canvas.getContext("2d")?.getImageData(x * devicePixelRatio, y * devicePixelRatio, 1, 1);
      return `#${new Uint8Array(image?.data.slice(0, 3) ?? []).toHex()}`;
    });
  }, pixels);
}

/**
 * Returns the bytes of the file that a click on `selector` saves.
 * @param {Page} page
 * @param {string} selector
 */
export async function downloadFile(page, selector) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
  return readFileSync(await download.path());
}

/**
 * Parses an exported figure as XML.
 * @param {Page} page
 * @param {string} svg
 */
export function parseFigure(page, svg) {
  return page.evaluate((svg) => {
    const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    const error = root.querySelector("parsererror");
    if (error) throw new Error(error.textContent);
    const samples = [...root.querySelectorAll(".samples path")].flatMap((path) =>
      [...(path.getAttribute("d") ?? "").matchAll(/M(\S+) ([\d.]+)([^M]*)/g)].map(([, x, y, shape]) => ({
        x: Number(x),
        y: Number(y),
        shape,
        colour: path.getAttribute("fill"),
      })),
    );
    const texts = [...root.querySelectorAll("text")].map((element) => {
      const [x, y] = (element.getAttribute("transform")?.match(/[\d.]+/g) ?? []).map(Number);
      return { x, y, text: element.textContent, anchor: element.getAttribute("text-anchor") };
    });
    return {
      size: ["width", "height"].map((name) => Number(root.getAttribute(name))),
      tags: [...new Set(Array.from(root.querySelectorAll("*"), (element) => element.tagName))].sort(),
      layerPaths: Array.from(root.querySelectorAll(".layers path"), (path) => path.getAttribute("d") ?? ""),
      labels: texts.map(({ text }) => text),
      samples,
      texts,
    };
  }, svg);
}

/**
 * Returns the present view as it would be printed, after checking that the canvas has its samples.
 * `convertToPixel` is derived from the ticks of the axes.
 * @param {Page} page
 */
export async function readView(page) {
  await waitForRender(page);
  const svg = await page.locator("#printed-figure").evaluate((figure) => {
    dispatchEvent(new Event("beforeprint"));
    return new XMLSerializer().serializeToString(figure.children[0]);
  });
  const figure = await parseFigure(page, svg);
  const colours = await readCanvasColours(page, figure.samples);
  const hasLayers = figure.layerPaths.length > 0 || figure.labels.some((label) => /^P\d/.test(label));
  assert.ok(hasLayers || !colours.includes("#ffffff"), "the canvas lacks a sample of the figure");
  const [horizontal, vertical] = /** @type {const} */ (["x", "y"]).map((side) => {
    const ticks = figure.texts
      .filter(({ anchor }) => anchor === (side === "x" ? "middle" : "end"))
      .map((tick) => ({ pixel: tick[side] - 0.5, value: Number(tick.text.replace("−", "-")) }))
      .filter(({ value }) => !Number.isNaN(value));
    const [first, last] = [ticks[0], ticks[ticks.length - 1]];
    const scale = (last.pixel - first.pixel) / (last.value - first.value);
    return { scale, origin: first.pixel - scale * first.value };
  });
  return {
    ...figure,
    scales: [horizontal.scale, -vertical.scale],
    origin: { x: horizontal.origin, y: vertical.origin },
    /** @param {number[]} point */
    convertToPixel: ([x, y]) => ({
      x: horizontal.origin + horizontal.scale * x,
      y: vertical.origin + vertical.scale * y,
    }),
  };
}

/**
 * Returns the site scores that the program wrote. The ids must have no comma.
 * @param {string} name
 */
export function readScores(name) {
  const [header, ...lines] = readFileSync(join(FIXTURES, name, "sites.csv"), "utf8")
    .trim()
    .split("\n");
  const axisCount = header.split(",").filter((heading) => /\d$/.test(heading)).length;
  return lines.map((line) =>
    line
      .split(",")
      .slice(1, 1 + axisCount)
      .map(Number),
  );
}

/**
 * Scrolls the canvas into view, and converts its pixels to those of the viewport.
 * @param {Page} page
 * @param {Pixel[]} pixels
 */
export async function convertToViewport(page, pixels) {
  await waitForRender(page);
  const { left, top } = await page.locator("#map").evaluate((canvas) => {
    canvas.scrollIntoView({ block: "center" });
    const { left, top } = canvas.getBoundingClientRect();
    return { left, top };
  });
  return pixels.map(({ x, y }) => ({ x: left + x, y: top + y }));
}

/**
 * @param {Page} page
 * @param {Pixel[]} path In pixels of the canvas.
 */
export async function dragMouse(page, path) {
  const [start, ...rest] = await convertToViewport(page, path);
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  for (const { x, y } of rest) await page.mouse.move(x, y, { steps: 2 });
  await page.mouse.up();
}

/**
 * Sends touch input through the browser's gesture recognition, which may scroll the page.
 * @param {Page} page
 * @param {Pixel[][]} paths For each finger, in pixels of the canvas.
 */
export async function dragFingers(page, paths) {
  const session = await page.context().newCDPSession(page);
  const converted = await Promise.all(paths.map((path) => convertToViewport(page, path)));
  const scrollBefore = await page.evaluate(() => scrollY);
  for (const step of paths[0].keys()) {
    const touchPoints = converted.map((path, id) => ({ ...path[step], id }));
    await session.send("Input.dispatchTouchEvent", {
      type: step === 0 ? "touchStart" : "touchMove",
      touchPoints,
    });
    await waitForRender(page);
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  assert.deepEqual(await page.evaluate(() => [scrollY, visualViewport?.scale]), [scrollBefore, 1]);
}

/** @type {(left: number, top: number, right: number, bottom: number) => Pixel[]} */
export const createRectangle = (left, top, right, bottom) => [
  { x: left, y: top },
  { x: right, y: top },
  { x: right, y: bottom },
  { x: left, y: bottom },
];

/**
 * @param {number} actual
 * @param {number} expected
 * @param {number} tolerance
 */
export function assertClose(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `expected ${expected} ± ${tolerance}, found ${actual}`);
}
