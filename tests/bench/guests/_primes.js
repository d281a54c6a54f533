export function countPrimes(below) {
  let count = 0;
  for (let n = 2; n < below; n++) {
    let d = 2;
    while (d * d <= n && n % d !== 0) d++;
    if (d * d > n) count++;
  }
  return count;
}
