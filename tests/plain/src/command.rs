//! An ordinary command-line program. Its first argument says what to do.

use std::io::{Write, stdin, stdout};
use std::{env, fs, io, process};

fn main() -> io::Result<()> {
    let arguments: Vec<String> = env::args().collect();
    match arguments.get(1).map(String::as_str) {
        Some("upper") => print!("{}", io::read_to_string(stdin())?.to_uppercase()),
        Some("read") => print!("{}", fs::read_to_string(&arguments[2])?),
        Some("bytes") => stdout().write_all(b"a\xffb")?,
        Some("flood") => (0..3_000).try_for_each(|_| stdout().write_all(&[b'x'; 1_000]))?,
        Some("spin") => loop {
            std::hint::black_box(());
        },
        Some("exit") => {
            println!("so far");
            eprintln!("a complaint");
            process::exit(arguments[2].parse().unwrap_or(1));
        }
        _ => print!("{arguments:?}"),
    }
    Ok(())
}
