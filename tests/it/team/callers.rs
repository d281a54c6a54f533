//! What each signed-in caller sees, and what is theirs alone.

use super::issuer::Issuer;
use super::*;

#[test]
fn scopes_decide_which_components_a_caller_sees() {
    let issuer = Issuer::start();
    let setup = issuer.setup("[components.payroll]\nscopes = ['finance', 'admin']");
    let server = serve(&setup.clone().file("payroll.wasm", says("salaries", "plenty")));
    let client = |claims| Client::over_http(&server.url(), Some(&issuer.mint("ES256", claims)), task_peer());

    for claims in [json!({ "scope": "openid finance" }), json!({ "scp": ["admin"] })] {
        assert_eq!(client(claims).call("salaries", json!({})).text(), "plenty");
    }
    let outsider = client(json!({ "scope": "finance:read" }));
    assert_eq!(outsider.call("whoami", json!({})).text(), "ada");
    assert!(!outsider.tool_names().contains(&"salaries".to_owned()));
    assert_eq!(outsider.error("tools/call", json!({ "name": "salaries" }))["code"], -32602);
    assert!(!outsider.error("tools/call", json!({ "name": "salarie" })).to_string().contains("salaries"));
    assert!(
        !outsider.request("resources/read", json!({ "uri": "mcp-wasm-host://status" })).to_string().contains("payroll")
    );
    assert_eq!(outsider.result("tools/list", json!({}))["cacheScope"], "private");

    setup.set_config(&issuer.config("[components.payroll]\nscopes = ['finance:read']"));
    eventually("the new scope applies", || outsider.tool_names().contains(&"salaries".to_owned()));
}

#[test]
fn stores_instances_tasks_and_sealed_state_belong_to_one_caller() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup("[components.jobs]\ninstance = 'kept'").flags(["--log-format", "json"]));
    let [ada, bob, ada_elsewhere] = ["ada", "bob", "ada"].map(|user| issuer.client(&server, user));

    ada.call("remember", json!({ "key": "k", "value": "ada's" })).success();
    let recall = |client: &Client| client.call("recall", json!({ "key": "k" })).text();
    assert_eq!([&bob, &ada_elsewhere].map(recall), ["nothing", "ada's"]);
    server.log_line(["\"recall\"", "\"caller\":\"bob\""]);

    let count = |client: &Client| client.call("count", json!({})).structured()["result"].as_u64().unwrap();
    assert_eq!([&ada, &bob, &ada_elsewhere, &bob].map(count), [1, 1, 2, 2]);

    let answer = begin_agreement(&ada);
    assert_eq!(bob.error("tools/call", answer.clone())["code"], -32602);
    assert_eq!(ada_elsewhere.result("tools/call", answer)["structuredContent"]["result"], true);

    let mut task = start_task(&ada, "interview", json!({}));
    task["inputResponses"] = json!({});
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        assert_eq!(bob.error(method, task.clone())["code"], -32602);
    }
    finish_interview(&ada, &ada_elsewhere, &task);
}

#[test]
fn a_session_belongs_to_its_caller_and_follows_their_current_token() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup("[components.jobs]\nscopes = ['work']"));
    let post = |claims: Value, session: &str, (method, params): (&str, Value)| {
        let headers = [
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("authorization", &bearer(&issuer.mint("ES256", claims))),
            ("mcp-session-id", session),
        ];
        http("POST", &server.url(), &headers, &Peer::new(LEGACY).request(1, method, params).to_string())
    };
    let opened = post(json!({ "scope": "work" }), "", Peer::new(LEGACY).greeting());
    let list = |claims| post(claims, opened.header("mcp-session-id").unwrap(), ("tools/list", json!({})));

    assert_eq!(list(json!({ "sub": "bob", "scope": "work" })).status(), 404);
    assert_mentions(&list(json!({ "scope": "work" })).text(), ["whoami"]);
    assert_mentions(&list(json!({})).text(), ["\"tools\":[]"]);
}

#[test]
fn a_caller_over_the_rate_gets_429_whichever_token_they_use() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup("requests_per_minute = 2"));
    let request = |user| list_tools(&server.url(), &issuer.token(user));
    assert_eq!(request("warm-up").status(), 200);

    assert_eq!(["ada", "ada", "bob"].map(|user| request(user).status()), [200; 3]);
    let refused = request("ada");
    assert_eq!(refused.status(), 429);
    assert!((1..=30).contains(&refused.header("retry-after").unwrap().parse::<u32>().unwrap()));
    assert_mentions(&refused.text(), ["auth.requests_per_minute"]);
}
