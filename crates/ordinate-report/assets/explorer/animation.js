// The configurations that the best start passed through.

import { formatInteger } from "./numbers.js";

/** @import { AnimationFrame, Dataset } from "./types.js" */

/**
 * Returns a score for every sample, which is NaN for those that `frame` omits.
 * @param {Dataset} dataset
 * @param {AnimationFrame} frame
 */
function expandFrame({ sampleCount, animatedSamples }, { scores }) {
  return scores.map((values) => {
    const expanded = new Float32Array(sampleCount).fill(NaN);
    animatedSamples.forEach((sample, index) => (expanded[sample] = values[index]));
    return expanded;
  });
}

/**
 * Interpolates linearly between a frame and the next. The final configuration follows the last.
 * @param {Dataset} dataset
 * @param {number | null} position
 */
export function interpolateScores(dataset, position) {
  if (position === null) return dataset.scores;
  const index = Math.floor(position);
  const [frame, nextFrame] = [dataset.frames[index], dataset.frames.at(index + 1)];
  const scores = expandFrame(dataset, frame);
  const nextScores = nextFrame ? expandFrame(dataset, nextFrame) : dataset.scores;
  scores.forEach((values, axis) => {
    for (const sample of dataset.animatedSamples) {
      values[sample] += (position - index) * (nextScores[axis][sample] - values[sample]);
    }
  });
  return scores;
}

/**
 * @param {Dataset} dataset
 * @param {number | null} position
 */
export function describeAnimationFrame({ frames, animatedSamples: samples, sampleCount }, position) {
  if (position === null) return "Final configuration";
  const { iteration, stress } = frames[Math.floor(position)];
  const subsample = ` (${formatInteger(samples.length)} of ${formatInteger(sampleCount)} samples)`;
  return `Iteration ${iteration}, stress ${stress.toFixed(3)}${samples.length < sampleCount ? subsample : ""}`;
}
