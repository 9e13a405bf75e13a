// Draws a scene on a canvas.

import { formatRectangle } from "./marks.js";
import { memoizeLast } from "./memoize.js";
import { rasterizeSamples } from "./rasterizer.js";

/** @import { Mark, MeasureText, Scene } from "./types.js" */

/** The distance from the middle of a line of text to its baseline. */
export const BASELINE_OFFSET = 4;

/** @param {HTMLCanvasElement} canvas */
function getContext(canvas) {
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  if (!context) throw new Error("the browser has no 2D canvas");
  return context;
}

/** @returns {MeasureText} */
export function createTextMeasurer() {
  const context = getContext(document.createElement("canvas"));
  /** @type {Map<string, number>} */
  const widths = new Map();
  return (text, font) => {
    const key = `${font}\n${text}`;
    let width = widths.get(key);
    if (width === undefined) {
      context.font = font;
      width = context.measureText(text).width;
      widths.set(key, width);
    }
    return width;
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark} mark
 */
function drawMark(context, mark) {
  context.save();
  if (mark.fill) context.fillStyle = mark.fill;
  if (mark.kind === "path") {
    const path = new Path2D(mark.path);
    context.globalAlpha = mark.opacity ?? 1;
    if (mark.fill) context.fill(path);
    if (mark.stroke) {
      context.strokeStyle = mark.stroke;
      context.lineWidth = mark.lineWidth ?? 1;
      context.stroke(path);
    }
  } else {
    context.font = mark.font;
    context.textAlign = mark.anchor === "middle" ? "center" : mark.anchor;
    context.translate(...mark.position);
    if (mark.isVertical) context.rotate(-Math.PI / 2);
    if (mark.hasHalo) {
      context.strokeStyle = "#fff";
      context.lineWidth = 3;
      context.strokeText(mark.text, 0, BASELINE_OFFSET);
    }
    context.fillText(mark.text, 0, BASELINE_OFFSET);
  }
  context.restore();
}

const allocateImage = memoizeLast(
  (/** @type {number} */ width, /** @type {number} */ height) => new ImageData(width, height),
);

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {number} pixelRatio
 */
export function drawScene(canvas, scene, pixelRatio) {
  const [width, height] = scene.size.map((length) => Math.max(1, Math.round(length * pixelRatio)));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = getContext(canvas);
  const image = allocateImage(width, height);
  rasterizeSamples(image, scene, pixelRatio);
  context.putImageData(image, 0, 0);
  context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
  context.lineJoin = "round";
  context.save();
  context.clip(new Path2D(formatRectangle(scene.viewport.frame)));
  for (const mark of scene.clippedMarks) drawMark(context, mark);
  context.restore();
  for (const mark of scene.marks) drawMark(context, mark);
}
