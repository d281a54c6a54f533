//! Puts the files under `embedded/` into the binary, so that it needs no checkout.
//!
//! That folder holds links to `wit/` and `guest-sdk/`, which `cargo package` replaces with what they lead to.
//! It would leave out a folder that has a `Cargo.toml`, so such a file is linked as `Cargo.toml.in`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What tools leave among the sources. `exclude` in Cargo.toml keeps the same out of the package.
const LITTER: [&str; 5] = ["node_modules", "__pycache__", ".mypy_cache", ".ruff_cache", ".DS_Store"];

fn main() -> io::Result<()> {
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    let (embedded, out) = (folder("CARGO_MANIFEST_DIR").join("embedded"), folder("OUT_DIR"));

    let mut entries = String::new();
    list(&embedded, "", &mut entries)?;
    fs::write(out.join("embedded.rs"), format!("&[\n{entries}]"))?;

    // `bindgen!` takes its path only as a literal.
    let wit = follow(embedded.join("wit"));
    let call = format!("wasmtime::component::bindgen!({{ path: {wit:?}, $($options)* }});");
    fs::write(out.join("bindgen.rs"), format!("macro_rules! bindgen_contract {{ ($($options:tt)*) => {{ {call} }} }}"))
}

fn list(folder: &Path, prefix: &str, entries: &mut String) -> io::Result<()> {
    let mut names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    for name in names.iter().map(|name| name.to_string_lossy()).filter(|name| !LITTER.contains(&name.as_ref())) {
        let path = follow(folder.join(name.as_ref()));
        println!("cargo::rerun-if-changed={}", path.display());
        if path.is_dir() {
            list(&path, &format!("{prefix}{name}/"), entries)?;
        } else {
            let name = format!("{prefix}{}", name.strip_suffix(".in").unwrap_or(&name));
            writeln!(entries, "({name:?}, include_bytes!({path:?})),").expect("a string can grow");
        }
    }
    Ok(())
}

/// On Windows, git checks a link out as a text file that holds its target.
fn follow(path: PathBuf) -> PathBuf {
    match fs::read_to_string(&path) {
        Ok(target) if target.starts_with("../") && !target.contains('\n') => path.with_file_name("").join(target),
        _ => path,
    }
}
