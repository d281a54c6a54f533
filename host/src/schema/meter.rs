//! The work that one check may still do, in steps of roughly ten nanoseconds.

use std::cell::Cell;

/// Far more than a message shows, since the errors inside unions count too.
const MAX_ERRORS: usize = 500;

/// What a schema makes each part of a value cost.
#[derive(Debug, Clone, Copy)]
pub struct Rates {
    pub per_value: usize,
    pub per_name_byte: usize,
    pub per_number: usize,
    /// How far into a value the stack can follow.
    pub max_depth: usize,
}

#[derive(Debug)]
pub struct Meter {
    steps: Cell<usize>,
    errors: Cell<usize>,
    pub rates: Rates,
    /// What a pattern that cannot be run is taken to answer.
    pub guess: Cell<bool>,
    pub has_guessed: Cell<bool>,
}

impl Meter {
    pub fn new(steps: usize, rates: Rates) -> Self {
        Self { steps: steps.into(), errors: 0.into(), rates, guess: true.into(), has_guessed: false.into() }
    }

    /// For work that never enters an array or object.
    pub fn flat(steps: usize) -> Self {
        Self::new(steps, Rates { per_value: 0, per_name_byte: 0, per_number: 0, max_depth: 0 })
    }

    /// Whether the work may be done.
    pub fn charge(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_sub(steps));
        !self.is_spent()
    }

    /// Charges for entering a value at this depth, and for `steps` besides.
    pub fn charge_value(&self, depth: usize, steps: usize) -> bool {
        self.charge(if depth > self.rates.max_depth { usize::MAX } else { steps.saturating_add(self.rates.per_value) })
    }

    pub fn charge_error(&self) -> bool {
        self.errors.update(|errors| errors + 1);
        self.charge(if self.errors.get() > MAX_ERRORS { usize::MAX } else { 50 })
    }

    pub fn is_spent(&self) -> bool {
        self.steps.get() == 0
    }
}
