//! Chooses round numbers for the vertical axis.

use mcp_wasm_sdk::prelude::*;

const ROUGH_TICKS: f64 = 6.0;

/// Runs from `first * step` to `last * step`.
pub struct Axis {
    first: i64,
    last: i64,
    step: f64,
}

impl Axis {
    pub fn covering(values: impl Iterator<Item = f64>) -> Result<Self> {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let size = low.abs().max(high.abs());
        ensure!(
            size == 0.0 || (1e-200..1e200).contains(&size),
            "the values are too large or small to draw; rescale them"
        );
        // Values that are equal, as far as labels could show, still need some height.
        let (low, high) = match size {
            0.0 => (0.0, 1.0),
            _ if high - low < size * 1e-9 => (low.min(0.0), high.max(0.0)),
            _ => (low, high),
        };
        let rough = (high - low) / ROUGH_TICKS;
        let power = 10f64.powf(rough.log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= rough).unwrap_or(10.0);
        Ok(Self { first: (low / step).floor() as i64, last: (high / step).ceil() as i64, step })
    }

    /// How far up the axis a value lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f32 {
        ((value / self.step - self.first as f64) / (self.last - self.first) as f64) as f32
    }

    /// Each tick's value and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let exponent = (self.step * 1.01).log10().floor() as i32;
        (self.first..=self.last).map(move |count| {
            let value = count as f64 * self.step;
            let label = match exponent {
                _ if count == 0 => "0".to_owned(),
                -6..0 => format!("{value:.*}", exponent.unsigned_abs() as usize),
                0..3 => format!("{value:.0}"),
                3..15 => format!(
                    "{:.0}{}",
                    value / 1000f64.powi(exponent / 3),
                    ["k", "M", "B", "T"][exponent as usize / 3 - 1]
                ),
                _ => format!("{:.0}e{exponent}", value / 10f64.powi(exponent)),
            };
            (value, label)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> String {
        let axis = Axis::covering(values.iter().copied()).unwrap();
        assert!(values.iter().all(|value| (0.0..=1.0).contains(&axis.fraction(*value))));
        axis.ticks().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(labels(&[0.0, 87.0]), "0 20 40 60 80 100");
        assert_eq!(labels(&[-0.25, 0.1]), "-0.3 -0.2 -0.1 0 0.1");
        assert_eq!(labels(&[0.0, 4.2e6]), "0 1M 2M 3M 4M 5M");
        assert_eq!(labels(&[5.0, 5.0]), "0 1 2 3 4 5");
        assert_eq!(labels(&[0.0]), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(&[0.0, 3.5e-9]), "0 1e-9 2e-9 3e-9 4e-9");
    }
}
