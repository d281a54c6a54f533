//! `push`, `add` and `update` against a real registry: Debian's docker-registry, on loopback, with a password.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::*;

const PASSWORD: &str = "open sesame";
const HTPASSWD: &str = "ada:$2b$04$dfhQ82q414h/IwxpIXyI7eUgQqZ8SImSFDdp8pxopR5Cx3.9BR5cG\n";
/// `ada:open sesame`
const BASIC: &str = "YWRhOm9wZW4gc2VzYW1l";

struct Registry {
    address: String,
    publisher: Setup,
    _server: Server,
}

impl Registry {
    fn start() -> Self {
        let publisher = Setup::empty();
        let config = json!({
            "version": "0.1",
            "storage": { "filesystem": { "rootdirectory": publisher.root().join("storage") } },
            "auth": { "htpasswd": { "realm": "tests", "path": offer(&publisher, "htpasswd", HTPASSWD) } },
            "http": { "addr": "127.0.0.1:0" },
        });
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(offer(&publisher, "registry.yml", config.to_string()));
        let server = Server::spawn(command.stdout(Stdio::null()).stderr(Stdio::piped()));
        let line = server.log_line(["listening on "]);
        let address = line.split("listening on ").nth(1).unwrap().split('"').next().unwrap().to_owned();
        sign_in(&publisher, &address);
        Self { address, publisher, _server: server }
    }

    /// Gives the reference.
    fn push(&self, name: &str, wasm: &[u8]) -> String {
        let (file, reference) = (offer(&self.publisher, "out.wasm", wasm), format!("{}/{name}", self.address));
        run(&mut self.publisher.bare_command(["push", &file, &reference])).success();
        reference
    }

    fn colleague(&self) -> Setup {
        let setup = Setup::empty();
        sign_in(&setup, &self.address);
        setup
    }

    fn get(&self, path: &str) -> Value {
        let authorization = format!("Basic {BASIC}");
        let headers = [("authorization", &*authorization), ("accept", "application/vnd.oci.image.manifest.v1+json")];
        serde_json::from_str(&http("GET", &format!("http://{}/v2/{path}", self.address), &headers, "").text()).unwrap()
    }

    fn blob_file(&self, wasm: &[u8]) -> PathBuf {
        let hex = &sha256(wasm)["sha256:".len()..];
        self.publisher.root().join(format!("storage/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }
}

/// As `docker login` leaves it.
fn sign_in(setup: &Setup, address: &str) {
    offer(setup, ".docker/config.json", json!({ "auths": { address: { "auth": BASIC } } }).to_string());
}

#[test]
fn a_pushed_component_is_added_in_the_standard_layout_and_granted_nothing() {
    let (registry, wasm) = (Registry::start(), component("files"));
    let reference = registry.push("acme/files:1", &wasm);

    let manifest = registry.get("acme/files/manifests/1");
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(strings(&manifest["layers"], "mediaType"), ["application/wasm"]);
    let config = registry.get(&format!("acme/files/blobs/{}", manifest["config"]["digest"].as_str().unwrap()));
    assert_eq!((&config["architecture"], &config["os"]), (&json!("wasm"), &json!("wasip2")));

    let setup = registry.colleague();
    let added = setup.run(["add", &reference]);
    assert_mentions(added.success(), ["The folder to search and read", "Not granted", "mcp-wasm-host grant"]);
    assert_eq!(fs::read(setup.dir().join("files.wasm")).unwrap(), wasm);
    assert_mentions(&lock_file(&setup), ["version = 1", &reference, &sha256(&wasm)]);
    assert_eq!(strings(&setup.run(["list", "--json"]).json()["components"][0]["unmet"], "kind"), ["read"]);
}

#[test]
fn restore_gets_the_locked_version_and_update_the_newest() {
    let registry = Registry::start();
    let reference = registry.push("which:stable", &says("which", "one"));
    let first = registry.colleague();
    first.run(["add", &reference]).success();
    registry.push("which:stable", &says("which", "two"));

    let second = registry.colleague().file("mcp-wasm.lock", lock_file(&first));
    second.run(["add"]).success();
    let host = second.start();
    assert_eq!(host.call("which", json!({})).text(), "one");

    second.run(["update"]).success();
    eventually("the update is served", || host.call("which", json!({})).text() == "two");
    assert_mentions(&lock_file(&second), [sha256(&says("which", "two"))]);
    assert_mentions(second.run(["update", "which"]).success(), ["up to date"]);

    second.run(["grant", "which", "--net", "example.com"]).success();
    second.run(["add", &registry.push("which:3", &says("which", "three"))]).success();
    assert_eq!(answer(&second, "which"), "three");
}

#[test]
fn a_command_travels_with_its_description() {
    let registry = Registry::start();
    let module = wat::parse_str(r#"(module (memory (export "memory") 1) (func (export "_start")))"#).unwrap();
    offer(&registry.publisher, "out.toml", "description = 'Does nothing, quickly.'");
    let setup = registry.colleague();
    setup.run(["add", &registry.push("idle", &module)]).success();
    assert_mentions(&setup.start().tool("idle")["description"].to_string(), ["Does nothing, quickly."]);
}

#[test]
fn the_password_comes_from_a_credential_helper_and_is_needed() {
    let registry = Registry::start();
    let reference = registry.push("which", &says("which", "one"));
    let setup = Setup::empty();
    let refusal = ["refused access", &format!("docker login {}", registry.address)];
    setup.run(["add", &reference]).assert_failure_mentions(refusal);
    let file = offer(&setup, "mine.wasm", says("mine", ""));
    run(&mut setup.bare_command(["push", &file, &reference])).assert_failure_mentions(refusal);

    let script = format!("#!/bin/sh\nread -r _\necho '{}'\n", json!({ "Username": "ada", "Secret": PASSWORD }));
    let helper = offer(&setup, "bin/docker-credential-tests", script);
    fs::set_permissions(helper, fs::Permissions::from_mode(0o755)).unwrap();
    offer(&setup, ".docker/config.json", json!({ "credsStore": "tests" }).to_string());
    let setup = setup.clone().env("PATH", setup.files().join("bin"));
    setup.run(["add", &reference]).success();
    assert!(!lock_file(&setup).contains(PASSWORD));
    setup.run(["add", &format!("{reference}:absent")]).assert_failure_mentions(["does not have it"]);
}

#[test]
fn a_corrupted_download_changes_nothing() {
    let registry = Registry::start();
    let setup = registry.colleague();
    setup.run(["add", &registry.push("which", &says("which", "one"))]).success();
    let before = snapshot(&setup);

    let published = says("which", "two");
    registry.push("which", &published);
    // Of the same size, and it would load.
    fs::write(registry.blob_file(&published), says("which", "bad")).unwrap();
    setup.run(["update"]).assert_failure_mentions([&sha256(&published), "damaged", "Nothing was changed"]);
    assert_eq!(snapshot(&setup), before);
}

#[test]
fn an_interrupted_download_changes_nothing_and_can_be_repeated() {
    let registry = Registry::start();
    let allowance = Arc::new(AtomicU64::new(u64::MAX));
    let relay = relay(registry.address.clone(), allowance.clone());
    let setup = Setup::empty();
    sign_in(&setup, &relay);
    registry.push("which", &says("which", "one"));
    setup.run(["add", &format!("{relay}/which")]).success();
    let before = snapshot(&setup);

    let long = "two".repeat(50_000);
    registry.push("which", &says("which", &long));
    allowance.store(50_000, Ordering::SeqCst);
    setup.run(["update"]).assert_failure_mentions(["interrupted", "try again"]);
    assert_eq!(snapshot(&setup), before);

    allowance.store(u64::MAX, Ordering::SeqCst);
    setup.run(["update"]).success();
    assert_eq!(answer(&setup, "which"), long);
}

/// Passes connections on, and closes each after `allowance` bytes of answers. Gives its address.
fn relay(registry: String, allowance: Arc<AtomicU64>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(&registry).unwrap();
            let requests = (client.try_clone().unwrap(), server.try_clone().unwrap(), u64::MAX);
            for (from, mut to, bytes) in [requests, (server, client, allowance.load(Ordering::SeqCst))] {
                std::thread::spawn(move || {
                    let _ = io::copy(&mut from.take(bytes), &mut to);
                    to.shutdown(Shutdown::Write)
                });
            }
        }
    });
    address
}
