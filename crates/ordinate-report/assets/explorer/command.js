// Formats the `ordinate plot` command that draws the present view.

import { canDrawOutlines, getSelectedSamples, getShownSpecies } from "./selectors.js";

/** @import { Dataset, State } from "./types.js" */

/** `ordinate plot` labels a plain ordination of at most this many samples by default. */
const MAX_SAMPLES_LABELLED_BY_DEFAULT = 40;

/**
 * Quotes a word for a POSIX shell. Control characters become `printf` escapes, because a terminal
 * would interpret them when the command is pasted.
 * @param {string} word
 */
export function quoteShellWord(word) {
  if (/^[\p{Letter}\p{Number}_\-+.,:/@]+$/u.test(word)) return word;
  const escaped = word.replaceAll("'", "'\\''").replace(/(?!\n)\p{Control}/gu, (character) => {
    const escapes = Array.from(new TextEncoder().encode(character), (byte) => `\\${byte.toString(8)}`);
    return `'"$(printf '${escapes.join("")}')"'`;
  });
  return `'${escaped}'`;
}

/**
 * Returns the directory that holds the page if it is a local file, or else that directory's name.
 * @param {{ protocol: string, host: string, pathname: string }} url
 */
export function inferResultDirectory({ protocol, host, pathname }) {
  let path = pathname;
  try {
    path = decodeURIComponent(pathname);
  } catch {
    // A path that is not UTF-8 keeps its escapes, and the reader can edit it.
  }
  const segments = path.split("/").slice(0, -1);
  if (protocol !== "file:") return segments.at(-1) || "RESULT";
  // A Windows path has a slash before its drive letter.
  return `${host && `//${host}`}${segments.join("/")}`.replace(/^\/(?=[a-z]:)/i, "") || "/";
}

/**
 * @param {Dataset} dataset
 * @param {State} state
 */
function getColourName({ columns, table }, { colourSource: { kind, index } }) {
  return { none: undefined, goodness: "goodness", column: columns[index]?.name, taxon: table?.names[index] }[
    kind
  ];
}

/**
 * Whether `ordinate plot` would resolve the name of the colouring to other data of that name.
 * @param {Dataset} dataset
 * @param {State} state
 */
function isColourNameShadowed(dataset, state) {
  const [name, { kind }] = [getColourName(dataset, state), state.colourSource];
  if (kind === "none" || kind === "column") return false;
  const isVariable = dataset.columns.some((column) => column.name === name);
  return isVariable || (kind === "goodness" && Boolean(dataset.table?.names.includes("goodness")));
}

/**
 * Returns each parameter, with its value if it takes one.
 * @param {Dataset} dataset
 * @param {State} state
 */
function listPlotSettings(dataset, state) {
  /** @type {[parameter: string, value?: string][]} */
  const settings = [];
  const colourName = isColourNameShadowed(dataset, state) ? undefined : getColourName(dataset, state);
  if (colourName !== undefined)
    settings.push([state.colourScale === "groups" ? "group" : "colour", colourName]);
  else if (dataset.group !== null) settings.push(["no_group"]);
  if (state.axes.join() !== "0,1") settings.push(["axes", state.axes.map((axis) => axis + 1).join()]);
  if (state.layers.hulls && canDrawOutlines(dataset, state)) settings.push(["hulls"]);
  if (state.layers.ellipses && canDrawOutlines(dataset, state)) settings.push(["ellipses", "sd"]);
  const species = getShownSpecies(dataset, state);
  if (species.length > 0 && species.length === dataset.speciesCount) {
    settings.push(["species", "all"]);
  } else if (species.length > 0 && dataset.scores.length > 2) {
    // The page ranks taxa on all axes, and `ordinate plot` on the two that it draws.
    for (const { name } of species) settings.push(["species", name]);
  } else if (species.length > 0 || dataset.hasLoadings) {
    settings.push(["species", String(species.length)]);
  }
  if (state.layers.labels) settings.push(["labels"]);
  else if (dataset.sampleCount <= MAX_SAMPLES_LABELLED_BY_DEFAULT) settings.push(["no_labels"]);
  return settings;
}

/**
 * @param {Dataset} dataset
 * @param {State} state
 * @param {Record<string, string>} flags
 */
export function formatPlotCommand(dataset, state, flags) {
  const words = listPlotSettings(dataset, state).map(([parameter, value]) => {
    if (value === undefined) return flags[parameter];
    return `${flags[parameter]}${value.startsWith("-") ? "=" : " "}${quoteShellWord(value)}`;
  });
  return ["ordinate plot", quoteShellWord(state.resultDirectory.replace(/^-/, "./-")), ...words].join(" ");
}

/**
 * Returns the parts of the view that `ordinate plot` has no flag for.
 * @param {Dataset} dataset
 * @param {State} state
 */
export function listUnsupportedSettings(dataset, state) {
  return [
    state.camera.centre && "the zoom and pan",
    state.rotation && "the rotation",
    getSelectedSamples(dataset, state) && "the selection",
    state.colourScale === "logarithmic" && "the logarithmic scale",
    isColourNameShadowed(dataset, state) && "the colours, because another column has the same name",
    state.animationPosition !== null && "the iteration",
  ].filter((setting) => typeof setting === "string");
}
