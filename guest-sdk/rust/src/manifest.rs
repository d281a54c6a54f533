//! What a component asks of the host and of its user.

use crate::json::{self, Object};

pub struct Need {
    pub kind: &'static str,
    pub value: Option<&'static str>,
    pub reason: &'static str,
}

pub struct Kept;

inventory::collect!(Need);
inventory::collect!(Kept);

/// Declares a grant that the component needs, for `grant NAME` to ask the user about. Asking grants nothing.
///
/// The kind is `read`, `write`, `net`, `env` or `secret`. Without a value, the user chooses the folder or host.
///
/// ```
/// # use mcp_wasm_sdk::prelude::*;
/// needs!(net = "api.example.com", reason = "Looks up forecasts");
/// needs!(secret = "API_TOKEN", reason = "Signs in to the API");
/// needs!(read, reason = "The folder to search");
/// ```
#[macro_export]
macro_rules! needs {
    (read $(= $value:expr)?, reason = $reason:expr $(,)?) => { $crate::needs!(@ "read", $reason $(, $value)?); };
    (write $(= $value:expr)?, reason = $reason:expr $(,)?) => { $crate::needs!(@ "write", $reason $(, $value)?); };
    (net $(= $value:expr)?, reason = $reason:expr $(,)?) => { $crate::needs!(@ "net", $reason $(, $value)?); };
    (env = $value:expr, reason = $reason:expr $(,)?) => { $crate::needs!(@ "env", $reason, $value); };
    (secret = $value:expr, reason = $reason:expr $(,)?) => { $crate::needs!(@ "secret", $reason, $value); };
    (@ $kind:literal, $reason:expr) => {
        $crate::__private::submit!($crate::__private::Need { kind: $kind, value: None, reason: $reason });
    };
    (@ $kind:literal, $reason:expr, $value:expr) => {
        $crate::__private::submit!($crate::__private::Need { kind: $kind, value: Some($value), reason: $reason });
    };
    ($($other:tt)*) => {
        compile_error!(
            "a need is `read`, `write`, `net`, `env` or `secret`, with a reason, as in\n\n\
             needs!(net = \"api.example.com\", reason = \"Looks up forecasts\");"
        );
    };
}

/// Asks the host to keep one instance between calls, so that statics last. Calls then run one at a time.
///
/// ```
/// mcp_wasm_sdk::kept!();
/// ```
#[macro_export]
macro_rules! kept {
    () => {
        $crate::__private::submit!($crate::__private::Kept);
    };
}

pub(crate) fn describe(needs: &mut dyn Iterator<Item = &Need>) -> String {
    let mut needs = needs.map(|need| {
        let entry = Object::default().with_text("kind", need.kind).with_text("reason", need.reason);
        need.value.into_iter().fold(entry, |entry, value| entry.with_text("value", value)).to_json()
    });
    let manifest = Object::default().with("needs", json::array(&mut needs));
    match inventory::iter::<Kept>().next() {
        Some(Kept) => manifest.with_text("instance", "kept").to_json(),
        None => manifest.to_json(),
    }
}
