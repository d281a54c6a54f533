//! Two replicas behind nginx, on a real Redis.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Signal;

use super::deployment::{Deployment, start_redis};
use super::*;

#[test]
#[ignore = "needs Redis and nginx; `make team-test` runs it"]
fn the_official_client_signs_in_and_keeps_its_session_across_a_new_token() {
    let team = Deployment::start("");
    // Each new token is as likely to be routed to the other replica as not.
    for user in ["ada", "bob", "cy", "di"] {
        let mut node = team.machine.program(toolchain("node/bin/node"));
        node.arg(repository("tests/team/sign-in.mjs")).args([&team.public_url, user]);
        let seen = run(node.env("NODE_EXTRA_CA_CERTS", team.machine.dir().join("certificate.pem"))).json();
        assert_eq!(seen["caller"], user);
        assert!(seen["tools"].as_array().unwrap().contains(&json!("salaries")), "{seen}");
    }
    assert_eq!(http("GET", &team.url.replace("/mcp", "/metrics"), &[], "").status(), 404);
}

#[test]
#[ignore = "needs Redis and nginx; `make team-test` runs it"]
fn what_begins_on_one_replica_ends_on_the_other() {
    let team = Deployment::start("[components.jobs]\ninstance = 'kept'");
    let [one, other] = team.direct_clients();

    one.call("remember", json!({ "key": "k", "value": "shared" })).success();
    assert_eq!(other.call("recall", json!({ "key": "k" })).text(), "shared");
    assert_eq!(other.result("tools/call", begin_agreement(&one))["structuredContent"]["result"], true);
    finish_interview(&one, &other, &start_task(&one, "interview", json!({})));

    let routed = team.client(&team.url);
    for count in 1..=10 {
        assert_eq!(routed.call("count", json!({})).structured()["result"], count);
    }

    let task = start_task(&one, "nap", json!({ "milliseconds": 900_000 }));
    eventually("progress shows", || other.result("tasks/get", task.clone())["statusMessage"] == "1 of 2");
    other.result("tasks/cancel", task.clone());
    await_task(&one, &task, "cancelled");
    team.replicas[0].log_line(["nap", "cancelled"]);
}

#[test]
#[ignore = "needs Redis and nginx; `make team-test` runs it"]
fn killing_a_replica_under_load_loses_no_acknowledged_write_and_fails_its_task() {
    let team = Deployment::start("");
    let [doomed, survivor] = team.direct_clients();
    let [lost, kept] = [&doomed, &survivor].map(|client| start_task(client, "nap", json!({ "milliseconds": 900_000 })));
    let answer = begin_agreement(&doomed);

    let (acknowledged, stop) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let write = |writer: u32| {
        for key in (0..).map(|n| format!("{writer}-{n}")).take_while(|_| !stop.load(Ordering::SeqCst)) {
            let params = json!({ "name": "remember", "arguments": { "key": key, "value": key } });
            if team.client(&team.url).request("tools/call", params)["result"]["content"][0]["text"] == "ok" {
                acknowledged.lock().unwrap().push(key);
            }
        }
    };
    std::thread::scope(|threads| {
        for writer in 0..6 {
            threads.spawn(move || write(writer));
        }
        let _stop_even_on_failure = Raise(&stop);
        eventually("the load is under way", || acknowledged.lock().unwrap().len() > 150);
        team.replicas[0].signal(Signal::KILL);
        let before = acknowledged.lock().unwrap().len();
        eventually("writes go on", || acknowledged.lock().unwrap().len() > before + 150);
    });
    assert!(team.replicas.iter().all(|replica| replica.log().contains("remember")), "both took part");

    let client = team.client(&team.url);
    for key in acknowledged.into_inner().unwrap() {
        assert_eq!(client.call("recall", json!({ "key": key })).text(), key);
    }
    assert_eq!(client.result("tools/call", answer)["structuredContent"]["result"], true);
    assert_mentions(&await_task(&client, &lost, "failed")["error"].to_string(), ["stopped", "again"]);
    assert_eq!(client.result("tasks/get", kept)["status"], "working");
}

struct Raise<'a>(&'a AtomicBool);

impl Drop for Raise<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

#[test]
#[ignore = "needs Redis and nginx; `make team-test` runs it"]
fn with_redis_down_only_its_users_fail_and_then_recover() {
    let mut team = Deployment::start("");
    let client = team.client(&team.url);
    assert_eq!(client.call("tally", json!({})).structured()["result"], 1);

    team.redis = None;
    client.call("tally", json!({})).assert_error_mentions(["Redis does not answer"]);
    client.call("nap", json!({ "milliseconds": 1 })).assert_error_mentions(["Redis does not answer"]);
    assert_eq!(client.call("whoami", json!({})).text(), "ada");
    assert_eq!(get(&team.replicas[0], "/readyz", "").status(), 200);

    team.redis = Some(start_redis(&team.machine));
    assert_eq!(client.call("tally", json!({})).structured()["result"], 2);

    let redis = team.redis.as_ref().unwrap();
    redis.signal(Signal::STOP);
    client.call("recall", json!({ "key": "k" })).assert_error_mentions(["Redis does not answer"]);
    redis.signal(Signal::CONT);
    assert_eq!(client.call("tally", json!({})).structured()["result"], 3);
}

#[test]
#[ignore = "needs Redis and nginx; `make team-test` runs it"]
fn a_draining_replica_finishes_short_tasks_and_fails_the_rest() {
    let team = Deployment::start("[http]\ndrain = '8s'");
    let [leaving, staying] = team.direct_clients();
    let [short, long] = [1000, 900_000].map(|time| start_task(&leaving, "nap", json!({ "milliseconds": time })));
    team.replicas[0].signal(Signal::TERM);
    assert!(team.replicas[0].exit_status().success());

    await_task(&staying, &short, "completed");
    assert_mentions(&await_task(&staying, &long, "failed")["error"].to_string(), ["shut down"]);
    for _ in 0..10 {
        assert_eq!(team.client(&team.url).call("whoami", json!({})).text(), "ada");
    }
}
