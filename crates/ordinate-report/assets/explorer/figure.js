// Adds the legend and the notes to a scene, for export and for printing.

import {
  createLegendSymbol,
  createPathMark,
  createTextMark,
  FONTS,
  formatRectangle,
  TEXT_COLOUR,
} from "./marks.js";
import { formatCount } from "./numbers.js";
import { buildScene } from "./scene.js";
import {
  canDrawOutlines,
  describeSelection,
  getColouring,
  getNotes,
  getSelectedSamples,
} from "./selectors.js";

/** @import { Colouring, Dataset, Mark, MeasureText, Point, Scene, State } from "./types.js" */

const LINE_HEIGHT = 17;
const COLOUR_BAR_SIZE = { width: 14, height: 180 };
const MAX_LEGEND_COLUMNS = 4;
const FIGURE_PADDING = 10;

/**
 * @param {Dataset} dataset
 * @param {NonNullable<Colouring["colourBar"]>} colourBar
 * @param {Point} corner The top left.
 * @returns {Mark[]}
 */
export function createColourBarMarks({ style }, { ticks, hasMissing }, [left, top]) {
  const [right, bottom] = [left + COLOUR_BAR_SIZE.width, top + COLOUR_BAR_SIZE.height];
  // Bands overlap, so that antialiasing leaves no seam.
  const bands = style.ramp.map((fill, index) => {
    const bandBottom = Math.round(bottom - (index * COLOUR_BAR_SIZE.height) / style.ramp.length);
    const bandTop = Math.max(top, bandBottom - 6);
    return createPathMark(formatRectangle({ left, top: bandTop, right, bottom: bandBottom }), { fill });
  });
  const tickMarks = ticks.flatMap(({ value, label }) => {
    const y = Math.round(bottom - value * COLOUR_BAR_SIZE.height);
    return [
      createPathMark(`M${right} ${y}h4`, { stroke: TEXT_COLOUR }),
      createTextMark(label, [right + 7, y]),
    ];
  });
  const missing = [
    createLegendSymbol(style.shapes, { colour: style.missing, shape: 0 }, [left + 7, bottom + 22]),
    createTextMark("missing", [right + 7, bottom + 22]),
  ];
  return [...bands, ...tickMarks, ...(hasMissing ? missing : [])];
}

/**
 * Lists the groups that have a selected sample, or all of them, in columns of `height` pixels.
 * @param {Dataset} dataset
 * @param {State} state
 * @param {Point} corner The top left.
 * @param {number} height
 * @param {MeasureText} measureText
 */
function createGroupLegendMarks(dataset, state, [left, top], height, measureText) {
  const selected = getSelectedSamples(dataset, state);
  const groups = getColouring(dataset, state).groups.filter(
    ({ samples }) => !selected || samples.some((sample) => selected.isSelected[sample]),
  );
  const rowCount = Math.max(1, Math.floor(height / LINE_HEIGHT));
  const listedCount = Math.min(groups.length, rowCount * MAX_LEGEND_COLUMNS);
  /** @type {Mark[]} */
  const marks = [];
  for (let start = 0, x = left; start < listedCount; start += rowCount) {
    const column = groups.slice(start, start + rowCount);
    for (const [row, group] of column.entries()) {
      const y = top + row * LINE_HEIGHT;
      marks.push(
        createLegendSymbol(dataset.style.shapes, group, [x + 7, y]),
        createTextMark(group.label, [x + 19, y]),
      );
    }
    x += 31 + Math.max(...column.map(({ label }) => measureText(label, FONTS.normal)));
  }
  if (listedCount < groups.length) {
    const text = `and ${formatCount(groups.length - listedCount, "more group")}`;
    marks.push(createTextMark(text, [left, top + rowCount * LINE_HEIGHT]));
  }
  return marks;
}

/**
 * @param {string} text
 * @param {number} width
 * @param {MeasureText} measureText
 */
function wrapText(text, width, measureText) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ")) {
    const extended = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && measureText(extended, FONTS.normal) <= width) lines[lines.length - 1] = extended;
    else lines.push(word);
  }
  return lines;
}

/**
 * Returns the bottom right corner of the text among `marks`.
 * @param {Mark[]} marks
 * @param {MeasureText} measureText
 * @returns {Point}
 */
export function measureTextExtent(marks, measureText) {
  const texts = marks.filter((mark) => mark.kind === "text");
  return [
    Math.ceil(Math.max(0, ...texts.map(({ text, font, position }) => position[0] + measureText(text, font)))),
    Math.ceil(Math.max(0, ...texts.map(({ position }) => position[1] + LINE_HEIGHT / 2))),
  ];
}

/**
 * Returns the present view with its legend at the right and its notes below.
 * @param {Dataset} dataset
 * @param {State} state
 * @param {MeasureText} measureText
 * @returns {Scene}
 */
export function buildFigure(dataset, state, measureText) {
  const scene = buildScene(dataset, state, measureText);
  const { title, colourBar } = getColouring(dataset, state);
  const selected = getSelectedSamples(dataset, state);
  const { left, top, right, bottom } = scene.viewport.frame;
  const [width, height] = scene.size;
  /** @type {Point} */
  const corner = [width + 6, top + 30];
  const legend = colourBar
    ? createColourBarMarks(dataset, colourBar, corner)
    : createGroupLegendMarks(dataset, state, corner, bottom - corner[1], measureText);
  const notes = [
    getNotes(dataset, state),
    selected ? [describeSelection(dataset, selected), "Other samples are grey"] : [],
    state.camera.centre ? ["Zoomed or panned; samples may lie outside the frame"] : [],
    state.layers.ellipses && canDrawOutlines(dataset, state) ? ["Ellipses: one standard deviation"] : [],
    scene.omissions,
  ];
  const marks = [
    ...(title === null ? [] : [createTextMark(title, [corner[0], top + 7], { font: FONTS.bold })]),
    ...legend,
    ...notes
      .filter((parts) => parts.length > 0)
      .flatMap((parts) => wrapText(parts.join(" · "), right - left, measureText))
      .map((line, index) => createTextMark(line, [left, height + 10 + index * LINE_HEIGHT])),
  ];
  const extent = measureTextExtent(marks, measureText);
  return {
    ...scene,
    size: [Math.max(width, extent[0] + FIGURE_PADDING), Math.max(height, extent[1] + FIGURE_PADDING)],
    marks: [...scene.marks, ...marks],
  };
}
