// Converts marks and scenes to SVG elements. Text is only ever added as text nodes.

import { BASELINE_OFFSET } from "./canvas.js";
import { createPathMark, formatPoint, formatRectangle, formatRelativeSymbol, TEXT_COLOUR } from "./marks.js";
import { containsPixel, getSamplePixel } from "./viewport.js";

/** @import { Mark, Point, Scene } from "./types.js" */

/** Control characters, lone surrogates and noncharacters, most of which XML forbids. */
const INVALID_XML_CHARACTERS = /[\p{Control}\p{Surrogate}\p{Noncharacter_Code_Point}]/gu;

/**
 * @param {string} tag
 * @param {Record<string, string | number | undefined>} attributes
 * @param {(Node | string)[]} children
 */
function createSvgElement(tag, attributes, children = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) element.append(child);
  return element;
}

/**
 * @param {Mark} mark
 */
export function convertMark(mark) {
  if (mark.kind === "path") {
    const { path, fill = "none", stroke, lineWidth, opacity } = mark;
    return createSvgElement("path", { d: path, fill, stroke, "stroke-width": lineWidth, opacity });
  }
  const [, fontStyle, size, family] = /^(\D*)(\d+)px (.*)$/.exec(mark.font) ?? [];
  const attributes = {
    transform: `translate(${formatPoint(mark.position)})${mark.isVertical ? " rotate(-90)" : ""}`,
    y: BASELINE_OFFSET,
    fill: mark.fill,
    // Separate attributes, because some editors ignore the `font` shorthand.
    "font-family": family,
    "font-size": size,
    "font-weight": fontStyle.includes("bold") ? "bold" : undefined,
    "font-style": fontStyle.includes("italic") ? "italic" : undefined,
    "text-anchor": mark.anchor,
    ...(mark.hasHalo && { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" }),
  };
  return createSvgElement("text", attributes, [mark.text.replace(INVALID_XML_CHARACTERS, " ")]);
}

/**
 * @param {Point} size
 * @param {SVGElement[]} children
 */
export function createSvgRoot([width, height], children) {
  const attributes = { width, height, viewBox: `0 0 ${width} ${height}`, "stroke-linejoin": "round" };
  return createSvgElement("svg", attributes, children);
}

/**
 * Returns one path for each batch. Each of its subpaths starts at the centre of a sample.
 * @param {Scene} scene
 */
function createSampleMarks({ batches, pointStyles, shapes, viewport, projection }) {
  return batches.flatMap(({ colour, shape, role, samples }) => {
    const { radius, opacity, hasOutline } = pointStyles[role];
    const symbol = formatRelativeSymbol(shapes[shape], hasOutline ? radius + 0.5 : radius);
    const subpaths = samples
      .map((sample) => getSamplePixel(viewport, projection, sample))
      .filter((pixel) => containsPixel(viewport.frame, pixel))
      .map((pixel) => `M${formatPoint(pixel)}${symbol}`);
    const stroke = hasOutline ? TEXT_COLOUR : undefined;
    return subpaths.length > 0 ? createPathMark(subpaths.join(""), { fill: colour, opacity, stroke }) : [];
  });
}

/** @param {Scene} scene */
export function convertScene(scene) {
  const [width, height] = scene.size;
  const frame = createSvgElement("path", { d: formatRectangle(scene.viewport.frame) });
  return createSvgRoot(scene.size, [
    createSvgElement("clipPath", { id: "view-frame" }, [frame]),
    createSvgElement("rect", { width, height, fill: "#fff" }),
    createSvgElement("g", { class: "samples" }, createSampleMarks(scene).map(convertMark)),
    createSvgElement(
      "g",
      { class: "layers", "clip-path": "url(#view-frame)" },
      scene.clippedMarks.map(convertMark),
    ),
    createSvgElement("g", { class: "guides" }, scene.marks.map(convertMark)),
  ]);
}
