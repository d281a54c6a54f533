export * from "./_counter.js";
export * as all from "./_counter.js";
export { first as "odd name" } from "./_counter.js";

const name = await Promise.resolve("index");
const mine = "mine";
export { name as default, mine as Map };
