//! A guest without an SDK that does whatever a test asks of it, good or bad.
//!
//! Each tool is one small action, and `steps` runs several in one call. If granted, `PROBE_DESCRIBE` holds
//! the arguments of `steps` to run at load, and `PROBE_MANIFEST` holds the manifest. Under the name
//! `at-load-ACTION-PORT`, it describes its tools with that action's outcome.

#![expect(clippy::unit_arg, reason = "`done` lets an action fit on one line")]

mod faults;
mod features;
mod files;
mod network;
mod store;

use std::sync::atomic::{AtomicU64, Ordering};

use exports::mcp_wasm::tool::tools::{self, CallResult, Content};
use mcp_wasm::tool::notify;
use serde_json::{Value, json};

wit_bindgen::generate!({ path: "../../wit", world: "full", generate_all });

struct Probe;
export!(Probe);

type Outcome = Result<String, Box<dyn std::error::Error>>;
type Action = (&'static str, fn(&Args) -> Outcome);

const BASICS: &[Action] = &[
    ("echo", |args| Ok(args.text("text").repeat(args.number("times", 1) as usize))),
    ("now", |_| Ok(format!("{:?}", std::time::SystemTime::now()))),
    ("fail", |args| Err(args.text("text").into())),
    ("count", |_| Ok(count().to_string())),
    ("env", |_| Ok(Value::from_iter(std::env::vars()).to_string())),
    ("stdin", |_| Ok(std::io::read_to_string(std::io::stdin())?)),
    ("steps", steps),
    ("try", |args| done(steps(args))),
    ("progress", |args| {
        let value = args.0["value"].as_f64().unwrap_or_else(|| count() as f64);
        done(notify::progress(value, args.0["total"].as_f64(), args.0["text"].as_str()))
    }),
    ("log", |args| done(notify::log(args.text("level"), args.text("data")))),
    ("updated", |args| done(notify::resource_updated(args.text("uri")))),
];

fn actions() -> impl Iterator<Item = &'static Action> {
    [BASICS, faults::ACTIONS, files::ACTIONS, network::ACTIONS, store::ACTIONS].into_iter().flatten()
}

fn act(name: &str, args: &Value) -> Outcome {
    actions().find(|action| action.0 == name).ok_or("no such action")?.1(&Args(args))
}

/// Runs `steps`, each `[action, arguments]`, over again `times` times. Gives the last one's text.
fn steps(args: &Args) -> Outcome {
    let mut last = String::new();
    for _ in 0..args.number("times", 1) {
        for step in args.0["steps"].as_array().ok_or("no steps")? {
            last = act(step[0].as_str().ok_or("no action")?, &step[1])?;
        }
    }
    Ok(last)
}

/// The action gets the file `note` of the first granted folder, and the port on loopback.
fn act_at_load(ctx: &Value) -> Option<String> {
    let (action, port) = ctx["component"].as_str()?.strip_prefix("at-load-")?.split_once('-')?;
    let path = format!("{}/note", ctx["folders"][0].as_str().unwrap_or_default());
    Some(format!("{:?}", act(action, &json!({ "path": path, "url": format!("http://127.0.0.1:{port}/") }))))
}

/// How many times this instance has counted, this time included.
fn count() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed) + 1
}

/// Opens handles and never closes them: `times` of them, or until one is refused.
fn leak<T, E: Into<Box<dyn std::error::Error>>>(args: &Args, open: impl Fn() -> Result<T, E>) -> Outcome {
    done((0..args.number("times", u64::MAX)).try_for_each(|_| open().map(std::mem::forget)).map_err(Into::into)?)
}

fn done<T>(_: T) -> Outcome {
    Ok("done".into())
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).expect("the host sends JSON")
}

struct Args<'a>(&'a Value);

impl Args<'_> {
    fn text(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or_default()
    }

    fn number(&self, key: &str, default: u64) -> u64 {
        self.0[key].as_u64().unwrap_or(default)
    }
}

impl tools::Guest for Probe {
    fn describe(ctx: String) -> Result<Vec<tools::Tool>, String> {
        if let Ok(args) = std::env::var("PROBE_DESCRIBE") {
            act("steps", &parse(&args)).map_err(|error| error.to_string())?;
        }
        let seen = act_at_load(&parse(&ctx));
        let tool = |name: &str| tools::Tool {
            name: name.into(),
            description: seen.clone().unwrap_or_else(|| format!("The probe's {name} action.")),
            input_schema: json!({ "type": "object" }).to_string(),
            extra: None,
        };
        Ok(actions().map(|action| action.0).chain(["ask"]).map(tool).collect())
    }

    fn call(name: String, args: String, ctx: String) -> CallResult {
        let args = parse(&args);
        if name == "ask" {
            let extra = features::ask(&args, &ctx);
            return CallResult { content: vec![Content::Text(ctx)], is_error: false, extra };
        }
        let outcome = act(&name, &args);
        let is_error = outcome.is_err();
        CallResult {
            content: vec![Content::Text(outcome.unwrap_or_else(|error| error.to_string()))],
            is_error,
            extra: None,
        }
    }
}
