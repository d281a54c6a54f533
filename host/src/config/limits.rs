//! The limits on one call, and the units that they are written in.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub fuel: u64,
    pub memory: Size,
    pub timeout: Span,
    pub output: Size,
    /// The quota of the component's store.
    pub store: Size,
    pub task_fuel: u64,
    pub task_timeout: Span,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel: 20_000_000_000,
            memory: Size::mib(256),
            timeout: Span(Duration::from_secs(30)),
            output: Size(1_000_000),
            store: Size::mib(64),
            task_fuel: 2_000_000_000_000,
            task_timeout: Span(Duration::from_secs(600)),
        }
    }
}

/// A `[limits]` table, or the flags: only the keys that were given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitOverrides {
    pub fuel: Option<std::num::NonZeroU64>,
    pub memory: Option<Size>,
    pub timeout: Option<Span>,
    pub output: Option<Size>,
    pub store: Option<Size>,
    pub task_fuel: Option<std::num::NonZeroU64>,
    pub task_timeout: Option<Span>,
}

impl Limits {
    pub fn with(self, given: &LimitOverrides) -> Self {
        Self {
            fuel: given.fuel.map_or(self.fuel, Into::into),
            memory: given.memory.unwrap_or(self.memory),
            timeout: given.timeout.unwrap_or(self.timeout),
            output: given.output.unwrap_or(self.output),
            store: given.store.unwrap_or(self.store),
            task_fuel: given.task_fuel.map_or(self.task_fuel, Into::into),
            task_timeout: given.task_timeout.unwrap_or(self.task_timeout),
        }
    }
}

/// A number of bytes: `1000`, `"1MB"` or `"256MiB"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub usize);

impl Size {
    pub const fn mib(count: usize) -> Self {
        Self(count << 20)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = text.parse::<bytesize::ByteSize>().ok().and_then(|size| isize::try_from(size.0).ok());
        let size = bytes.filter(|bytes| *bytes > 0).map(|bytes| Self(bytes.unsigned_abs()));
        size.ok_or_else(|| format!("{text:?} is not a size above zero, such as \"256MiB\" or \"1MB\""))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = bytesize::ByteSize(self.0 as u64).display();
        if self.0.is_multiple_of(1000) && !self.0.is_multiple_of(1024) { size.si().fmt(f) } else { size.iec().fmt(f) }
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

/// A length of time: `"30s"`, `"500ms"` or `"10m"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // The upper bound keeps every deadline far from overflowing the clock.
        let allowed = Duration::from_millis(1)..=Duration::from_secs(365 * 24 * 3600);
        let span = humantime::parse_duration(text).ok().filter(|span| allowed.contains(span)).map(Self);
        span.ok_or_else(|| format!("{text:?} is not a time between 1ms and a year, with a unit, such as \"30s\""))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

/// Reads a value the way its flag does, whether or not it is quoted.
fn parse_scalar<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(deserializer: D) -> Result<T, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text.parse(),
        other => other.to_string().parse(),
    }
    .map_err(D::Error::custom)
}
