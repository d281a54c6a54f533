//! The example tools, as a client uses them.

use std::fs;

use crate::harness::*;

#[test]
fn the_first_example_repeats() {
    let host = TestHost::with(["repeat"]).start();
    assert_eq!(host.call("repeat", json!({ "phrase": "ha" })).text(), "haha");
    assert_eq!(host.call("repeat", json!({ "phrase": "ha", "times": 3 })).text(), "hahaha");
}

#[test]
fn the_time_is_told_in_the_hosts_zone_or_any_other() {
    let host = TestHost::with(["time"]).env("TZ", "Asia/Kolkata").start();
    let time = |zone: &str| host.call("get_current_time", json!({ "timezone": zone }));
    let minute = || run(std::process::Command::new("date").args(["-u", "+%Y-%m-%dT%H:%M"])).success().trim().to_owned();

    let (before, told, after) = (minute(), time("UTC").text(), minute());
    assert!((before.as_str()..=after.as_str()).contains(&&told[..16]) && told.ends_with("+00:00"), "{told}");
    assert_mentions(&time("asia/kathmandu").text(), ["+05:45"]);
    assert_mentions(&host.call("get_current_time", json!({})).text(), ["+05:30"]);
    time("Tokyo").assert_error_mentions(["not an IANA time zone", "Asia/Tokyo"]);
}

#[test]
fn format_json_changes_only_white_space() {
    let host = TestHost::with(["text"]).start();
    let format = |json: &str| host.call("format_json", json!({ "json_string": json }));

    let formatted = format(r#"{"z":123456789012345678901234567890,"a":[1.10,1e999],"é":"日本","z":{}}"#).text();
    let expected = "{\n  \"z\": 123456789012345678901234567890,\n  \"a\": [\n    1.10,\n    1e999\n  ],\n  \"é\": \"日本\",\n  \"z\": {}\n}";
    assert_eq!(formatted, expected);
    assert_eq!(host.call("format_json", json!({ "json_string": "[1]", "indent": 4 })).text(), "[\n    1\n]");
    format("{\n  \"日本\": x\n}").assert_error_mentions(["line 2, column 9"]);
    format("").assert_error_mentions(["line 1, column 1"]);
}

#[test]
fn text_is_measured_in_unicode_characters() {
    let host = TestHost::with(["text"]).start();
    let stats = |text: &str| host.call("text_stats", json!({ "text": text })).structured();
    let expected = json!({
        "lines": 2, "words": 3, "characters": 13, "characters_without_spaces": 10,
        "average_word_length": 3.33, "average_line_length": 5.5,
    });
    assert_eq!(stats("héllo you\n日本\n"), expected);
    assert_eq!((&stats("")["lines"], &stats("")["average_word_length"]), (&json!(0), &json!(0.0)));

    let count = |arguments| host.call("word_count", arguments);
    assert_eq!(count(json!({ "text": "字".repeat(20_000) })).structured(), json!({ "result": 20_000 }));
    count(json!({ "text": "a".repeat(20_001) })).assert_error_mentions(["text", "20000"]);
    count(json!({ "text": "a", "other": 1 })).assert_error_mentions(["other"]);
}

fn with_files(files: &[(&str, &[u8])]) -> TestHost {
    let setup = TestHost::with(["files"]).config("components.files.read = ['{files}']");
    files.iter().for_each(|(name, contents)| setup.put(setup.files().join(name), contents));
    setup.start()
}

#[test]
fn search_files_follows_the_glob_and_says_when_it_cut() {
    let host =
        with_files(&[("a.md", b"abc"), ("B.MD", b""), ("src/c.md", b""), ("src/deep/d.rs", b""), ("x/e.rs", b"")]);
    std::os::unix::fs::symlink(".", host.setup.files().join("loop")).unwrap();
    let search = |pattern: &str, max_results: usize| {
        host.call("search_files", json!({ "directory": "~", "pattern": pattern, "max_results": max_results }))
    };
    let names = |pattern| {
        let paths = strings(&search(pattern, 20).structured()["matches"], "path");
        paths.join(" ").replace(&host.setup.expand("{files}/"), "")
    };

    assert_eq!(names("*.md"), "B.MD a.md");
    assert_eq!(names("*.MD"), "B.MD");
    assert_eq!(names("**/*.md"), "B.MD a.md src/c.md");
    assert_eq!(names("src/**/*.{rs,md}"), "src/c.md src/deep/d.rs");
    assert_eq!(names("*/*.rs"), "x/e.rs");
    assert_eq!(names("**/"), "src x src/deep");

    let all = search("*", 5).structured();
    assert_eq!(strings(&all["matches"], "kind"), ["file", "file", "symlink", "directory", "directory"]);
    assert_eq!((&all["matches"][1]["size"], &all["truncated"]), (&json!(3), &json!(false)));
    assert_eq!(search("*", 4).structured()["truncated"], true);
    assert_mentions(&search("*", 4).text(), ["cut at 4"]);
    assert_mentions(&search("*.rs", 20).text(), ["**/*.rs"]);
    search("[", 20).assert_error_mentions(["unclosed"]);

    let search_in = |directory| host.call("search_files", json!({ "directory": directory, "pattern": "*.rs" }));
    assert_mentions(&search_in("~/src/deep/").text(), ["src/deep/d.rs"]);
    search_in("~/missing").assert_error_mentions(["does not exist"]);
    search_in("~/a.md").assert_error_mentions(["not a folder"]);
    search_in("~/..").assert_error_mentions(["outside the granted folders"]);

    let file = fs::File::open(host.setup.files().join("a.md")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000)).unwrap();
    assert_eq!(search("a.md", 20).structured()["matches"][0]["modified"], "2001-09-09T01:46:40Z");
}

#[test]
fn outside_the_granted_folders_the_file_tools_give_the_grant() {
    let host = with_files(&[]);
    let outside = host.setup.expand("{root}/other");
    host.setup.put(format!("{outside}/a.txt"), "private");

    let searched = host.call("search_files", json!({ "directory": outside, "pattern": "*" }));
    searched.assert_error_mentions(["outside the granted folders", "grant", &format!("--read {outside}")]);
    let read = host.call("read_file", json!({ "path": format!("{outside}/a.txt") }));
    read.assert_error_mentions(["outside the granted folders", &format!("--read {outside}")]);
}

#[test]
fn with_no_grant_at_all_a_path_under_home_gets_the_right_grant() {
    let host = TestHost::with(["files"]).start();
    fs::create_dir(host.setup.files().join("project")).unwrap();
    let refused = host.call("search_files", json!({ "directory": "~/project", "pattern": "*" }));
    refused.assert_error_mentions(["no folder has been granted", "--read"]);
    let text = refused.all_text();
    let advice = text.split_once("--read").unwrap().1;
    assert!(advice.contains("/project") && !advice.contains("/~"), "{text}");
}

#[test]
fn read_file_reads_text_as_people_save_it() {
    let host = with_files(&[
        ("plain.txt", "é\r\n".as_bytes()),
        ("marked.txt", "\u{feff}é\r\n".as_bytes()),
        ("wide.txt", b"\xff\xfe\xe9\0\r\0\n\0"),
        ("empty.txt", b""),
        ("latin.txt", b"caf\xe9"),
        ("Photo.PNG", b"\x89PNG"),
    ]);
    let read = |path: &str| host.call("read_file", json!({ "path": host.setup.expand(path) }));

    for path in ["{files}/plain.txt", "~/marked.txt", "~/wide.txt"] {
        assert_eq!(read(path).text(), "é\r\n", "{path}");
    }
    assert_eq!(read("~/empty.txt").text(), "");
    assert_eq!(read("~/Photo.PNG").success()["content"][0]["mimeType"], "image/png");
    read("~/latin.txt").assert_error_mentions(["save it as UTF-8"]);
    read("~/missing.txt").assert_error_mentions(["does not exist"]);
    read("~").assert_error_mentions(["not a file"]);
    read("./plain.txt").assert_error_mentions(["relative", &host.setup.expand("{files}/plain.txt")]);
}

/// Joins the pages of a long result by following each one's advice.
fn all_pages(page_at: impl Fn(u64) -> String) -> (String, usize) {
    let (mut whole, mut offset, mut pages) = (String::new(), 0, 0);
    loop {
        let page = page_at(offset);
        pages += 1;
        let Some((text, advice)) = page.split_once("\n\n[Cut at ") else { return (whole + &page, pages) };
        whole += text;
        offset = advice.rsplit(' ').next().unwrap().trim_end_matches(".]").parse().unwrap();
    }
}

#[test]
fn a_long_file_is_read_in_pages_that_lose_nothing() {
    let text = "日😀本".repeat(90_001) + "end";
    let wide: Vec<u8> = format!("\u{feff}a{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let host = with_files(&[("long.txt", format!("a{text}").as_bytes()), ("wide.txt", &wide)]);
    for (path, pages) in [("~/long.txt", 3), ("~/wide.txt", 2)] {
        let read = all_pages(|offset| host.call("read_file", json!({ "path": path, "offset": offset })).text());
        assert!(read == (format!("a{text}"), pages), "{path}");
    }
}

#[test]
fn a_note_is_overwritten_by_title_and_outlives_the_server() {
    let (title, uri) = ("Q&A / été 100%", "note://Q%26A%20%2F%20%C3%A9t%C3%A9%20100%25");
    let setup = TestHost::with(["notes"]);
    let host = setup.start();
    assert_mentions(&host.call("save_note", json!({ "title": title, "body": "first" })).text(), ["Saved", uri]);
    host.result("resources/subscribe", json!({ "uri": uri }));
    assert_mentions(&host.call("save_note", json!({ "title": title, "body": "second" })).text(), ["Overwrote"]);
    assert_eq!(host.incoming("notifications/resources/updated")["params"]["uri"], uri);
    drop(host);

    let host = setup.start();
    assert_eq!(host.call("list_notes", json!({})).structured(), json!({ "result": [title] }));
    assert_eq!(host.result("resources/read", json!({ "uri": uri }))["contents"][0]["text"], "second");
    let review = host.result("prompts/get", json!({ "name": "review", "arguments": { "title": title } }));
    assert_mentions(review["messages"][0]["content"]["text"].as_str().unwrap(), [title, "second"]);
    let typed = json!({ "ref": { "type": "ref/resource", "uri": "note://{title}" }, "argument": { "name": "title", "value": "q&" } });
    assert_eq!(host.result("completion/complete", typed)["completion"]["values"], json!([title]));
    host.call("read_note", json!({ "title": "q&a" })).assert_error_mentions(["no note", title]);

    host.call("delete_note", json!({ "title": title })).success();
    host.error("resources/read", json!({ "uri": uri }));
}

#[test]
fn fetch_returns_what_a_model_can_read() {
    let mock = Mock::start(|request, out| {
        let (content_type, body): (_, Vec<u8>) = match request.target.as_str() {
            "/old" => return respond(out, 301, &[("location", "/page")], ""),
            "/page" => {
                ("text/html", b"<meta charset=latin1><script>x()</script><h1>Caf\xe9</h1><a href=/m>Menu</a>".into())
            }
            "/long" => ("text/plain", "é".repeat(120_000).into()),
            "/huge" => ("text/plain", vec![b'a'; 6_000_000]),
            "/image" => ("image/png", b"\x89PNG".into()),
            "/archive" => ("application/zip", b"PK\x03\x04\0\0".into()),
            _ => return respond(out, 404, &[], "no such page"),
        };
        respond(out, 200, &[("content-type", content_type)], body)
    });
    let host = TestHost::with(["fetch"]).config(&format!("components.fetch.net = ['{}']", mock.address)).start();
    let fetch = |path| host.call("fetch", json!({ "url": mock.url(path) }));

    assert_eq!(fetch("/old").text(), "# Café\n\n[Menu](/m)");
    assert_mentions(&host.call("fetch", json!({ "url": mock.url("/page"), "raw": true })).text(), ["<h1>Café</h1>"]);
    let long = all_pages(|offset| host.call("fetch", json!({ "url": mock.url("/long"), "offset": offset })).text());
    assert!(long == ("é".repeat(120_000), 3));
    assert_mentions(&fetch("/huge").text(), ["Only the first 5000000 bytes"]);
    assert_eq!(fetch("/image").success()["content"][0]["type"], "image");
    fetch("/archive").assert_error_mentions(["binary", "application/zip"]);
    fetch("/gone").assert_error_mentions(["404", "no such page"]);
    host.call("fetch", json!({ "url": "page.html" })).assert_error_mentions(["starts with http://"]);
}

#[test]
fn fetch_is_not_redirected_to_a_host_without_a_grant() {
    let other = Mock::replying("private");
    let location = other.url("/");
    let granted = Mock::start(move |_, out| respond(out, 302, &[("location", &location)], ""));
    let host = TestHost::with(["fetch"]).config(&format!("components.fetch.net = ['{}']", granted.address)).start();

    let refused = host.call("fetch", json!({ "url": granted.url("/") }));
    refused.assert_error_mentions(["not been granted", &format!("--net {}", other.address)]);
    assert!(other.requests().is_empty());
}

#[test]
fn a_chart_is_a_png_image_that_follows_its_data() {
    let host = TestHost::with(["chart"]).start();
    let draw = |kind: &str, values: Value| {
        host.call("draw_chart", json!({ "kind": kind, "labels": ["Jan", "Feb"], "series": [{ "values": values }] }))
    };
    let image = |kind, values| draw(kind, values).success()["content"][0].clone();

    let bars = image("bar", json!([1, -2.5]));
    assert_eq!((&bars["type"], &bars["mimeType"]), (&json!("image"), &json!("image/png")));
    // The signature, then a header for 960 by 540 pixels.
    assert!(bars["data"].as_str().unwrap().starts_with("iVBORw0KGgoAAAANSUhEUgAAA8AAAAIc"));
    assert!(bars != image("bar", json!([-2.5, 1])) && bars != image("line", json!([1, -2.5])));
    draw("bar", json!([1])).assert_error_mentions(["1 values", "2 labels"]);
}
