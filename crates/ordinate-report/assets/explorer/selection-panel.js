// The selected samples, their export, and the taxa that distinguish them from the others.

import { formatSamplesCsv } from "./csv.js";
import { addClickListener, createElement, downloadBlob, getElement, updateText } from "./dom.js";
import { memoizeLast } from "./memoize.js";
import { formatInteger, formatNumber, formatPercent } from "./numbers.js";
import { describeSelection, getSelectedSamples } from "./selectors.js";
import { clearSelection, focusSample, setColouring } from "./state.js";
import { rankDistinguishingTaxa } from "./taxa.js";

/** @import { Renderer, Store, Table } from "./types.js" */
/** @import { SelectedSamples } from "./selectors.js" */

const MAX_LISTED_SAMPLES = 200;
const MAX_LISTED_TAXA = 10;

/**
 * @param {Store} store
 * @param {Table} table
 * @param {SelectedSamples} selected
 */
function createTaxonTable({ dispatch }, table, { isSelected }) {
  const contrasts = rankDistinguishingTaxa(table, isSelected).slice(0, MAX_LISTED_TAXA);
  const headings = table.isAbundance
    ? ["Taxon", "r", "Mean share", "Present in"]
    : ["Measurement", "r", "Mean"];
  const rows = contrasts.map(({ taxon, correlation, means, frequencies }) => {
    const onclick = () => dispatch(setColouring, { kind: "taxon", index: taxon });
    const button = createElement("button", [table.labels[taxon]], { onclick, title: "Colour by this" });
    const pairs = table.isAbundance
      ? [means, frequencies].map((pair) => pair.map(formatPercent))
      : [means.map((mean) => formatNumber(mean))];
    const texts = [correlation.toFixed(2).replace("-", "−"), ...pairs.map((pair) => pair.join(" / "))];
    return createElement(
      "tr",
      [button, ...texts].map((content) => createElement("td", [content])),
    );
  });
  const header = createElement(
    "tr",
    headings.map((heading) => createElement("th", [heading])),
  );
  return rows.length > 0 ? [createElement("thead", [header]), createElement("tbody", rows)] : [];
}

/**
 * @param {Store} store
 * @returns {Renderer}
 */
export function bindSelectionPanel(store) {
  const { dataset, dispatch, getState } = store;
  const [panel, status, list, contrast, taxonTable] = [
    "selection",
    "selection-status",
    "selected-samples",
    "contrast",
    "distinguishing-taxa",
  ].map((id) => getElement(id, HTMLElement));
  addClickListener("clear-selection", () => dispatch(clearSelection));
  addClickListener("export-csv", () => {
    const csv = formatSamplesCsv(dataset, getSelectedSamples(dataset, getState())?.samples ?? []);
    downloadBlob(new Blob([csv], { type: "text/csv" }), "selected_samples.csv");
  });
  const renderSelection = memoizeLast((/** @type {SelectedSamples | null} */ selected) => {
    panel.hidden = selected === null;
    if (!selected) return;
    updateText(status, describeSelection(dataset, selected));
    const buttons = selected.samples.slice(0, MAX_LISTED_SAMPLES).map((sample) => {
      const onclick = () => dispatch(focusSample, sample);
      return createElement("button", [dataset.sampleIds[sample]], { onclick });
    });
    list.replaceChildren(...buttons);
    const laterCount = selected.samples.length - buttons.length;
    if (laterCount > 0)
      list.append(createElement("small", [`and ${formatInteger(laterCount)} more; the CSV has all`]));
    taxonTable.replaceChildren(...(dataset.table ? createTaxonTable(store, dataset.table, selected) : []));
    contrast.hidden = taxonTable.childElementCount === 0;
  });
  return (state) => renderSelection(getSelectedSamples(dataset, state));
}
