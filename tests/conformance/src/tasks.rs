//! Long-running tools, for the tasks extension.

use std::thread::sleep;
use std::time::Duration;

use mcp_wasm_sdk::prelude::*;

/// Greet someone, at once.
#[tool]
fn greet(name: &str) -> String {
    format!("Hello, {name}!")
}

/// Wait, then answer.
#[tool(long_running)]
fn slow_compute(seconds: u64, #[arg(default = "the job")] label: &str) -> String {
    sleep(Duration::from_secs(seconds));
    format!("Finished {label}.")
}

/// Wait a second, then report an error.
#[tool(long_running = "required")]
fn failing_job() -> Result<()> {
    sleep(Duration::from_secs(1));
    bail!("the job failed, as it always does")
}

/// Crash.
#[tool(long_running)]
fn protocol_error_job() {
    panic!("the job crashed, as it always does");
}

/// Ask for agreement while running.
#[tool(long_running)]
fn confirm_delete(filename: &str) -> Result<bool> {
    ask::confirm(&format!("Delete {filename}?"))
}

/// Ask for two agreements at once.
#[tool(long_running)]
fn multi_input() -> Result<bool> {
    let (first, second) = (ask::confirm("Take the first step?"), ask::confirm("Take the second step?"));
    Ok(first? & second?)
}

/// Ask the user's name, then run as a task.
#[tool(long_running = "required")]
fn test_tool_with_task() -> Result<String> {
    Ok(format!("Hello, {}!", crate::input::user_name()?))
}
