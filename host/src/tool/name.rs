//! Names that every client accepts.

use sha2::{Digest, Sha256};

const MAX_LENGTH: usize = 64;

/// The name in `[A-Za-z0-9_-]{1,64}`. Other characters become `_`. A name that is too long, or that has lost
/// letters, ends in a hash of the whole, so that two such names stay apart.
pub fn legal_name(declared: &str) -> String {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut name: String = declared.chars().map(|c| if is_legal(c) { c } else { '_' }).collect();
    if name.is_empty() || name.len() > MAX_LENGTH || !declared.is_ascii() {
        let suffix = format!("_{}", hex::encode(&Sha256::digest(declared)[..4]));
        name.truncate(MAX_LENGTH - suffix.len());
        name.push_str(&suffix);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_legal_and_stay_apart() {
        assert_eq!(legal_name("get-time_2"), "get-time_2");
        assert_eq!(legal_name("a.b"), "a_b");
        let long = "x".repeat(64);
        assert_eq!(legal_name(&long), long);
        assert_eq!(legal_name(&format!("{long}a")).len(), 64);
        assert_ne!(legal_name(&format!("{long}a")), legal_name(&format!("{long}b")));
        assert_ne!(legal_name("天気"), legal_name("時間"));
    }
}
