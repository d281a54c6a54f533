//! Tells the client about the running call. Nothing here fails or waits; natively it prints to stderr.

#[cfg(target_family = "wasm")]
use crate::bindings::mcp_wasm::tool::notify as host;

#[cfg(not(target_family = "wasm"))]
mod host {
    pub fn progress(done: f64, total: Option<f64>, message: Option<&str>) {
        eprintln!("progress: {done} of {total:?} {}", message.unwrap_or_default());
    }

    pub fn log(level: &str, data: &str) {
        eprintln!("{level}: {data}");
    }

    pub fn resource_updated(uri: &str) {
        eprintln!("updated: {uri}");
    }
}

/// A number that counts work.
pub trait Amount {
    /// The number as MCP sends it.
    fn to_f64(self) -> f64;
}

macro_rules! amount {
    ($($number:ty),+) => {
        $(impl Amount for $number {
            fn to_f64(self) -> f64 {
                self as f64
            }
        })+
    };
}

amount!(u8, u16, u32, u64, usize, i32, i64, f32, f64);

/// Reports that `done` of `total` steps are finished. `done` must increase from one report to the next.
pub fn progress<N: Amount>(done: N, total: N) {
    host::progress(done.to_f64(), Some(total.to_f64()), None);
}

/// As [`progress`], with a message and perhaps no known total.
pub fn progress_with<N: Amount>(done: N, total: Option<N>, message: &str) {
    host::progress(done.to_f64(), total.map(N::to_f64), Some(message));
}

/// Tells subscribed clients that one of this component's resources has changed.
pub fn resource_updated(uri: &str) {
    host::resource_updated(uri);
}

/// Sends log messages to the client. Each function takes text or any other value that serializes as JSON.
pub mod log {
    macro_rules! levels {
        ($($level:ident),+) => {
            $(#[doc = concat!("Logs at the level `", stringify!($level), "`.")]
            pub fn $level(data: impl serde::Serialize) {
                let json = crate::json::encode(&data).unwrap_or_else(|problem| crate::json::quote(&problem));
                super::host::log(stringify!($level), &json);
            })+
        };
    }

    levels!(debug, info, notice, warning, error, critical, alert, emergency);
}
