//! IP addresses and prefixes. Terraform reads `010` as ten, where the standard library refuses it.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Cidr {
    pub(crate) address: u128,
    pub(crate) length: u32,
    /// Bits in an address: 32 or 128.
    pub(crate) width: u32,
}

impl Cidr {
    /// Host bits may be set, and are dropped.
    pub(crate) fn parse(text: &str) -> Option<Cidr> {
        let (address, length) = text.split_once('/')?;
        let host = Cidr::parse_address(address)?;
        let prefix = Cidr { length: parse_length(length, host.width)?, ..host };
        Some(Cidr { address: prefix.address & !prefix.host_mask(), ..prefix })
    }

    /// The prefix that holds just this address.
    pub(crate) fn parse_address(text: &str) -> Option<Cidr> {
        let without_zeros = text.split_inclusive(['.', ':']).map(|field| {
            let trimmed = field.trim_start_matches('0');
            let is_zero =
                field != trimmed && !trimmed.starts_with(|it: char| it.is_ascii_hexdigit());
            if is_zero { &field[field.len() - trimmed.len() - 1..] } else { trimmed }
        });
        let (address, width) = match without_zeros.collect::<String>().parse().ok()? {
            IpAddr::V4(address) => (address.to_bits().into(), 32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        Some(Cidr { address, length: width, width })
    }

    /// Ones in the bits that the prefix leaves free, which is also the number of its last host.
    pub(crate) fn host_mask(&self) -> u128 {
        u128::MAX.unbounded_shr(128 - (self.width - self.length))
    }

    pub(crate) fn last(&self) -> u128 {
        self.address | self.host_mask()
    }

    /// An address of this prefix's family. One that is IPv4 mapped into IPv6 counts as IPv4.
    pub(crate) fn ip(&self, address: u128) -> IpAddr {
        match self.width {
            32 => Ipv4Addr::from_bits(address as u32).into(),
            _ => Ipv6Addr::from_bits(address).to_canonical(),
        }
    }

    pub(crate) fn is_ipv4(&self) -> bool {
        self.ip(self.address).is_ipv4()
    }
}

pub(crate) fn parse_length(text: &str, width: u32) -> Option<u32> {
    text.parse().ok().filter(|&length| length <= width && !text.starts_with('+'))
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mapping_bits = if self.is_ipv4() { self.width - 32 } else { 0 };
        write!(f, "{}/{}", self.ip(self.address), self.length.saturating_sub(mapping_bits))
    }
}
