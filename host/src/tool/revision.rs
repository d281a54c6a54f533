//! The revisions of MCP that the host speaks.

use std::sync::LazyLock;

use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Revision {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    V2026_07_28,
}

impl Revision {
    /// Newest first.
    pub const ALL: [Self; 5] =
        [Self::V2026_07_28, Self::V2025_11_25, Self::V2025_06_18, Self::V2025_03_26, Self::V2024_11_05];
    pub const NEWEST_WITH_HANDSHAKE: Self = Self::V2025_11_25;

    pub fn parse(date: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|revision| revision.as_str() == date)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    /// Whether each request carries its own version and capabilities, with no `initialize`.
    pub fn is_stateless(self) -> bool {
        self >= Self::V2026_07_28
    }

    pub fn has_batches(self) -> bool {
        self == Self::V2025_03_26
    }

    pub fn has_audio(self) -> bool {
        self >= Self::V2025_03_26
    }

    /// Structured content, output schemas, titles and resource links came together.
    pub fn has_structured_content(self) -> bool {
        self >= Self::V2025_06_18
    }
}

/// Adds what a stateless revision wants on every result: its type, and who answered.
pub fn stamp_result(result: &mut Value, revision: Revision) {
    if let (true, Some(members)) = (revision.is_stateless(), result.as_object_mut()) {
        members.entry("resultType").or_insert_with(|| "complete".into());
        result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
    }
}

/// What [`stamp_result`] adds, as JSON text to follow a result's last member.
pub fn stamp_text(revision: Revision) -> &'static str {
    static STAMP: LazyLock<String> = LazyLock::new(|| {
        let mut stamp = json!({});
        stamp_result(&mut stamp, Revision::ALL[0]);
        let object = stamp.to_string();
        format!(",{}", &object[1..object.len() - 1])
    });
    if revision.is_stateless() { &STAMP } else { "" }
}

/// Tells a stateless client not to reuse a result: a file may change at any moment, and callers see different things.
pub fn mark_uncacheable(result: &mut Value, revision: Revision) {
    if revision.is_stateless() {
        result["ttlMs"] = 0.into();
        result["cacheScope"] = "private".into();
    }
}

pub fn server_info() -> Value {
    json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") })
}
