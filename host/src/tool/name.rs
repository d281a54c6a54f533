//! Names that every client accepts.

use sha2::{Digest, Sha256};

const MAX_LENGTH: usize = 64;

/// The name in `[A-Za-z0-9_-]{1,64}`. Other characters become `_`. A name that is too long, or that has lost
/// letters, ends in a hash of the whole, so that two such names stay apart.
pub fn legal_name(declared: &str) -> String {
    if declared.is_empty() || declared.len() > MAX_LENGTH || !declared.is_ascii() {
        return hashed_name(declared, declared);
    }
    declared.chars().map(legal_character).collect()
}

/// A legal name that starts like `declared` and ends in a hash of `identity`.
pub fn hashed_name(declared: &str, identity: &str) -> String {
    let suffix = format!("_{}", hex::encode(&Sha256::digest(identity)[..4]));
    declared.chars().map(legal_character).take(MAX_LENGTH - suffix.len()).chain(suffix.chars()).collect()
}

fn legal_character(c: char) -> char {
    if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }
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
