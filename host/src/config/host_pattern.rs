//! A granted network destination: `example.com`, `*.example.com`, `*` or an address, each with an optional port.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use url::Host;

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a host; write `example.com`, `*.example.com` or `127.0.0.1:8080`, with no scheme or path")]
pub struct PatternError(String);

#[derive(Debug, Clone, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct HostPattern {
    hosts: Hosts,
    /// Without one, every port.
    port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Hosts {
    Exactly(Host),
    /// Names that end in this, which starts with a dot.
    Below(String),
    Any,
}

impl HostPattern {
    pub fn matches(&self, host: &Host, port: u16) -> bool {
        self.has_port(port)
            && match (&self.hosts, host) {
                (Hosts::Any, _) => true,
                (Hosts::Exactly(Host::Domain(granted)), Host::Domain(name)) => granted == name.trim_end_matches('.'),
                (Hosts::Exactly(granted), _) => granted == host,
                (Hosts::Below(suffix), Host::Domain(name)) => name.trim_end_matches('.').ends_with(suffix),
                (Hosts::Below(_), _) => false,
            }
    }

    /// Whether this grants the address as such, and not through a name that anyone could point at it.
    pub fn names_address(&self, address: IpAddr, port: u16) -> bool {
        self.has_port(port)
            && match &self.hosts {
                Hosts::Exactly(Host::Ipv4(granted)) => address == *granted,
                Hosts::Exactly(Host::Ipv6(granted)) => address == *granted,
                Hosts::Exactly(Host::Domain(name)) => name == "localhost" && address.is_loopback(),
                Hosts::Below(_) | Hosts::Any => false,
            }
    }

    /// Whether this grants all that `wanted` does.
    pub fn covers(&self, wanted: &Self) -> bool {
        let has_ports = self.port.is_none() || self.port == wanted.port;
        has_ports
            && match (&self.hosts, &wanted.hosts) {
                (_, Hosts::Exactly(host)) => self.matches(host, wanted.port.unwrap_or_default()),
                (Hosts::Below(suffix), Hosts::Below(longer)) => longer.ends_with(suffix),
                (granted, _) => *granted == Hosts::Any,
            }
    }

    fn has_port(&self, port: u16) -> bool {
        self.port.is_none_or(|granted| granted == port)
    }
}

impl FromStr for HostPattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        let invalid = || PatternError(text.to_owned());
        if let Ok(address) = text.parse() {
            return Ok(Self { hosts: Hosts::Exactly(Host::Ipv6(address)), port: None });
        }
        let (name, port) = match text.rsplit_once(':') {
            Some((name, port)) if !text.ends_with(']') => (name, Some(port.parse().map_err(|_| invalid())?)),
            _ => (text, None),
        };
        let parse = |name: &str| Host::parse(name.trim_end_matches('.')).ok().filter(|_| !name.contains(['*', ',']));
        let hosts = match name.strip_prefix("*.").map(parse) {
            _ if name == "*" => Hosts::Any,
            Some(Some(Host::Domain(parent))) => Hosts::Below(format!(".{parent}")),
            Some(_) => return Err(invalid()),
            None => Hosts::Exactly(parse(name).ok_or_else(invalid)?),
        };
        Ok(Self { hosts, port })
    }
}

impl TryFrom<String> for HostPattern {
    type Error = PatternError;

    fn try_from(text: String) -> Result<Self, PatternError> {
        text.parse()
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::Exactly(host) => write!(f, "{host}")?,
            Hosts::Below(suffix) => write!(f, "*{suffix}")?,
            Hosts::Any => f.write_str("*")?,
        }
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_labels_and_its_port() {
        for (pattern, host, port, expected) in [
            ("API.Example.com", "api.example.com.", 443, true),
            ("example.com", "api.example.com", 443, false),
            ("*.example.com", "a.b.example.com", 80, true),
            ("*.example.com", "example.com", 80, false),
            ("*.example.com", "evilexample.com", 80, false),
            ("example.com:8443", "example.com", 443, false),
            ("[::1]:80", "[::1]", 80, true),
            ("::1", "[::1]", 81, true),
            ("*", "example.org", 1, true),
        ] {
            let matches = pattern.parse::<HostPattern>().unwrap().matches(&Host::parse(host).unwrap(), port);
            assert_eq!(matches, expected, "{pattern} against {host}:{port}");
        }
    }

    #[test]
    fn what_is_not_a_host_is_refused() {
        for text in
            ["", "https://example.com", "example.com/path", "a*.com", "*.1.2.3.4", "a.com:x", "a b", "a.com,b.com"]
        {
            assert!(text.parse::<HostPattern>().is_err(), "{text}");
        }
    }
}
