/// The same algorithm as in the other languages. The driver includes it too, as the native baseline.
fn count_primes(below: u32) -> u32 {
    (2..below).filter(|n| (2..).take_while(|d| d * d <= *n).all(|d| n % d != 0)).count() as u32
}
