// The controls of the colours, layers, axes, tool and animation.

import { describeAnimationFrame } from "./animation.js";
import { listColourScales } from "./colouring.js";
import { addClickListener, createElement, getElement, updateText, updateValue } from "./dom.js";
import { memoizeLast } from "./memoize.js";
import { formatInteger } from "./numbers.js";
import { canDrawOutlines } from "./selectors.js";
import {
  resetView,
  seekAnimation,
  setAxis,
  setColouring,
  setLayer,
  setSpeciesLimit,
  setTool,
  toggleAnimation,
  zoomView,
} from "./state.js";

/** @import { ColourScale, ColourSource, Renderer, Store } from "./types.js" */

export const ZOOM_STEP = 1.6;
const SPECIES_LIMITS = [10, 20, 50, 100];
const SCALE_LABELS = { linear: "Continuous", logarithmic: "Logarithmic", groups: "Groups" };

/**
 * @param {Store} store
 * @returns {Renderer}
 */
function bindColourControls({ dataset, dispatch, getState }) {
  const sourceSelect = getElement("colour", HTMLSelectElement);
  const scaleSelect = getElement("colour-scale", HTMLSelectElement);
  const { columns, table, goodness } = dataset;
  const collator = new Intl.Collator("en", { numeric: true });
  const taxonOptions = (table?.completeTaxa ?? [])
    .map((index) => ({ index, label: table?.labels[index] ?? "" }))
    .sort((first, second) => collator.compare(first.label, second.label))
    .map(({ index, label }) => new Option(label, `taxon:${index}`));
  const optionGroups = Object.entries({
    Variables: columns.map(({ name }, index) => new Option(name, `column:${index}`)),
    Fit: goodness ? [new Option("Misfit (goodness)", "goodness:0")] : [],
    [table?.isAbundance ? "Taxa" : "Measurements"]: taxonOptions,
  });
  sourceSelect.add(new Option("(nothing)", "none:0"));
  for (const [label, options] of optionGroups) {
    if (options.length > 0) sourceSelect.add(createElement("optgroup", options, { label }));
  }
  sourceSelect.addEventListener("change", () => {
    const [kind, index] = sourceSelect.value.split(":");
    dispatch(setColouring, { kind: /** @type {ColourSource["kind"]} */ (kind), index: Number(index) });
  });
  scaleSelect.addEventListener("change", () => {
    dispatch(setColouring, getState().colourSource, /** @type {ColourScale} */ (scaleSelect.value));
  });
  const renderScaleOptions = memoizeLast((/** @type {ColourSource} */ source) => {
    const scales = listColourScales(dataset, source);
    scaleSelect.replaceChildren(...scales.map((scale) => new Option(SCALE_LABELS[scale], scale)));
    scaleSelect.hidden = scales.length < 2;
  });
  return ({ colourSource, colourScale }) => {
    renderScaleOptions(colourSource);
    updateValue(sourceSelect, `${colourSource.kind}:${colourSource.index}`);
    updateValue(scaleSelect, colourScale);
  };
}

/**
 * @param {Store} store
 * @returns {Renderer}
 */
function bindLayerControls({ dataset, dispatch }) {
  const checkboxes = /** @type {const} */ (["hulls", "ellipses", "labels"]).map((layer) => {
    const checkbox = getElement(layer, HTMLInputElement);
    checkbox.addEventListener("change", () => dispatch(setLayer, layer, checkbox.checked));
    return { layer, checkbox };
  });
  const speciesSelect = getElement("species", HTMLSelectElement);
  const embeddedCount = dataset.species.length;
  speciesSelect.add(new Option("None", "0"));
  for (const limit of [...SPECIES_LIMITS.filter((limit) => limit < embeddedCount), embeddedCount]) {
    const label = `${limit === dataset.speciesCount ? "All" : "Top"} ${formatInteger(limit)}`;
    if (limit > 0) speciesSelect.add(new Option(label, String(limit)));
  }
  speciesSelect.disabled = embeddedCount === 0;
  speciesSelect.addEventListener("change", () => dispatch(setSpeciesLimit, Number(speciesSelect.value)));
  return (state) => {
    for (const { layer, checkbox } of checkboxes) {
      checkbox.disabled = layer !== "labels" && !canDrawOutlines(dataset, state);
      checkbox.checked = state.layers[layer] && !checkbox.disabled;
    }
    updateValue(speciesSelect, String(state.speciesLimit));
  };
}

/**
 * @param {Store} store
 * @returns {Renderer}
 */
function bindViewControls({ dataset, dispatch }) {
  const axisSelects = ["horizontal-axis", "vertical-axis"].map((id, side) => {
    const select = getElement(id, HTMLSelectElement);
    dataset.axisTitles.forEach((title, axis) => select.add(new Option(title, String(axis))));
    select.add(createElement("option", ["(rotated)"], { value: "rotated", hidden: true, disabled: true }));
    select.addEventListener("change", () => dispatch(setAxis, side, Number(select.value)));
    return select;
  });
  const toolButtons = /** @type {const} */ (["pan", "rotate", "lasso"]).map((tool) => {
    addClickListener(`tool-${tool}`, () => dispatch(setTool, tool));
    return { tool, button: getElement(`tool-${tool}`, HTMLButtonElement) };
  });
  for (const id of ["axis-controls", "tool-rotate"])
    getElement(id, HTMLElement).hidden = dataset.scores.length < 3;
  addClickListener("zoom-in", () => dispatch(zoomView, ZOOM_STEP));
  addClickListener("zoom-out", () => dispatch(zoomView, 1 / ZOOM_STEP));
  addClickListener("reset", () => dispatch(resetView));
  return (state) => {
    axisSelects.forEach((select, side) =>
      updateValue(select, state.rotation ? "rotated" : String(state.axes[side])),
    );
    for (const { tool, button } of toolButtons) button.ariaPressed = String(tool === state.tool);
  };
}

/**
 * @param {Store} store
 * @returns {Renderer}
 */
function bindAnimationControls({ dataset, dispatch }) {
  const slider = getElement("iteration", HTMLInputElement);
  const [button, status] = [
    getElement("play", HTMLButtonElement),
    getElement("iteration-status", HTMLElement),
  ];
  getElement("animation", HTMLElement).hidden = dataset.frames.length === 0;
  slider.max = String(dataset.frames.length);
  slider.addEventListener("input", () => dispatch(seekAnimation, slider.valueAsNumber));
  button.addEventListener("click", () => dispatch(toggleAnimation));
  return ({ animationPosition, isPlaying }) => {
    updateValue(slider, String(Math.floor(animationPosition ?? dataset.frames.length)));
    updateText(button, isPlaying ? "Pause" : "Play iterations");
    updateText(status, describeAnimationFrame(dataset, animationPosition));
    slider.ariaValueText = status.textContent;
  };
}

/**
 * @param {Store} store
 * @returns {Renderer[]}
 */
export function bindControls(store) {
  return [bindColourControls, bindLayerControls, bindViewControls, bindAnimationControls].map((bind) =>
    bind(store),
  );
}
