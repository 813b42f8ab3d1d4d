//! How near an address is to this machine.

use std::net::{IpAddr, Ipv4Addr};

/// Nearer ones come first. A server may send its client to its own network, or to a farther one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Network {
    /// Loopback; and link-local, where a cloud tells a machine its credentials.
    Machine,
    Private,
    Public,
}

impl Network {
    pub(crate) fn of(address: IpAddr) -> Self {
        let ipv4 = |high: u16, low: u16| Ipv4Addr::from((u32::from(high) << 16) | u32::from(low));
        match address.to_canonical() {
            IpAddr::V4(address) => match address.octets() {
                [0 | 127, ..] | [169, 254, ..] => Self::Machine,
                _ if address.is_private() => Self::Private,
                // Carrier NAT, protocol assignments, benchmarks, and multicast with all above it.
                [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..] => {
                    Self::Private
                }
                _ => Self::Public,
            },
            IpAddr::V6(address) => match address.segments() {
                // These stand for an IPv4 address: the old compatible form, NAT64, and 6to4.
                [0, 0, 0, 0, 0, 0, high, low]
                | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
                | [0x2002, high, low, ..] => Self::of(ipv4(high, low).into()),
                _ if address.is_unicast_link_local() => Self::Machine,
                [0x2000..0x4000, ..] => Self::Public,
                _ => Self::Private,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Network::{self, Machine, Private, Public};

    #[test]
    fn an_address_has_its_network_in_every_spelling() {
        let cases = [
            (
                Machine,
                "127.0.0.1 127.255.0.9 0.0.0.0 169.254.169.254 ::1 :: fe80::1",
            ),
            (
                Machine,
                "::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a9fe:a9fe 2002:7f00:1::",
            ),
            (
                Private,
                "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 192.0.0.8",
            ),
            (
                Private,
                "100.64.0.0 100.127.255.255 198.19.0.1 224.0.0.1 255.255.255.255",
            ),
            (
                Private,
                "fd00:ec2::254 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b:1::1 2002:a00:1::",
            ),
            (
                Public,
                "1.1.1.1 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 223.0.0.1",
            ),
            (Public, "2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101"),
        ];
        for (network, addresses) in cases {
            for address in addresses.split(' ') {
                assert_eq!(Network::of(address.parse().unwrap()), network, "{address}");
            }
        }
        assert!(Machine < Private && Private < Public);
    }
}
