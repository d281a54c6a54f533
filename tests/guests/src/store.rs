//! Actions on `wasi:keyvalue`. Values are text, and answers are JSON.

use serde_json::json;

use crate::wasi::keyvalue::store::{self, Bucket, Error};
use crate::wasi::keyvalue::{atomics, batch};
use crate::{Action, Args, count, done, leak};

pub const ACTIONS: &[Action] = &[
    ("set", |args| {
        let key = args.0["key"].as_str().map_or_else(|| count().to_string(), str::to_owned);
        done(bucket(args)?.set(&key, &value(args))?)
    }),
    ("get", |args| Ok(json!(bucket(args)?.get(args.text("key"))?.map(text)).to_string())),
    ("exists", |args| Ok(bucket(args)?.exists(args.text("key"))?.to_string())),
    ("delete", |args| done(bucket(args)?.delete(args.text("key"))?)),
    ("increment", |args| Ok(atomics::increment(&bucket(args)?, args.text("key"), args.number("by", 1))?.to_string())),
    ("keys", |args| {
        let bucket = bucket(args)?;
        let mut page = bucket.list_keys(None)?;
        let mut keys = page.keys;
        while page.cursor.is_some() {
            page = bucket.list_keys(page.cursor)?;
            keys.append(&mut page.keys);
        }
        Ok(json!(keys).to_string())
    }),
    ("set_many", |args| {
        let entries: Vec<_> = keys(args).into_iter().map(|key| (key, value(args))).collect();
        done(batch::set_many(&bucket(args)?, &entries)?)
    }),
    ("get_many", |args| {
        let entries = batch::get_many(&bucket(args)?, &keys(args))?.into_iter();
        Ok(json!(entries.map(|entry| entry.map(|(_, value)| text(value))).collect::<Vec<_>>()).to_string())
    }),
    ("delete_many", |args| done(batch::delete_many(&bucket(args)?, &keys(args))?)),
    ("leak_buckets", |args| leak(args, || bucket(args))),
];

fn bucket(args: &Args) -> Result<Bucket, Error> {
    store::open(args.text("bucket"))
}

fn value(args: &Args) -> Vec<u8> {
    args.text("value").repeat(args.number("times", 1) as usize).into_bytes()
}

fn keys(args: &Args) -> Vec<String> {
    serde_json::from_value(args.0["keys"].clone()).expect("a list of keys")
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}
