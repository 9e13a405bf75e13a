// Draws the samples directly into pixels. For 50,000 of them, canvas paths take too long a frame.

import { formatRelativeSymbol, TEXT_COLOUR } from "./marks.js";

/** @import { Point, Scene } from "./types.js" */

/**
 * @typedef {object} Sprite The pixels that a symbol covers.
 * @property {Int32Array} offsets From the centre, in an image of a given width.
 * @property {Int32Array} alphas From 0 to 256.
 * @property {number} halfSize
 */

const MAX_CACHED_SPRITES = 256;
/** @type {Map<string, Sprite>} */
const spriteCache = new Map();

/**
 * @param {string} symbolPath Relative path data, in device pixels.
 * @param {number} radius
 * @param {number} opacity
 * @param {number} imageWidth
 * @returns {Sprite}
 */
function createSprite(symbolPath, radius, opacity, imageWidth) {
  const halfSize = Math.ceil(1.4 * radius);
  const size = 2 * halfSize + 1;
  const context = new OffscreenCanvas(size, size).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("the browser has no 2D canvas");
  context.fill(new Path2D(`M${size / 2} ${size / 2}${symbolPath}`));
  const { data } = context.getImageData(0, 0, size, size);
  const covered = Int32Array.from({ length: size * size }, (_, index) => index).filter(
    (index) => data[4 * index + 3] >= 24,
  );
  return {
    offsets: covered.map(
      (index) => (Math.floor(index / size) - halfSize) * imageWidth + (index % size) - halfSize,
    ),
    alphas: covered.map((index) => Math.round((opacity * data[4 * index + 3] * 256) / 255)),
    halfSize,
  };
}

/**
 * @param {Point[][]} shapes
 * @param {number} shape
 * @param {number} exactRadius In device pixels.
 * @param {number} opacity
 * @param {number} imageWidth
 */
function getSprite(shapes, shape, exactRadius, opacity, imageWidth) {
  const radius = Math.round(8 * exactRadius) / 8;
  const key = `${shape} ${radius} ${opacity} ${imageWidth}`;
  let sprite = spriteCache.get(key);
  if (!sprite) {
    if (spriteCache.size === MAX_CACHED_SPRITES) spriteCache.clear();
    sprite = createSprite(formatRelativeSymbol(shapes[shape], radius), radius, opacity, imageWidth);
    spriteCache.set(key, sprite);
  }
  return sprite;
}

/**
 * Converts `#rrggbb` to the little-endian pixel `0xBBGGRR`.
 * @param {string} colour
 */
function parseColour(colour) {
  const rgb = Number.parseInt(colour.slice(1), 16);
  return ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
}

/**
 * Blends red and blue in one multiplication, and green in another.
 * @param {Int32Array} pixels
 * @param {number} centre
 * @param {Sprite} sprite
 * @param {number} colour
 */
function blendSprite(pixels, centre, { offsets, alphas }, colour) {
  const sourceRedBlue = colour & 0xff00ff;
  const sourceGreen = colour & 0xff00;
  for (let index = 0; index < offsets.length; index++) {
    const position = centre + offsets[index];
    const alpha = alphas[index];
    const pixel = pixels[position];
    const redBlue = Math.imul(pixel & 0xff00ff, 256 - alpha) + Math.imul(sourceRedBlue, alpha);
    const green = Math.imul(pixel & 0xff00, 256 - alpha) + Math.imul(sourceGreen, alpha);
    pixels[position] = (0xff << 24) | ((redBlue >> 8) & 0xff00ff) | ((green >> 8) & 0xff00);
  }
}

/**
 * Fills `image` with white and draws the samples whose centres are in the frame.
 * @param {ImageData} image
 * @param {Scene} scene
 * @param {number} pixelRatio
 */
export function rasterizeSamples(image, { viewport, projection, batches, pointStyles, shapes }, pixelRatio) {
  const { width, height } = image;
  const pixels = new Int32Array(image.data.buffer).fill(-1);
  const { x, y } = projection;
  const { frame } = viewport;
  const [scaleX, scaleY, originX, originY] = [...viewport.scale, ...viewport.origin].map(
    (value) => value * pixelRatio,
  );
  const outlineColour = parseColour(TEXT_COLOUR);
  /** @type {Record<string, { fill: Sprite, outline: Sprite | null }[]>} */
  const spritesByRole = { normal: [], dimmed: [], selected: [] };
  for (const { colour, shape, role, samples } of batches) {
    const { radius, opacity, hasOutline } = pointStyles[role];
    const { fill, outline } = (spritesByRole[role][shape] ??= {
      fill: getSprite(shapes, shape, radius * pixelRatio, opacity, width),
      outline: hasOutline ? getSprite(shapes, shape, (radius + 1) * pixelRatio, 1, width) : null,
    });
    const { halfSize } = outline ?? fill;
    const left = Math.max(halfSize, frame.left * pixelRatio);
    const top = Math.max(halfSize, frame.top * pixelRatio);
    const right = Math.min(width - halfSize, frame.right * pixelRatio);
    const bottom = Math.min(height - halfSize, frame.bottom * pixelRatio);
    const fillColour = parseColour(colour);
    for (let index = 0; index < samples.length; index++) {
      const column = originX + scaleX * x[samples[index]];
      const row = originY + scaleY * y[samples[index]];
      if (!(column >= left && column < right && row >= top && row < bottom)) continue;
      const centre = (row | 0) * width + (column | 0);
      if (outline) blendSprite(pixels, centre, outline, outlineColour);
      blendSprite(pixels, centre, fill, fillColour);
    }
  }
}
