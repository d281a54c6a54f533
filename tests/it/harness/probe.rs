//! Shorthand for tests that drive the probe (tests/guests), which does whatever it is asked.

use super::*;

/// Flags under which a stuck call outlasts the test, so that only what is being tested can end it.
pub const UNLIMITED: [&str; 4] = ["--timeout", "1h", "--fuel", "1000000000000000"];

/// A tools folder that holds the probe.
pub fn probe() -> Setup {
    TestHost::with(["probe"])
}

/// The probe, with this TOML as its entry in the configuration.
pub fn probe_with(entry: &str) -> Setup {
    probe().config(&format!("[components.probe]\n{entry}"))
}

/// Runs a test in both eras, over stdio and over HTTP. Each run gets a new setup.
pub fn every_client(setup: impl Fn() -> Setup, test: impl Fn(&TestHost)) {
    for transport in [Transport::Pipes, Transport::Http] {
        for era in ERAS {
            eprintln!("--- {era} over {transport:?}");
            test(&setup().transport(transport).revision(era).start());
        }
    }
}

/// A small component whose tool `slow` says "old". Compile time grows with the square of `size`.
pub fn slow_to_compile(size: usize) -> Vec<u8> {
    let each = |code: &dyn Fn(usize) -> String| (0..size).map(code).collect::<String>();
    // Every local is live in every loop, which is the register allocator's worst case.
    let function = format!(
        r#"(func (export "slow") (local {}) {} {} {})"#,
        "i32 ".repeat(size),
        each(&|local| format!("(local.set {local} (i32.load (i32.const {local})))")),
        each(&|local| format!("(loop (br_if 0 (local.tee {local} (i32.load (local.get {local})))))")),
        each(&|local| format!("(i32.store (i32.const {local}) (local.get {local}))")),
    );
    let tools = json!([{ "name": "slow", "result": { "content": [{ "type": "text", "text": "old" }] } }]);
    Mirror::new(tools).insert("module", &function).build()
}

impl Client {
    /// Asserts that the probe still answers on this connection.
    #[track_caller]
    pub fn assert_healthy(&self) {
        assert_eq!(self.call("echo", json!({ "text": "still here" })).text(), "still here");
    }

    /// Runs several actions, each `[name, arguments]`, in one call.
    #[track_caller]
    pub fn steps(&self, steps: Value) -> ToolResult {
        self.call("steps", json!({ "steps": steps }))
    }

    /// Starts the probe's steps, and returns once the guest is running them.
    #[track_caller]
    pub fn begin_running(&self, steps: Value) -> u64 {
        let arguments = json!({ "steps": [["progress"], ["steps", { "steps": steps }]] });
        let id = self.begin(
            "tools/call",
            json!({ "name": "steps", "arguments": arguments, "_meta": { "progressToken": "running" } }),
        );
        self.take("a sign that the guest is running", |message| message["params"]["progressToken"] == "running");
        id
    }

    /// Waits until the list of tools has this one, or until it does not.
    #[track_caller]
    pub fn await_tool(&self, tool: &str, present: bool) {
        eventually(&format!("`{tool}` is present: {present}"), || {
            self.tool_names().iter().any(|name| name == tool) == present
        });
    }

    /// Calls a tool until it succeeds with this text.
    #[track_caller]
    pub fn await_text(&self, tool: &str, arguments: Value, text: &str) {
        eventually(&format!("`{tool}` says {text:?}"), || {
            let response = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
            response["result"]["isError"] != true && response["result"]["content"][0]["text"] == text
        });
    }

    /// The status resource's entry for a component, or null.
    #[track_caller]
    pub fn component_status(&self, name: &str) -> Value {
        let status = self.status();
        status["components"].as_array().unwrap().iter().find(|entry| entry["name"] == name).cloned().unwrap_or_default()
    }

    /// Waits until a component has a load error, and gives it.
    #[track_caller]
    pub fn load_error(&self, name: &str) -> String {
        let mut error = None;
        eventually(&format!("`{name}` has a load error"), || {
            error = self.component_status(name)["error"].as_str().map(str::to_owned);
            error.is_some()
        });
        error.unwrap()
    }

    /// Asserts that nothing but the answer to one more request arrives.
    #[track_caller]
    pub fn assert_quiet(&self) {
        self.tools();
        assert_eq!(self.unread(), [Value::Null; 0]);
    }
}
