// The frame, ticks and titles of the plot.

import { createPathMark, createTextMark, FONTS, formatRectangle, TEXT_COLOUR } from "./marks.js";
import { formatDirection } from "./projection.js";
import { computeLinearTicks } from "./ticks.js";
import { convertFromPixel, convertToPixel, getBoxSize } from "./viewport.js";

/** @import { Dataset, Mark, Viewport } from "./types.js" */

const MIN_TICK_SPACING = 55;
/** The length of a label that fits between the vertical axis and its title at the normal size. */
const MAX_TICK_LABEL_LENGTH = 5;
const MIN_TICK_FONT_SIZE = 7;

/**
 * Returns a font in which the longest of `ticks` fits, because a deep zoom adds digits.
 * @param {{ label: string }[]} ticks
 */
function chooseTickFont(ticks) {
  const length = Math.max(MAX_TICK_LABEL_LENGTH, ...ticks.map(({ label }) => label.replace(".", "").length));
  const size = Math.max(MIN_TICK_FONT_SIZE, Math.round((12 * MAX_TICK_LABEL_LENGTH) / length));
  return FONTS.normal.replace(/^\d+/, String(size));
}

/**
 * @param {Dataset} dataset
 * @param {number[][]} basis
 * @param {Viewport} viewport
 * @returns {Mark[]}
 */
export function createAxisMarks(dataset, basis, viewport) {
  const { left, top, right, bottom } = viewport.frame;
  const isRanked = dataset.scores.length === 1;
  const min = convertFromPixel(viewport, [left + 6, bottom - 6]);
  const max = convertFromPixel(viewport, [right - 12, top + 6]);
  const [horizontalTicks, verticalTicks] = getBoxSize(viewport.frame).map((length, side) => {
    const minStep = isRanked && side === 1 ? 1 : 0;
    return computeLinearTicks([min[side], max[side]], length / MIN_TICK_SPACING, minStep).map(
      ({ value, label }) => ({
        label,
        pixel: Math.round(convertToPixel(viewport, [value, value])[side]) + 0.5,
      }),
    );
  });
  const path = [
    formatRectangle({ left: left - 0.5, top: top - 0.5, right: right + 0.5, bottom: bottom + 0.5 }),
    ...horizontalTicks.map(({ pixel }) => `M${pixel} ${bottom}v5`),
    ...verticalTicks.map(({ pixel }) => `M${left} ${pixel}h-5`),
  ];
  const font = chooseTickFont([...horizontalTicks, ...verticalTicks]);
  const verticalTitle = isRanked ? "Rank of the sample" : formatDirection(dataset, basis[1]);
  const titleOptions = /** @type {const} */ ({ anchor: "middle", font: FONTS.title });
  return [
    createPathMark(path.join(""), { stroke: TEXT_COLOUR }),
    ...horizontalTicks.map(({ pixel, label }) =>
      createTextMark(label, [pixel, bottom + 15], { anchor: "middle", font }),
    ),
    ...verticalTicks.map(({ pixel, label }) =>
      createTextMark(label, [left - 8, pixel], { anchor: "end", font }),
    ),
    createTextMark(formatDirection(dataset, basis[0]), [(left + right) / 2, bottom + 34], titleOptions),
    createTextMark(verticalTitle, [9, (top + bottom) / 2], { ...titleOptions, isVertical: true }),
  ];
}
