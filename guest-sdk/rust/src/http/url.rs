//! An absolute HTTP or HTTPS URL, read as leniently as people paste them.

use std::fmt;

use anyhow::{Result, anyhow, ensure};
use fluent_uri::{Uri, UriRef};

/// Errors do not quote the URL, since its query may hold a secret.
pub struct Url(Uri<String>);

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let (text, hint) = (escape(text), "a URL starts with http:// or https:// and a host");
        let uri = Uri::parse(text.as_str()).map_err(|error| anyhow!("the URL is invalid ({error}); {hint}"))?;
        let authority = uri.authority().filter(|authority| !authority.host().is_empty());
        let is_http = ["http", "https"].iter().any(|scheme| uri.scheme().as_str().eq_ignore_ascii_case(scheme));
        let authority = authority.filter(|_| is_http).ok_or_else(|| anyhow!(hint))?;
        ensure!(!authority.has_userinfo(), "a URL cannot hold a user name or password; send them in a header");
        ensure!(!authority.host().contains('%'), "write the URL's host in ASCII, in its xn-- form if it has one");
        Ok(Self(uri.to_owned()))
    }

    pub fn join(&self, reference: &str) -> Result<Self> {
        let reference = escape(reference);
        let parsed = UriRef::parse(reference.as_str()).map_err(|error| anyhow!("the URL is invalid ({error})"))?;
        Self::parse(parsed.resolve_against(&self.0)?.as_str())
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme().as_str().eq_ignore_ascii_case("https")
    }

    pub fn authority(&self) -> &str {
        self.0.authority().map_or("", |authority| authority.as_str())
    }

    pub fn path_with_query(&self) -> String {
        let path = if self.0.path().is_empty() { "/" } else { self.0.path().as_str() };
        self.0.query().map_or_else(|| path.to_owned(), |query| format!("{path}?{query}"))
    }

    pub fn has_origin_of(&self, other: &Self) -> bool {
        self.is_https() == other.is_https() && self.authority().eq_ignore_ascii_case(other.authority())
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.as_str())
    }
}

/// Drops the fragment, and encodes what browsers accept but RFC 3986 does not.
fn escape(text: &str) -> String {
    let text = text.trim().split('#').next().unwrap_or_default();
    let host_start = text.find("//").filter(|at| !text[..*at].contains(['/', '?'])).map_or(0, |at| at + 2);
    let path_start = text[host_start..].find(['/', '?']).map_or(text.len(), |at| host_start + at);
    let mut escaped = String::with_capacity(text.len());
    for (at, byte) in text.bytes().enumerate() {
        let is_allowed = match byte {
            b'%' => text.as_bytes().get(at + 1..at + 3).is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit)),
            // Only round an IPv6 address.
            b'[' | b']' => host_start > 0 && at < path_start,
            _ => byte.is_ascii_graphic() && !br#""<>\^`{|}"#.contains(&byte),
        };
        if is_allowed {
            escaped.push(byte.into());
        } else {
            escaped.push_str(percent_encoding::percent_encode_byte(byte));
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_url_is_encoded_once() {
        let url = Url::parse(" HTTP://[::1]:8080/é%20x/100%?a[]=b|c\r\nd#top ").unwrap();
        assert_eq!(url.authority(), "[::1]:8080");
        assert_eq!(url.path_with_query(), "/%C3%A9%20x/100%25?a%5B%5D=b%7Cc%0D%0Ad");
    }

    #[test]
    fn what_is_not_a_web_address_is_refused_with_the_fix() {
        for (text, fix) in [
            ("example.com/page", "starts with http://"),
            ("ftp://example.com", "starts with http://"),
            ("https:///page", "and a host"),
            ("https://me:pw@example.com", "in a header"),
            ("https://bücher.example", "xn--"),
        ] {
            assert!(Url::parse(text).err().unwrap().to_string().contains(fix), "{text}");
        }
    }
}
