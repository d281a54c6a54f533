//! Reads the commonest arguments, which are strings, integers and booleans, from JSON.
//!
//! Any use of `serde_json`'s parser brings its float code, a third of a small component, which the host then
//! compiles at every reload. It also copies a string with escapes twice. Other types still go through it.

use std::borrow::Cow;

/// A value, and the text that follows it.
pub type Read<'json, T> = Result<(T, &'json str), String>;

pub trait Scalar<'json>: Sized {
    /// Reads the value that `json` starts with.
    fn read(json: &'json str) -> Read<'json, Self>;
}

impl<'json> Scalar<'json> for Cow<'json, str> {
    fn read(json: &'json str) -> Read<'json, Self> {
        json.strip_prefix('"').and_then(read_string).ok_or_else(|| "expected a string".to_owned())
    }
}

impl<'json> Scalar<'json> for String {
    fn read(json: &'json str) -> Read<'json, Self> {
        Cow::read(json).map(|(text, rest)| (text.into_owned(), rest))
    }
}

/// Starts after the opening quote. Borrows the text unless it holds escapes.
fn read_string(mut rest: &str) -> Option<(Cow<'_, str>, &str)> {
    let mut unescaped = String::new();
    loop {
        let (plain, from_mark) = rest.split_at_checked(find_mark(rest.as_bytes())?)?;
        let after_mark = from_mark.get(1..)?;
        let is_end = from_mark.as_bytes().first() == Some(&b'"');
        if unescaped.is_empty() {
            if is_end {
                return Some((Cow::Borrowed(plain), after_mark));
            }
            unescaped.reserve(rest.len());
        }
        unescaped.push_str(plain);
        if is_end {
            unescaped.shrink_to_fit();
            return Some((Cow::Owned(unescaped), after_mark));
        }
        let (letter, after) = read_escape(after_mark)?;
        unescaped.push(letter);
        rest = after;
    }
}

/// The first quote or backslash, found eight bytes at a time: metered code pays for each step.
#[inline(always)]
fn find_mark(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let mut rest = bytes;
    while let Some((word, after)) = rest.split_first_chunk::<8>() {
        let word = u64::from_le_bytes(*word);
        let (quotes, backslashes) = (word ^ (ONES * b'"' as u64), word ^ (ONES * b'\\' as u64));
        let zeros = (quotes.wrapping_sub(ONES) & !quotes | backslashes.wrapping_sub(ONES) & !backslashes) & (ONES << 7);
        if zeros != 0 {
            return Some(bytes.len() - rest.len() + zeros.trailing_zeros() as usize / 8);
        }
        rest = after;
    }
    rest.iter().position(|byte| matches!(byte, b'"' | b'\\')).map(|index| bytes.len() - rest.len() + index)
}

/// Starts after the backslash.
fn read_escape(escape: &str) -> Option<(char, &str)> {
    let (kind, rest) = escape.split_at_checked(1)?;
    let letter = match kind.as_bytes()[0] {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'\\' => '\\',
        b'/' => '/',
        b'"' => '"',
        b'u' => {
            let (first, rest) = read_code_unit(rest)?;
            let (second, rest) = match first {
                0xD800..0xDC00 => read_code_unit(rest.strip_prefix("\\u")?)?,
                _ => (0, rest),
            };
            return Some((char::decode_utf16([first, second]).next()?.ok()?, rest));
        }
        _ => return None,
    };
    Some((letter, rest))
}

fn read_code_unit(text: &str) -> Option<(u16, &str)> {
    let (digits, rest) = text.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}

impl<'json> Scalar<'json> for bool {
    fn read(json: &'json str) -> Read<'json, Self> {
        let (word, rest) = split_word(json);
        Ok((word.parse().map_err(|_| "expected true or false")?, rest))
    }
}

macro_rules! integers {
    ($($rust:ty),+) => {
        $(impl<'json> Scalar<'json> for $rust {
            fn read(json: &'json str) -> Read<'json, Self> {
                let (word, rest) = split_word(json);
                let refusal = |_| format!("expected an integer from {} to {}", Self::MIN, Self::MAX);
                Ok((word.parse().map_err(refusal)?, rest))
            }
        })+
    };
}

integers!(u8, u16, u32, u64, usize, i32, i64, isize);

fn split_word(json: &str) -> (&str, &str) {
    let end = json.bytes().position(|byte| byte == b',' || byte == b'}' || byte.is_ascii_whitespace());
    end.and_then(|end| json.split_at_checked(end)).unwrap_or((json, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_read_as_serde_json_reads_them() {
        let pieces = r#"a é 😀 u " \ \\ \" \/ \n \t \r \b \f \x \u0000 \u00e9 \ud83d \ude00 \ud83d\ude00 \u12"#;
        let pieces: Vec<&str> = pieces.split(' ').collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let inside: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let json = format!("\"{inside}\",");
            let mut values = serde_json::Deserializer::from_str(&json).into_iter::<String>();
            let expected = values.next().unwrap().ok().map(|text| (text, &json[values.byte_offset()..]));
            accepted += usize::from(expected.is_some());
            assert_eq!(String::read(&json).ok(), expected, "{json}");
        }
        assert!((5_000..19_000).contains(&accepted), "{accepted}");
    }
}
