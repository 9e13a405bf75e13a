// The legend beside the plot: a toggle button for each group, or a colour bar.

import { createElement, getElement } from "./dom.js";
import { createColourBarMarks, measureTextExtent } from "./figure.js";
import { createLegendSymbol } from "./marks.js";
import { memoizeLast } from "./memoize.js";
import { formatCount, formatInteger } from "./numbers.js";
import { getColouring } from "./selectors.js";
import { toggleGroup } from "./state.js";
import { convertMark, createSvgRoot } from "./svg.js";

/** @import { Colouring, MeasureText, Renderer, Selection, Store } from "./types.js" */

const MAX_LEGEND_GROUPS = 500;

/**
 * @param {Store} store
 * @param {MeasureText} measureText
 * @returns {Renderer}
 */
export function bindLegend({ dataset, dispatch }, measureText) {
  const legend = getElement("legend", HTMLElement);
  const renderEntries = memoizeLast((/** @type {Colouring} */ { title, groups, colourBar }) => {
    const buttons = groups.slice(0, MAX_LEGEND_GROUPS).map((group, index) => {
      const symbol = createSvgRoot(
        [16, 16],
        [convertMark(createLegendSymbol(dataset.style.shapes, group, [8, 8]))],
      );
      const size = createElement("small", [formatInteger(group.samples.length)]);
      const onclick = () => dispatch(toggleGroup, index);
      return createElement("button", [symbol, createElement("span", [group.label]), size], { onclick });
    });
    legend.replaceChildren(...(title === null ? [] : [createElement("strong", [title])]), ...buttons);
    if (groups.length > buttons.length) {
      const text = `and ${formatCount(groups.length - buttons.length, "more group")}, which the search finds`;
      legend.append(createElement("small", [text]));
    }
    if (colourBar) {
      const marks = createColourBarMarks(dataset, colourBar, [0, 10]);
      const [width, height] = measureTextExtent(marks, measureText);
      const bar = createSvgRoot([width + 4, Math.max(200, height)], marks.map(convertMark));
      legend.append(createElement("div", [bar], { className: "colour-bar" }));
    }
    return buttons;
  });
  const renderPressed = memoizeLast(
    (/** @type {HTMLElement[]} */ buttons, /** @type {Selection} */ selection) => {
      const pressed = new Set(selection.kind === "groups" ? selection.groups : []);
      buttons.forEach((button, index) => (button.ariaPressed = String(pressed.has(index))));
    },
  );
  return (state) => renderPressed(renderEntries(getColouring(dataset, state)), state.selection);
}
