// Projects scores from the ordination's dimensions onto the plane of the screen.

import { memoizeLast } from "./memoize.js";
import { computeExtent } from "./numbers.js";

/** @import { Dataset, Point, Projection, Species } from "./types.js" */

/**
 * Returns the horizontal, vertical and depth directions. Depth is the first axis not in `axes`.
 * @param {Dataset} dataset
 * @param {Point} axes
 */
export function createBasis({ axisNames }, axes) {
  const depthAxis = axisNames.findIndex((_, axis) => !axes.includes(axis));
  return [...axes, depthAxis].map((chosen) => axisNames.map((_, axis) => Number(axis === chosen)));
}

/**
 * Rotates about the vertical and then the horizontal direction of the screen.
 * @param {number[][]} basis
 * @param {Point} angles In radians.
 */
export function rotateBasis(basis, angles) {
  const rotated = [...basis];
  angles.forEach((angle, side) => {
    const [direction, depth] = [rotated[side], rotated[2]];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    rotated[side] = direction.map((weight, axis) => cos * weight + sin * depth[axis]);
    rotated[2] = depth.map((weight, axis) => cos * weight - sin * direction[axis]);
  });
  return rotated;
}

/**
 * Returns an axis title, or the linear combination of axes that `direction` is.
 * @param {Dataset} dataset
 * @param {number[]} direction
 */
export function formatDirection({ axisNames, axisTitles }, direction) {
  if (direction.includes(1)) return axisTitles[direction.indexOf(1)];
  const terms = direction.flatMap((weight, axis) =>
    Math.abs(weight) < 0.005
      ? []
      : `${weight < 0 ? "−" : "+"} ${Math.abs(weight).toFixed(2)} ${axisNames[axis]}`,
  );
  return terms.join(" ").replace(/^\+ /, "").replace(/^− /, "−");
}

const sortFirstAxis = memoizeLast((/** @type {Dataset} */ dataset) => dataset.scores[0].toSorted());

/**
 * Returns the rank of `score` among the samples, which is the vertical position in one dimension.
 * @param {Dataset} dataset
 * @param {number} score
 */
function findRank(dataset, score) {
  const sorted = sortFirstAxis(dataset);
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < score) low = middle + 1;
    else high = middle;
  }
  return low + 1;
}

const computeRanks = memoizeLast((/** @type {Dataset} */ dataset) =>
  dataset.scores[0].map((score) => findRank(dataset, score)),
);

/**
 * @param {number[]} point
 * @param {number[]} direction
 */
function computeDotProduct(point, direction) {
  return point.reduce((sum, score, axis) => sum + score * direction[axis], 0);
}

/**
 * @param {Dataset} dataset
 * @param {number[][]} basis
 * @param {number[]} point
 * @returns {Point}
 */
export function projectPoint(dataset, basis, point) {
  if (point.length === 1) return [point[0], findRank(dataset, point[0])];
  return [computeDotProduct(point, basis[0]), computeDotProduct(point, basis[1])];
}

/**
 * @param {Float32Array[]} scores
 * @param {number[]} direction
 */
function projectScores(scores, direction) {
  const projected = new Float32Array(scores[0].length);
  direction.forEach((weight, axis) => {
    if (weight === 0) return;
    const values = scores[axis];
    for (let sample = 0; sample < values.length; sample++) projected[sample] += weight * values[sample];
  });
  return projected;
}

/**
 * @param {Dataset} dataset
 * @param {number[][]} basis
 * @param {Float32Array[]} scores
 * @returns {Projection}
 */
export function projectSamples(dataset, basis, scores) {
  if (scores.length === 1) return { x: scores[0], y: computeRanks(dataset) };
  return { x: projectScores(scores, basis[0]), y: projectScores(scores, basis[1]) };
}

/**
 * Returns the centre and the half extents of the box around the samples and `species`.
 * @param {Dataset} dataset
 * @param {number[][]} basis
 * @param {Species[]} species
 */
export function computeBoundingBox(dataset, basis, species) {
  const { x, y } = projectSamples(dataset, basis, dataset.scores);
  const points = species.map(({ point }) => projectPoint(dataset, basis, point));
  const ranges = [x, y].map((values, side) =>
    computeExtent([...computeExtent(values), ...points.map((point) => point[side])]),
  );
  return {
    centre: /** @type {Point} */ (ranges.map(([min, max]) => (min + max) / 2)),
    halfExtents: /** @type {Point} */ (ranges.map(([min, max]) => (max - min) / 2)),
  };
}

/**
 * Returns a sphere that contains the samples and `species` in the three dimensions that rotate.
 * @param {Dataset} dataset
 * @param {Point} axes
 * @param {Species[]} species
 */
export function computeBoundingSphere(dataset, axes, species) {
  const rotatingAxes = createBasis(dataset, axes).map((direction) => direction.indexOf(1));
  const centre = dataset.scores.map(computeExtent).map(([min, max]) => (min + max) / 2);
  /** @param {(axis: number) => number} getScore */
  const computeDistance = (getScore) =>
    Math.sqrt(rotatingAxes.reduce((sum, axis) => sum + (getScore(axis) - centre[axis]) ** 2, 0));
  const distances = [
    ...dataset.scores[0].map((_, sample) => computeDistance((axis) => dataset.scores[axis][sample])),
    ...species.map(({ point }) => computeDistance((axis) => point[axis])),
  ];
  return { centre, radius: computeExtent(distances)[1] };
}
