//! Runs tests/team/issuer.mjs.

use std::process::{Command, Stdio};

use super::*;

pub const AUDIENCE: &str = "https://mcp.example.com/mcp";

pub struct Issuer {
    pub url: String,
    _process: Server,
}

impl Issuer {
    pub fn start() -> Self {
        Self::under("")
    }

    pub fn under(path: &str) -> Self {
        let mut command = Command::new(toolchain("node/bin/node"));
        let process = Server::spawn(command.arg(repository("tests/team/issuer.mjs")).arg(path).stderr(Stdio::piped()));
        Self { url: process.log_line(["issuer at "]).replace("issuer at ", ""), _process: process }
    }

    /// Serves `jobs` to this issuer's users. `more` continues the `[auth]` table.
    pub fn setup(&self, more: &str) -> Setup {
        TestHost::with(["jobs"]).config(&self.config(more))
    }

    pub fn config(&self, more: &str) -> String {
        format!("[auth]\nissuer = '{}'\naudience = '{AUDIENCE}'\n{more}", self.url)
    }

    pub fn order(&self, action: &str) -> String {
        http("POST", &format!("{}/{action}", self.url), &[], "").text()
    }

    /// A valid token of ada's, but for these claims.
    pub fn mint(&self, algorithm: &str, changes: Value) -> String {
        let mut claims = json!({ "sub": "ada", "aud": AUDIENCE });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let claims: String = claims.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
        self.order(&format!("mint?alg={algorithm}&claims={claims}"))
    }

    pub fn token(&self, user: &str) -> String {
        self.mint("RS256", json!({ "sub": user }))
    }

    pub fn client(&self, server: &Server, user: &str) -> Client {
        Client::over_http(&server.url(), Some(&self.token(user)), task_peer())
    }
}
