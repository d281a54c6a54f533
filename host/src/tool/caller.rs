//! Who makes a call, and what a running call tells them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An authenticated person. On the desktop there is none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub id: String,
    pub scopes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

#[derive(Debug, Clone)]
pub enum Notice {
    Progress { progress: f64, total: Option<f64>, message: Option<String> },
    Log { level: LogLevel, logger: Arc<str>, data: Value },
}

/// Takes a call's notices in order. It must not wait.
pub type NoticeSink = Arc<dyn Fn(Notice) + Send + Sync>;
