//! Actions on files: through `std::fs` as a tool would, and through WASI for what libc would stop first.

use std::fs;
use std::time::Duration;

use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, NewTimestamp, OpenFlags, PathFlags};

use crate::{Action, Args, done, leak};

pub const ACTIONS: &[Action] = &[
    ("read", |args| Ok(fs::read_to_string(args.text("path"))?)),
    ("write", |args| done(fs::write(args.text("path"), args.text("text"))?)),
    ("remove", |args| done(fs::remove_file(args.text("path"))?)),
    ("make_folder", |args| done(fs::create_dir(args.text("path"))?)),
    ("rename", |args| done(fs::rename(args.text("path"), args.text("to"))?)),
    ("hard_link", |args| done(fs::hard_link(args.text("path"), args.text("to"))?)),
    ("list", |args| {
        let names = fs::read_dir(args.text("path"))?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        Ok(names.collect::<std::io::Result<Vec<_>>>()?.join(","))
    }),
    ("await_file", |args| {
        while !fs::exists(args.text("path"))? {
            std::thread::sleep(Duration::from_millis(10));
        }
        done(())
    }),
    ("read_at", |args| Ok(String::from_utf8(open(args, OpenFlags::empty())?.read(args.number("bytes", 4096), 0)?.0)?)),
    ("truncate_at", |args| done(open(args, OpenFlags::TRUNCATE)?)),
    ("symlink_at", |args| done(folder(args).symlink_at(args.text("to"), args.text("path"))?)),
    ("touch_at", |args| {
        done(folder(args).set_times_at(PathFlags::empty(), args.text("path"), NewTimestamp::Now, NewTimestamp::Now)?)
    }),
    ("leak_files", |args| leak(args, || fs::File::open(args.text("path")))),
];

fn folder(args: &Args) -> Descriptor {
    get_directories().into_iter().find(|(_, name)| name == args.text("folder")).expect("a granted folder").0
}

fn open(args: &Args, flags: OpenFlags) -> Result<Descriptor, wasip2::filesystem::types::ErrorCode> {
    folder(args).open_at(PathFlags::SYMLINK_FOLLOW, args.text("path"), flags, DescriptorFlags::READ)
}
