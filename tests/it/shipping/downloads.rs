//! `add` over HTTPS: from a URL, and from a registry that hands out bearer tokens as the public ones do.

use super::*;

fn trusting(mock: &Mock) -> Setup {
    let setup = Setup::empty();
    let authority = offer(&setup, "authority.pem", mock.authority.as_ref().unwrap());
    setup.env("SSL_CERT_FILE", authority)
}

#[test]
fn a_url_needs_https_a_trusted_certificate_and_the_right_digest() {
    let wasm = says("which", "one");
    let plain = Mock::replying("never asked for");
    let (served, downgrade) = (wasm.clone(), plain.url("/which.wasm"));
    let mock = Mock::tls(move |request, out| match request.target.as_str() {
        "/which.wasm" => respond(out, 200, &[], &served),
        "/latest" => respond(out, 302, &[("location", "/which.wasm")], ""),
        "/downgrade.wasm" => respond(out, 302, &[("location", &downgrade)], ""),
        "/page.wasm" => respond(out, 200, &[], "<html>Sign in</html>"),
        "/huge.wasm" => out.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 99999999999\r\n\r\n"),
        _ => respond(out, 404, &[], ""),
    });
    let (setup, url) = (trusting(&mock), mock.url("/which.wasm"));

    Setup::empty().run(["add", &url]).assert_failure_mentions(["certificate"]);
    setup.run(["add", &plain.url("/which.wasm")]).assert_failure_mentions(["use https://"]);
    setup.run(["add", &mock.url("/downgrade.wasm")]).assert_failure_mentions(["redirect"]);
    setup.run(["add", &mock.url("/absent.wasm")]).assert_failure_mentions(["404"]);
    setup.run(["add", &mock.url("/page.wasm")]).assert_failure_mentions(["does not load"]);
    setup.run(["add", &mock.url("/huge.wasm")]).assert_failure_mentions(["larger than"]);
    setup.run(["add", &url, "--digest", &sha256(b"other")]).assert_failure_mentions([sha256(&wasm)]);
    let with_password = setup.run(["add", &url.replace("://", "://ada:sesame@")]);
    with_password.assert_failure_mentions(["password"]);
    assert!(!with_password.stderr.contains("sesame"));
    assert!(plain.requests().is_empty());
    assert_eq!(snapshot(&setup), []);

    setup.run(["add", &mock.url("/latest"), "--name", "which", "--digest", &sha256(&wasm)]).success();
    assert_eq!(answer(&setup, "which"), "one");
}

#[test]
fn a_registry_with_bearer_tokens_and_an_older_layout_works() {
    const JWT: &str = "eyJhbGciOiJSUzI1NiIsInR5cCI6IkpXVCJ9.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln";
    for token in ["opaque", JWT] {
        let mock = Mock::tls(move |request, out| {
            let wasm = says("which", "one");
            let manifest = |layer: &str| {
                let descriptor = |media| json!({ "mediaType": media, "digest": sha256(&wasm), "size": wasm.len() });
                json!({ "schemaVersion": 2, "config": descriptor("application/json"), "layers": [descriptor(layer)] })
            };
            let challenge =
                format!(r#"Bearer realm="https://{}/token",service="tests""#, request.header("host").unwrap());
            let body = match request.target.as_str() {
                target if target.starts_with("/token?") => json!({ "token": token }),
                _ if request.header("authorization") != Some(&format!("Bearer {token}")) => {
                    return respond(out, 401, &[("www-authenticate", &challenge)], "");
                }
                "/v2/which/manifests/latest" => manifest("application/vnd.wasm.content.layer.v1+wasm"),
                "/v2/image/manifests/latest" => manifest("application/vnd.oci.image.layer.v1.tar+gzip"),
                _ => return respond(out, 200, &[], &wasm),
            };
            respond(out, 200, &[], body.to_string())
        });
        let setup = trusting(&mock);
        setup.run(["add", &format!("{}/image", mock.address)]).assert_failure_mentions(["container image"]);
        setup.run(["add", &format!("{}/which", mock.address)]).success();
        assert_eq!(answer(&setup, "which"), "one");
    }
}
