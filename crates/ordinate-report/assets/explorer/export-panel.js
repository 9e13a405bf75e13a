// The present view as SVG, PNG, a printed figure and a command.

import { drawScene } from "./canvas.js";
import { formatPlotCommand, listUnsupportedSettings } from "./command.js";
import { addClickListener, createElement, downloadBlob, getElement, updateText, updateValue } from "./dom.js";
import { buildFigure } from "./figure.js";
import { setResultDirectory } from "./state.js";
import { convertScene } from "./svg.js";

/** @import { MeasureText, Renderer, Store } from "./types.js" */

/** 288 pixels per inch. */
const PNG_PIXEL_RATIO = 3;
/** The largest canvas that every browser allocates. */
const MAX_PNG_PIXELS = 4096 ** 2;

/**
 * @param {Store} store
 * @param {MeasureText} measureText
 */
export function bindFigureExport({ dataset, getState }, measureText) {
  const buildPresentFigure = () => buildFigure(dataset, getState(), measureText);
  addClickListener("export-svg", () => {
    const svg = new XMLSerializer().serializeToString(convertScene(buildPresentFigure()));
    downloadBlob(new Blob([svg], { type: "image/svg+xml" }), "ordination_view.svg");
  });
  addClickListener("export-png", () => {
    const [canvas, figure] = [createElement("canvas"), buildPresentFigure()];
    const maxPixelRatio = Math.sqrt(MAX_PNG_PIXELS / (figure.size[0] * figure.size[1]));
    drawScene(canvas, figure, Math.min(PNG_PIXEL_RATIO, maxPixelRatio));
    canvas.toBlob((blob) => blob && downloadBlob(blob, "ordination_view.png"));
  });
  // A vector figure keeps its aspect ratio on paper, and prints without background graphics.
  const printedFigure = getElement("printed-figure", HTMLElement);
  const renderPrintedFigure = () => printedFigure.replaceChildren(convertScene(buildPresentFigure()));
  addEventListener("beforeprint", renderPrintedFigure);
  matchMedia("print").addEventListener("change", ({ matches }) => matches && renderPrintedFigure());
}

/**
 * @param {Store} store
 * @returns {Renderer}
 */
export function bindCommandPanel({ dataset, dispatch }) {
  const input = getElement("result-directory", HTMLInputElement);
  const [command, note] = ["plot-command", "command-note"].map((id) => getElement(id, HTMLElement));
  getElement("command-panel", HTMLElement).hidden = dataset.flags === null;
  input.addEventListener("input", () => dispatch(setResultDirectory, input.value));
  return (state) => {
    if (!dataset.flags) return;
    const unsupported = listUnsupportedSettings(dataset, state);
    updateValue(input, state.resultDirectory);
    updateText(command, formatPlotCommand(dataset, state, dataset.flags));
    updateText(note, unsupported.length > 0 ? `The command omits ${unsupported.join("; ")}.` : "");
  };
}
