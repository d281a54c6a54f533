//! Limits each caller's rate of requests. A minute's allowance may be spent at once, and comes back evenly.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const WINDOW: Duration = Duration::from_secs(60);

pub struct RateLimit {
    /// The time in which one request's allowance comes back.
    cost: Duration,
    /// When each caller's allowance will be whole again.
    whole_at: Mutex<HashMap<String, Instant>>,
}

impl RateLimit {
    pub fn new(per_minute: NonZeroU32) -> Self {
        Self { cost: WINDOW / per_minute.get(), whole_at: Mutex::default() }
    }

    /// Counts a request, or says how long the caller must wait. A refused request costs nothing.
    pub fn take(&self, caller: &str, now: Instant) -> Result<(), Duration> {
        let mut callers = self.whole_at.lock();
        let Some(whole_at) = callers.get_mut(caller) else {
            // Only when the table would otherwise grow, so that the sweep's cost is spread over many callers.
            if callers.len() == callers.capacity() {
                callers.retain(|_, whole_at| *whole_at > now);
                let remaining = callers.len();
                callers.reserve(remaining);
            }
            callers.insert(caller.to_owned(), now + self.cost);
            return Ok(());
        };
        let owed = whole_at.saturating_duration_since(now) + self.cost;
        if owed > WINDOW {
            return Err(owed - WINDOW);
        }
        *whole_at = now + owed;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_allowance_comes_back_evenly_and_is_never_more_than_a_minutes() {
        let (limit, start) = (RateLimit::new(NonZeroU32::new(3).unwrap()), Instant::now());
        let take = |seconds| limit.take("ada", start + Duration::from_secs(seconds)).map_err(|wait| wait.as_secs());
        assert_eq!([0, 0, 0, 0, 19, 20, 20].map(take), [Ok(()), Ok(()), Ok(()), Err(20), Err(1), Ok(()), Err(20)]);
        assert_eq!([900; 4].map(take), [Ok(()), Ok(()), Ok(()), Err(20)]);
    }

    #[test]
    fn callers_who_have_gone_are_forgotten() {
        let (limit, start) = (RateLimit::new(NonZeroU32::MIN), Instant::now());
        for second in 0..10_000 {
            limit.take(&second.to_string(), start + Duration::from_secs(second)).unwrap();
        }
        assert!(limit.whole_at.lock().len() < 500);
    }
}
