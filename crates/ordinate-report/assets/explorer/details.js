// The tooltip of the hovered sample, and the full details of the focused one.

import { createElement, getElement } from "./dom.js";
import { memoizeLast } from "./memoize.js";
import { clamp, formatCount, formatNumber, formatPercent } from "./numbers.js";
import { getProjection, getViewport } from "./selectors.js";
import { extractTaxonValues, findMainTaxa } from "./taxa.js";
import { getSamplePixel } from "./viewport.js";

/** @import { ColourSource, Dataset, Renderer, Store } from "./types.js" */

const MAX_TOOLTIP_ROWS = 12;
const TOOLTIP_GAP = 16;

const getTaxonValues = memoizeLast(extractTaxonValues);

/** @param {string[][]} rows */
function createDescriptionList(rows, className = "") {
  const entries = rows.map(([name, value]) =>
    createElement("div", [createElement("dt", [name]), createElement("dd", [value])]),
  );
  return createElement("dl", entries, { className });
}

/**
 * Lists a sample's variables, with the source of its colour first, and its main taxa.
 * @param {Dataset} dataset
 * @param {number} sample
 * @param {ColourSource} colourSource
 * @param {number} maxRowCount
 */
function createSampleDetails(dataset, sample, { kind, index }, maxRowCount) {
  const { columns, table, goodness } = dataset;
  const variables = columns.map(({ name, levels, codes }) => [name, levels[codes[sample]] ?? "missing"]);
  const fit = goodness ? [["Misfit", formatNumber(goodness[sample], 3)]] : [];
  const scores = dataset.axisNames.map((name, axis) => [name, formatNumber(dataset.scores[axis][sample])]);
  const first = kind === "column" ? variables.splice(index, 1) : kind === "goodness" ? fit.splice(0) : [];
  if (kind === "taxon" && table)
    first.push([table.labels[index], formatNumber(getTaxonValues(table, index)[sample])]);
  const rows = [...first, ...variables, ...scores, ...fit];
  const elements = [
    createElement("strong", [dataset.sampleIds[sample]]),
    createDescriptionList(rows.slice(0, maxRowCount), "variables"),
  ];
  if (rows.length > maxRowCount) {
    const text = `and ${formatCount(rows.length - maxRowCount, "more value")}; click the sample to list all`;
    elements.push(createElement("small", [text]));
  }
  const taxa = table ? findMainTaxa(table, sample) : [];
  if (taxa.length > 0) {
    const taxonRows = taxa.map(({ label, value, share }) => [
      label,
      `${formatNumber(value)} (${formatPercent(share)})`,
    ]);
    elements.push(createElement("h3", ["Main taxa"]), createDescriptionList(taxonRows, "main-taxa"));
  }
  return elements;
}

/**
 * @param {Store} store
 * @returns {Renderer}
 */
export function bindDetails({ dataset }) {
  const [tooltip, ring, panel] = ["tooltip", "hover-ring", "sample-details"].map((id) =>
    getElement(id, HTMLElement),
  );
  /** @type {(element: HTMLElement, maxRowCount: number) => (sample: number | null, source: ColourSource) => void} */
  const createDetailsRenderer = (element, maxRowCount) =>
    memoizeLast((sample, source) => {
      element.hidden = sample === null;
      element.replaceChildren(
        ...(sample === null ? [] : createSampleDetails(dataset, sample, source, maxRowCount)),
      );
    });
  const renderTooltip = createDetailsRenderer(tooltip, MAX_TOOLTIP_ROWS);
  const renderPanel = createDetailsRenderer(panel, Infinity);
  return (state) => {
    renderPanel(state.focusedSample, state.colourSource);
    renderTooltip(state.hoveredSample, state.colourSource);
    ring.hidden = state.hoveredSample === null;
    if (state.hoveredSample === null) return;
    const [x, y] = getSamplePixel(
      getViewport(dataset, state),
      getProjection(dataset, state),
      state.hoveredSample,
    );
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const [maxLeft, maxTop] = [state.size[0] - width, state.size[1] - height];
    // Beside the sample if there is space, and otherwise below it.
    const left = [x + TOOLTIP_GAP, x - TOOLTIP_GAP - width].find((left) => left >= 0 && left <= maxLeft);
    const top = left === undefined ? y + TOOLTIP_GAP : clamp(y - TOOLTIP_GAP, 0, Math.max(0, maxTop));
    ring.style.translate = `${x}px ${y}px`;
    tooltip.style.translate = `${Math.round(left ?? clamp(x - width / 2, 0, maxLeft))}px ${Math.round(top)}px`;
  };
}
