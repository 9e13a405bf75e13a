/**
 * Caches the last result of a pure function, for arguments that are identical to the last ones.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...parameters: Arguments) => Result} compute
 * @returns {(...parameters: Arguments) => Result}
 */
export function memoizeLast(compute) {
  /** @type {{ parameters: Arguments, result: Result } | undefined} */
  let cached;
  return (...parameters) => {
    if (!cached?.parameters.every((parameter, index) => Object.is(parameter, parameters[index]))) {
      cached = { parameters, result: compute(...parameters) };
    }
    return cached.result;
  };
}
