//! IP address arithmetic.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};
use tfcond_value::{Type, Value};

use super::{Arguments, CallError, CallResult, declare};
use crate::Feature;
use crate::formats::network::Cidr;

declare! {
    /// Whether the prefix holds an address, or all of another prefix.
    cidrcontains(prefix: string, inner: string) -> bool = contains,
        needs(Feature::CidrContains), may_be_null();
    /// The address of a host in the prefix. A negative number counts from the end.
    cidrhost(prefix: string, host: number) -> string = host;
    /// The netmask of an IPv4 prefix.
    cidrnetmask(prefix: string) -> string = netmask;
    /// The subnet with that number, among those that are so many bits longer than the prefix.
    cidrsubnet(prefix: string, bits: number, subnet: number) -> string = subnet;
    /// Consecutive subnets of the prefix, each so many bits longer than it.
    cidrsubnets(prefix: string, bits: number [VARIADIC]) -> list(string) = subnets;
}

/// Terraform's own limit, in `cidrsubnets` only.
const MAX_EXTRA_BITS: i64 = 32;

fn prefix_argument(arguments: &Arguments<'_>) -> Result<Cidr, CallError> {
    let wanted = "a prefix such as \"10.0.0.0/16\" or \"fd00::/48\"";
    Cidr::parse(arguments.string(0)).ok_or_else(|| arguments.mismatch(0, wanted))
}

fn big_integer(arguments: &Arguments<'_>, index: usize) -> Result<IBig, CallError> {
    arguments.number(index).to_integer().ok_or_else(|| arguments.mismatch(index, "a whole number"))
}

fn contains(arguments: &Arguments<'_>) -> CallResult {
    let (outer, text) = (prefix_argument(arguments)?, arguments.string(1));
    let inner = Cidr::parse_address(text).or_else(|| Cidr::parse(text));
    let inner = inner.ok_or_else(|| arguments.mismatch(1, "an address or a prefix"))?;
    if outer.is_ipv4() != inner.is_ipv4() {
        return Err(CallError::new("one argument is IPv4, and the other IPv6"));
    }
    let ends = |it: Cidr| [it.address, it.last()].map(|address| it.ip(address));
    let [first, last] = ends(outer);
    Ok(ends(inner).iter().all(|end| (first..=last).contains(end)).into())
}

fn host(arguments: &Arguments<'_>) -> CallResult {
    let (prefix, number) = (prefix_argument(arguments)?, big_integer(arguments, 1)?);
    let last = prefix.host_mask();
    let host = if number < IBig::ZERO { number + last + 1 } else { number };
    // Terraform checks only the low 64 bits of the number, and reads those as signed.
    let is_allowed = host >= IBig::ZERO && IBig::from(low_bits(&host).cast_signed()) <= last.into();
    // In an IPv4-mapped prefix, it puts the number in the first 32 bits.
    let shift = if prefix.is_ipv4() { prefix.width - 32 } else { 0 };
    match merged(prefix, host, shift.into()) {
        Some(address) if is_allowed => Ok(prefix.ip(address).to_string().into()),
        _ => Err(CallError::at(1, format!("the hosts of {prefix} are numbered 0 to {last}"))),
    }
}

fn netmask(arguments: &Arguments<'_>) -> CallResult {
    let prefix = prefix_argument(arguments)?;
    if !prefix.is_ipv4() {
        return Err(CallError::at(0, "an IPv6 prefix has no netmask"));
    }
    Ok(prefix.ip(!prefix.host_mask()).to_string().into())
}

/// Terraform checks little here: it takes a negative number, and negative bits too.
fn subnet(arguments: &Arguments<'_>) -> CallResult {
    let (parent, bits) = (prefix_argument(arguments)?, arguments.integer(1)?);
    let number = big_integer(arguments, 2)?;
    let length = longer_by(parent, bits, 1)?;
    if (0..64).contains(&bits) && low_bits(&number) >> bits != 0 {
        let last = (1u64 << bits) - 1;
        return Err(CallError::at(2, format!("{bits} more bits give the subnets 0 to {last}")));
    }
    let address = merged(parent, number, i64::from(parent.width).abs_diff(length));
    let address = address.ok_or_else(|| CallError::at(2, "it does not fit in an address"))?;
    Ok(match u32::try_from(length) {
        Ok(length) => Cidr { address, length, ..parent }.to_string().into(),
        // What Go prints for a network that has no mask.
        Err(_) => "<nil>".into(),
    })
}

fn low_bits(number: &IBig) -> u64 {
    number.unsigned_abs() & u64::MAX
}

/// The prefix's address with the bits of a shifted number set in it, if that fits.
fn merged(prefix: Cidr, number: IBig, shift: u64) -> Option<u128> {
    // Any longer shift overflows just as well.
    let shifted = number << shift.min(256) as usize;
    let address = (shifted | IBig::from(prefix.address)).unsigned_abs();
    if address.bit_len() > prefix.width as usize {
        return None;
    }
    u128::try_from(&address).ok()
}

fn subnets(arguments: &Arguments<'_>) -> CallResult {
    let parent = prefix_argument(arguments)?;
    let mut subnets = Vec::new();
    // Terraform finds no room in a prefix that starts at zero, nor in an IPv4-mapped one.
    let is_mapped = parent.is_ipv4() && parent.width > 32;
    let mut last_taken = if is_mapped { None } else { parent.address.checked_sub(1) };
    let most_bits = if arguments.has(Feature::WideSubnets) { 128 } else { MAX_EXTRA_BITS };
    for index in 1..arguments.len() {
        let bits = arguments.integer(index)?;
        if !(1..=most_bits).contains(&bits) {
            return Err(arguments.mismatch(index, &format!("a number from 1 to {most_bits}")));
        }
        let mut subnet = Cidr { length: longer_by(parent, bits, index)? as u32, ..parent };
        let start = last_taken.and_then(|it| (it | subnet.host_mask()).checked_add(1));
        let no_room =
            || CallError::at(index, format!("{parent} has no room left for a /{}", subnet.length));
        subnet.address = start.filter(|&it| it <= parent.last()).ok_or_else(no_room)?;
        last_taken = Some(subnet.last());
        subnets.push(subnet.to_string().into());
    }
    Ok(Value::list(Type::String, subnets))
}

fn longer_by(prefix: Cidr, bits: i64, argument: usize) -> Result<i64, CallError> {
    let free = prefix.width - prefix.length;
    if bits > free.into() {
        return Err(CallError::at(argument, format!("{prefix} has only {free} bits left")));
    }
    Ok(i64::from(prefix.length) + bits)
}
