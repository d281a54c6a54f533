//! Samples, and how they are summed up.

use std::time::{Duration, Instant};

const ROUNDS: usize = 7;
/// How long each server is measured in each round.
pub const SLICE: Duration = Duration::from_millis(200);

pub fn percentile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

pub fn median(samples: Vec<f64>) -> f64 {
    percentile(samples, 0.5)
}

/// In seconds.
pub fn time(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The median time of `work` over one slice.
pub fn typical(mut work: impl FnMut()) -> f64 {
    over_a_slice(|| time(&mut work))
}

/// The median of as many samples as fit in one slice.
pub fn over_a_slice(mut sample: impl FnMut() -> f64) -> f64 {
    let (started, mut samples) = (Instant::now(), Vec::new());
    while samples.is_empty() || started.elapsed() < SLICE {
        samples.push(sample());
    }
    median(samples)
}

/// Each subject's median over the rounds. They take turns, so that a noisy moment hits them all. The first round
/// only warms them up.
pub fn interleaved<T>(subjects: &mut [T], mut measure: impl FnMut(&mut T) -> f64) -> Vec<f64> {
    let rounds: Vec<Vec<f64>> = (0..=ROUNDS).map(|_| subjects.iter_mut().map(&mut measure).collect()).collect();
    (0..subjects.len()).map(|subject| median(rounds[1..].iter().map(|round| round[subject]).collect())).collect()
}
