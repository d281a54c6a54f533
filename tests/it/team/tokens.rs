//! Which access tokens get in, and what a client is told when one does not.

use std::time::{SystemTime, UNIX_EPOCH};

use super::issuer::{AUDIENCE, Issuer};
use super::*;

const METADATA: &str = "/.well-known/oauth-protected-resource";

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

#[test]
fn a_client_without_a_token_learns_where_to_sign_in() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup("[components.jobs]\nscopes = ['work', 'admin']"));

    let refused = list_tools(&server.url(), "");
    let challenge = format!("Bearer resource_metadata=\"https://mcp.example.com{METADATA}/mcp\"");
    assert_eq!((refused.status(), refused.header("www-authenticate")), (401, Some(challenge.as_str())));
    for path in [METADATA.to_owned(), format!("{METADATA}/mcp")] {
        let metadata: Value = get(&server, &path, "").text().parse().unwrap();
        assert_eq!(
            (&metadata["resource"], &metadata["authorization_servers"]),
            (&json!(AUDIENCE), &json!([issuer.url]))
        );
        assert_eq!(metadata["scopes_supported"], json!(["admin", "work"]));
    }
}

#[test]
fn only_a_current_token_from_the_issuer_for_this_server_gets_in() {
    let issuer = Issuer::under("/realms/team");
    let setup = issuer.setup("");
    let server = serve(&setup);
    for algorithm in ["RS256", "ES256", "EdDSA"] {
        let token = issuer.mint(algorithm, json!({ "aud": ["another", AUDIENCE], "nbf": now() + 10 }));
        assert_eq!(list_tools(&server.url(), &token).status(), 200, "{algorithm}");
    }

    let but = |claims| issuer.mint("RS256", claims);
    let (ada, bob) = (issuer.token("ada"), issuer.token("bob"));
    let spliced = format!("{}.{}", bob.rsplit_once('.').unwrap().0, ada.rsplit_once('.').unwrap().1);
    for (token, cause) in [
        (but(json!({ "exp": now() - 1 })), "expired"),
        (but(json!({ "exp": now() - 1000 })), "expired"),
        (but(json!({ "nbf": now() + 1000 })), "not valid yet"),
        (but(json!({ "iss": "https://login.example.com" })), "another issuer"),
        (but(json!({ "aud": "https://mcp.example.com/other" })), "another audience"),
        (but(json!({ "aud": null })), "needs the claims"),
        (but(json!({ "exp": null })), "needs the claims"),
        (but(json!({ "iss": null })), "needs the claims"),
        (but(json!({ "sub": null })), "needs the claims"),
        (but(json!({ "sub": "" })), "needs the claims"),
        (issuer.mint("none", json!({})), "not a JWT"),
        (issuer.mint("HS256", json!({})), "not a JWT"),
        (setup.http_token().unwrap(), "not a JWT"),
        (spliced, "current key"),
    ] {
        let refused = list_tools(&server.url(), &token);
        assert_eq!(refused.status(), 401, "{cause}");
        assert_mentions(refused.header("www-authenticate").unwrap(), ["invalid_token", cause, "resource_metadata"]);
        assert!(!server.log().contains(&token));
    }
}

#[test]
fn a_token_that_has_been_accepted_still_expires() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup(""));
    let mut token = String::new();
    eventually("a short-lived token is accepted", || {
        token = issuer.mint("ES256", json!({ "exp": now() + 2 }));
        list_tools(&server.url(), &token).status() == 200
    });
    eventually("it expires", || list_tools(&server.url(), &token).status() == 401);
}

#[test]
fn a_new_key_works_at_once_and_many_unknown_ones_share_a_fetch() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup(""));
    let (url, old) = (server.url(), issuer.token("ada"));
    assert_eq!(list_tools(&url, &old).status(), 200);
    issuer.order("rotate");
    assert_eq!([issuer.token("ada"), old].map(|token| list_tools(&url, &token).status()), [200, 200]);

    let stranger = Issuer::start().token("ada");
    std::thread::scope(|threads| {
        for _ in 0..40 {
            threads.spawn(|| assert_eq!(list_tools(&url, &stranger).status(), 401));
        }
    });
    assert!(issuer.order("fetches").parse::<u32>().unwrap() < 20);
}

#[test]
fn a_withdrawn_key_stops_working_for_tokens_that_were_accepted_before() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup("key_refresh = '1s'"));
    let old = issuer.token("ada");
    assert_eq!(list_tools(&server.url(), &old).status(), 200);
    issuer.order("rotate");
    issuer.order("withdraw");
    eventually("the old token is refused", || list_tools(&server.url(), &old).status() == 401);
}

#[test]
fn the_server_waits_for_the_issuer_and_then_outlasts_it() {
    let issuer = Issuer::start();
    issuer.order("down");
    let server = serve(&issuer.setup("key_refresh = '1s'"));
    let status = || list_tools(&server.url(), &issuer.token("ada")).status();
    assert_eq!((status(), get(&server, "/readyz", "").status()), (503, 503));
    server.log_line(["signing keys", "503"]);

    issuer.order("up");
    assert_eq!(status(), 200);
    eventually("it is ready", || get(&server, "/readyz", "").status() == 200);

    issuer.order("down");
    eventually("a refresh fails", || server.log().matches("signing keys").count() == 2);
    assert_eq!(status(), 200);
}

#[test]
fn a_mistaken_auth_table_is_explained() {
    let issuer = Issuer::start();
    let setup = Setup::empty().config(&issuer.config("").replace(&issuer.url, &format!("{}/", issuer.url)));
    serve(&setup).log_line(["`auth.issuer` must equal", &issuer.url]);

    setup.set_config(&issuer.config(""));
    let both = ["--http", "127.0.0.1:0", "--no-auth"];
    setup.run(both).assert_failure_mentions(["--no-auth", "[auth]"]);

    setup.set_config(&issuer.config("").replace("https:", "http:"));
    setup.run(["list"]).assert_failure_mentions(["audience", "https://"]);
}
