// Convex hulls, ellipses and hit tests in the projection plane.

import { computeExtent } from "./numbers.js";

/** @import { Point, Projection, Viewport } from "./types.js" */

const ELLIPSE_VERTEX_COUNT = 64;

/**
 * Computes the convex hull by Quickhull, which needs no sort of the interior points.
 * @param {Projection} projection
 * @param {number[]} samples
 * @returns {Point[]}
 */
export function computeHull({ x, y }, samples) {
  /** @type {(start: number, end: number, candidates: number[]) => number[]} */
  const findVertices = (start, end, candidates) => {
    const [startX, startY, deltaX, deltaY] = [x[start], y[start], x[end] - x[start], y[end] - y[start]];
    const outside = [];
    let farthest = -1;
    let maxArea = 0;
    for (let index = 0; index < candidates.length; index++) {
      const sample = candidates[index];
      const area = deltaX * (y[sample] - startY) - deltaY * (x[sample] - startX);
      if (area > 0) outside.push(sample);
      if (area > maxArea) {
        farthest = sample;
        maxArea = area;
      }
    }
    if (farthest < 0) return [start];
    return [...findVertices(start, farthest, outside), ...findVertices(farthest, end, outside)];
  };
  let first = -1;
  let last = -1;
  for (const sample of samples) {
    if (Number.isNaN(x[sample])) continue;
    if (first < 0 || (x[sample] - x[first] || y[sample] - y[first]) < 0) first = sample;
    if (last < 0 || (x[sample] - x[last] || y[sample] - y[last]) > 0) last = sample;
  }
  if (first === last) return [];
  const vertices = [...findVertices(first, last, samples), ...findVertices(last, first, samples)];
  return vertices.map((sample) => [x[sample], y[sample]]);
}

/**
 * Computes the ellipse of one standard deviation, from the Cholesky factor of the covariance.
 * @param {Projection} projection
 * @param {number[]} samples
 * @returns {Point[]}
 */
export function computeEllipse({ x, y }, samples) {
  let [count, meanX, meanY, sumXX, sumXY, sumYY] = [0, 0, 0, 0, 0, 0];
  for (const sample of samples) {
    if (Number.isNaN(x[sample])) continue;
    const deltaX = x[sample] - meanX;
    const deltaY = y[sample] - meanY;
    count++;
    meanX += deltaX / count;
    meanY += deltaY / count;
    sumXX += deltaX * (x[sample] - meanX);
    sumXY += deltaX * (y[sample] - meanY);
    sumYY += deltaY * (y[sample] - meanY);
  }
  if (count < 3) return [];
  const factorXX = Math.sqrt(sumXX / (count - 1));
  const factorYX = factorXX > 0 ? sumXY / (count - 1) / factorXX : 0;
  const factorYY = Math.sqrt(Math.max(0, sumYY / (count - 1) - factorYX ** 2));
  return Array.from({ length: ELLIPSE_VERTEX_COUNT }, (_, index) => {
    const angle = (2 * Math.PI * index) / ELLIPSE_VERTEX_COUNT;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return [meanX + factorXX * cos, meanY + factorYX * cos + factorYY * sin];
  });
}

/**
 * Returns the samples inside `polygon` by the non-zero winding rule, so that a lasso may overlap itself.
 * @param {Projection} projection
 * @param {Point[]} polygon
 */
export function findSamplesInPolygon({ x, y }, polygon) {
  const [vertexX, vertexY] = [0, 1].map((side) => Float64Array.from(polygon, (vertex) => vertex[side]));
  const [[minX, maxX], [minY, maxY]] = [vertexX, vertexY].map(computeExtent);
  const samples = [];
  for (let sample = 0; sample < x.length; sample++) {
    const pointX = x[sample];
    const pointY = y[sample];
    if (!(pointX >= minX && pointX <= maxX && pointY >= minY && pointY <= maxY)) continue;
    let winding = 0;
    for (let end = 0, start = polygon.length - 1; end < polygon.length; start = end++) {
      if (vertexY[start] > pointY === vertexY[end] > pointY) continue;
      const fraction = (pointY - vertexY[start]) / (vertexY[end] - vertexY[start]);
      if (vertexX[start] + fraction * (vertexX[end] - vertexX[start]) > pointX) {
        winding += vertexY[end] > pointY ? 1 : -1;
      }
    }
    if (winding !== 0) samples.push(sample);
  }
  return samples;
}

/**
 * Returns the nearest sample within `radius` pixels of `pixel`, or null.
 * @param {Projection} projection
 * @param {Viewport} viewport
 * @param {Point} pixel
 * @param {number} radius
 * @param {Uint8Array | null} isCandidate Null for all samples.
 */
export function findNearestSample({ x, y }, { scale, origin }, pixel, radius, isCandidate) {
  const [offsetX, offsetY] = [origin[0] - pixel[0], origin[1] - pixel[1]];
  let nearest = null;
  let minSquare = radius ** 2;
  for (let sample = 0; sample < x.length; sample++) {
    const square = (offsetX + scale[0] * x[sample]) ** 2 + (offsetY + scale[1] * y[sample]) ** 2;
    if (square < minSquare && isCandidate?.[sample] !== 0) {
      nearest = sample;
      minSquare = square;
    }
  }
  return nearest;
}
