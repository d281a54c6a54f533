import { odd } from "./_odd.js";

export const even = (/** @type {number} */ n) => n === 0 || odd(n - 1);
