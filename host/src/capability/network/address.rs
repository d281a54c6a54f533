//! Which addresses a granted host name may lead to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::config::HostPattern;

/// Anyone can point a name at the user's own network, so such an address needs a grant of its own.
pub fn is_allowed(grants: &[HostPattern], address: IpAddr, port: u16) -> bool {
    let address = address.to_canonical();
    is_public(address) || grants.iter().any(|grant| grant.names_address(address, port))
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

/// From IANA's registry of special-purpose addresses.
fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        [0 | 224..=255, ..] // this network, multicast, reserved
            | [100, 64..=127, ..] // carrier-grade NAT, and many VPNs
            | [192, 0, 0, _] // protocol assignments
            | [198, 18..=19, ..] // benchmarking
            | [168, 63, 129, 16] // Azure's platform services
    );
    !(is_special
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // NAT64 and 6to4 reach the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
        // Teredo and other protocol assignments, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => false,
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(grant: &str, address: &str, port: u16) -> bool {
        is_allowed(&[grant.parse().unwrap()], address.parse().unwrap(), port)
    }

    #[test]
    fn a_name_or_wildcard_reaches_only_public_addresses() {
        for address in ["93.184.216.34", "2606:4700::1111", "64:ff9b::808:808", "::ffff:8.8.8.8"] {
            assert!(allowed("*", address, 443), "{address}");
        }
        let special = "127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 224.0.0.1 \
            255.255.255.255 168.63.129.16 :: ::1 fe80::1 fd00:ec2::254 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 \
            64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1";
        for address in special.split_whitespace() {
            assert!(!allowed("*", address, 443) && !allowed("example.com", address, 443), "{address}");
        }
    }

    #[test]
    fn a_special_address_is_reached_when_it_is_granted_as_such() {
        assert!(allowed("10.1.2.3", "10.1.2.3", 80) && !allowed("10.1.2.3", "10.1.2.4", 80));
        assert!(allowed("127.0.0.1:8080", "::ffff:127.0.0.1", 8080) && !allowed("127.0.0.1:8080", "127.0.0.1", 8081));
        assert!(allowed("localhost", "::1", 80) && !allowed("localhost", "192.168.1.1", 80));
    }
}
