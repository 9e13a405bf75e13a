// Constructors of the marks of a scene.

/** @import { Box, Paint, PathMark, Point, PointSymbol, TextMark } from "./types.js" */

export const TEXT_COLOUR = "#1a1a1a";
const FONT_FAMILY = "Helvetica, Arial, sans-serif";
export const FONTS = {
  normal: `12px ${FONT_FAMILY}`,
  bold: `bold 12px ${FONT_FAMILY}`,
  italic: `italic 12px ${FONT_FAMILY}`,
  title: `13px ${FONT_FAMILY}`,
};

/**
 * @param {Point} point
 */
export function formatPoint([x, y]) {
  return `${Math.round(100 * x) / 100} ${Math.round(100 * y) / 100}`;
}

/**
 * Returns SVG path data.
 * @param {Point[]} vertices
 */
export function formatPolyline(vertices) {
  return vertices.map((vertex, index) => `${index === 0 ? "M" : "L"}${formatPoint(vertex)}`).join("");
}

/** @param {Box} box */
export function formatRectangle({ left, top, right, bottom }) {
  return `M${formatPoint([left, top])}H${right}V${bottom}H${left}Z`;
}

/**
 * Returns the path data of a symbol, relative to a current point at its centre.
 * @param {Point[]} vertices At radius 1; empty for a circle.
 * @param {number} radius
 */
export function formatRelativeSymbol(vertices, radius) {
  if (vertices.length === 0) {
    const arc = `a${formatPoint([radius, radius])} 0 0 1 `;
    return `m${formatPoint([-radius, 0])}${arc}${formatPoint([2 * radius, 0])}${arc}${formatPoint([-2 * radius, 0])}z`;
  }
  const segments = vertices.map(([x, y], index) => {
    const [previousX, previousY] = vertices[index - 1] ?? [0, 0];
    return `${index === 0 ? "m" : "l"}${formatPoint([radius * (x - previousX), radius * (y - previousY)])}`;
  });
  return `${segments.join("")}z`;
}

/**
 * @param {string} path
 * @param {Paint} paint
 * @returns {PathMark}
 */
export function createPathMark(path, paint) {
  return { kind: "path", path, ...paint };
}

/**
 * @param {Point[][]} shapes
 * @param {PointSymbol} symbol
 * @param {Point} centre
 */
export function createLegendSymbol(shapes, { colour, shape }, centre) {
  return createPathMark(`M${formatPoint(centre)}${formatRelativeSymbol(shapes[shape], 5)}`, { fill: colour });
}

/**
 * @param {string} text
 * @param {Point} position The anchor, halfway up the text.
 * @param {Partial<TextMark>} options
 * @returns {TextMark}
 */
export function createTextMark(text, position, options = {}) {
  return { kind: "text", text, position, font: FONTS.normal, fill: TEXT_COLOUR, anchor: "start", ...options };
}
