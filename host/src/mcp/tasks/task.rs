//! A task as `tasks/get` shows it, which is also how it is kept.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::config::disk::random_id;
use crate::mcp::message::RpcError;
use crate::tool::Object;

const POLL_INTERVAL_MS: u64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Working,
    InputRequired,
    Completed,
    Failed,
    Cancelled,
}

impl Status {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Working | Self::InputRequired)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub task_id: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_message: Option<String>,
    created_at: Timestamp,
    last_updated_at: Timestamp,
    /// Counts changes, so that only they are reported.
    #[serde(skip)]
    pub version: u64,
    pub ttl_ms: u64,
    poll_interval_ms: u64,
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub input_requests: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Value>,
}

impl Task {
    pub fn new(ttl: Duration) -> Self {
        let now = now();
        Self {
            task_id: random_id(),
            status: Status::Working,
            status_message: None,
            created_at: now,
            last_updated_at: now,
            version: 0,
            ttl_ms: ttl.as_millis() as u64,
            poll_interval_ms: POLL_INTERVAL_MS,
            input_requests: Object::new(),
            result: None,
            error: None,
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a task is plain JSON")
    }

    pub fn enter(&mut self, status: Status, message: Option<String>) {
        (self.status, self.status_message, self.last_updated_at) = (status, message, now());
        self.input_requests.clear();
        self.version += 1;
    }

    pub fn ask(&mut self, requests: Object) {
        self.enter(Status::InputRequired, None);
        self.input_requests = requests;
    }

    pub fn complete(&mut self, result: Box<RawValue>) {
        self.enter(Status::Completed, None);
        self.result = Some(result);
    }

    /// `error` is a JSON-RPC error object.
    pub fn fail(&mut self, error: Value) {
        self.enter(Status::Failed, error["message"].as_str().map(str::to_owned));
        self.error = Some(error);
    }

    pub fn fail_with(&mut self, message: &str) {
        self.fail(json!(RpcError::new(RpcError::INTERNAL, message)));
    }
}

/// Whole milliseconds, which every client's date parser takes.
fn now() -> Timestamp {
    Timestamp::now().round(jiff::Unit::Millisecond).expect("the present is far from the end of time")
}
