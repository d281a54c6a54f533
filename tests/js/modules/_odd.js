import { even } from "./_even.js";

export const odd = (/** @type {number} */ n) => n !== 0 && even(n - 1);
