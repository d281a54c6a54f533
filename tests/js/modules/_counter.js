export let count = 0;

export function increment() {
  count++;
}

export const {
    first,
    rest: [second],
  } = { first: 1, rest: [2] },
  third = 3;

export default function () {
  return "counter";
}
