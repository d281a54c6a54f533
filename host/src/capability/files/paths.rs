//! Paths as a guest spells them, which is always the Unix way.

use std::path::Path;

pub fn guest_path(host: &Path) -> String {
    let host = host.to_string_lossy();
    if cfg!(windows) { windows_to_guest(&host) } else { host.into_owned() }
}

/// A guest with no folders is not told where home is, and so opens `~/x` as `/~/x`.
pub fn host_path(guest: &str) -> String {
    match guest {
        _ if is_within(guest, "/~") => guest[1..].to_owned(),
        _ if cfg!(windows) => guest_to_windows(guest),
        _ => guest.to_owned(),
    }
}

/// `C:\Users\me` is `/c/Users/me`, and `\\server\share` is `/unc/server/share`.
fn windows_to_guest(host: &str) -> String {
    let host = host.replace('\\', "/");
    match host.split_once(':') {
        Some((drive, rest)) => join("", &format!("{}/{rest}", drive.to_lowercase())),
        None => join("/unc", &host),
    }
}

fn guest_to_windows(guest: &str) -> String {
    let relative = guest.trim_start_matches('/');
    let (first, rest) = relative.split_once('/').unwrap_or((relative, ""));
    let host = match first {
        "unc" => format!("//{rest}"),
        drive if drive.len() == 1 => format!("{}:/{rest}", drive.to_uppercase()),
        _ => relative.to_owned(),
    };
    host.replace('/', "\\")
}

/// The absolute path, with `.` and `..` applied to the text alone.
pub fn join(base: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    format!("/{}", parts.join("/"))
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_map_both_ways() {
        for (host, guest) in [(r"C:\Users\me", "/c/Users/me"), (r"D:\", "/d"), (r"\\nas\docs\a b", "/unc/nas/docs/a b")]
        {
            assert_eq!(windows_to_guest(host), guest);
            assert_eq!(guest_to_windows(guest), host);
        }
    }

    #[test]
    fn a_folder_holds_only_whole_names() {
        assert_eq!(join("/a/b", "./c/../../d"), "/a/d");
        assert!(is_within("/a/b", "/a") && is_within("/a", "/a") && is_within("/a", "/"));
        assert!(!is_within("/ab", "/a"));
    }
}
