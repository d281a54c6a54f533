//! The web APIs, exceptions, and what a misbehaving script can and cannot do to its instance.

use super::*;

/// Serves one tool for each `(name, function body)`, with the first on line 2, and a counter.
fn serving(tools: &[(&str, &str)]) -> Setup {
    let tools: String =
        tools.iter().map(|(name, body)| format!("tool('{name}', {{}}, async () => {{ {body} }});\n")).collect();
    folder().file("tools.js", script(&format!("{tools}let calls = 0; tool('count', {{}}, () => ++calls);")))
}

#[test]
fn the_web_apis_are_there() {
    let body = "
        const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode('abc'));
        const zipped = new Blob(['z'.repeat(1 << 20)]).stream().pipeThrough(new CompressionStream('gzip'));
        const unzipped = new Response(zipped.pipeThrough(new DecompressionStream('gzip')));
        return [
          new URL('../b c?d=é', 'https://bücher.example/a/').href,
          new Uint8Array(digest).toHex().slice(0, 8),
          (await unzipped.text()).length,
          structuredClone(new Map([[1, btoa('hi')]])).get(1),
          crypto.getRandomValues(new Uint8Array(32)).some(Boolean),
        ];";
    let host = serving(&[("web", body)]).start();

    let expected = json!(["https://xn--bcher-kva.example/b%20c?d=%C3%A9", "ba7816bf", 1 << 20, "aGk=", true]);
    assert_eq!(call(&host, "web").structured()["result"], expected);
}

#[test]
fn timers_run_in_order() {
    let body = "
        const order = [];
        clearTimeout(setTimeout(() => order.push('cleared')));
        setTimeout((word) => order.push(word), 0, 'timeout');
        queueMicrotask(() => order.push('microtask'));
        await new Promise((resolve) => {
          const id = setInterval(() => order.push('tick') === 4 && (clearInterval(id), resolve()), 5);
        });
        await new Promise((resolve) => AbortSignal.timeout(200).addEventListener('abort', resolve));
        return order;";
    let host = serving(&[("timers", body)]).start();

    assert_eq!(call(&host, "timers").structured()["result"], json!(["microtask", "timeout", "tick", "tick"]));
}

#[test]
fn overdue_timers_run_in_the_order_that_they_fell_due() {
    let body = "
        const order = [];
        const busy = () => { for (const end = Date.now() + 30; Date.now() < end; ); };
        for (const delay of [0, 0, 5, 10]) setTimeout(() => order.push(delay), delay);
        setTimeout(busy);
        busy();
        await new Promise((resolve) => setTimeout(resolve, 50));
        return order;";
    let host = serving(&[("timers", body)]).start();

    for _ in 0..5 {
        assert_eq!(call(&host, "timers").structured()["result"], json!([0, 0, 5, 10]));
    }
}

#[test]
fn thousands_of_timers_fit_the_default_fuel() {
    let body = "
        const guarded = async () => {
          const id = setTimeout(() => {}, 60000);
          await new Promise((resolve) => setTimeout(resolve, 1));
          clearTimeout(id);
        };
        return (await Promise.all(Array.from({ length: 4000 }, guarded))).length;";
    let host = serving(&[("timers", body)]).start();

    assert_eq!(call(&host, "timers").structured()["result"], 4000);
}

#[test]
fn a_failure_gives_its_type_message_and_line_and_keeps_the_instance() {
    let cases: [(&str, &str, &[&str]); 9] = [
        ("null", "await 0; null.x;", &["TypeError", "null", "tools.js:2"]),
        ("cause", "throw new Error('outer', { cause: new RangeError('inner') });", &["outer", "by RangeError: inner"]),
        ("value", "throw { code: 7 };", &[r#"Uncaught {"code":7}"#]),
        ("node", "return process.env.HOME;", &["process is not defined", "`env`", "tools.js:5"]),
        ("deep", "const f = () => f() + 1; f();", &["too much recursion", "tools.js:6"]),
        ("cycle", "const a = {}; a.a = a; return a;", &["TypeError", "cyclic"]),
        ("late", "tool('more', {}, () => 1);", &["while the file loads"]),
        ("stuck", "await new Promise(() => {});", &["never settle"]),
        ("timer", "await new Promise(() => setTimeout(() => oops()));", &["never settle", "oops", "tools.js:10"]),
    ];
    let host = serving(&cases.map(|(name, body, _)| (name, body))).start();

    for (index, (name, _, phrases)) in cases.into_iter().enumerate() {
        call(&host, name).assert_error_mentions(phrases);
        assert_eq!(call(&host, "count").text(), (index + 1).to_string(), "after `{name}`");
    }
}

#[test]
fn leftover_work_does_not_hold_up_or_fail_a_call() {
    let leave = "setTimeout(() => {}, 1e9); Promise.reject(new Error('ignored')); \
                 setTimeout(() => { throw new Error('in the background'); }); return 'left';";
    let host = serving(&[("leave", leave), ("nap", "await new Promise((wake) => setTimeout(wake, 5));")]).start();

    assert_eq!(call(&host, "leave").text(), "left");
    call(&host, "nap").success();
    host.server.log_line(["Error: in the background"]);
}

#[test]
fn the_limits_are_the_hosts() {
    let objects = "return Array.from({ length: 1e6 }, (_, index) => ({ index, next: [] })).length;";
    let tools = [("objects", objects), ("spin", "for (;;);")];

    assert_eq!(call(&serving(&tools).start(), "objects").text(), "1000000", "the engine's own cap is 32 MiB");
    call(&serving(&tools).flags(["--memory", "48MiB"]).start(), "objects").assert_error_mentions(["limits.memory"]);
    call(&serving(&tools).flags(["--fuel", "500000000"]).start(), "spin").assert_error_mentions(["limits.fuel"]);
}

#[test]
fn a_kept_instance_does_not_grow_with_its_calls() {
    let echo = script("tool('echo', { input: { text: s.string() } }, ({ text }) => text);");
    let host = folder().file("echo.js", echo).flags(["--memory", "64MiB"]).start();

    let arguments = json!({ "text": "x".repeat(500_000) });
    for _ in 0..150 {
        host.call("echo", arguments.clone()).success();
    }
}
