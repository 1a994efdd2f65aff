//! RSA decryption with PKCS #1 v1.5 padding. The key is already in the user's own configuration and
//! nobody else can ask for a decryption, so constant time would protect nothing.

use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;

use super::from_base64;

/// Go refuses a key under 1024 bits. One over 8192 would take us too long.
const KEY_BYTES: std::ops::RangeInclusive<usize> = 128..=1024;

pub(crate) struct PrivateKey {
    modulus: UBig,
    exponent: UBig,
}

impl PrivateKey {
    /// An unencrypted key in PKCS #1, PKCS #8 or OpenSSH form.
    pub(crate) fn parse(pem: &str) -> Option<PrivateKey> {
        let (label, rest) = pem.split_once("-----BEGIN ")?.1.split_once("-----")?;
        let bytes = from_base64(&rest.split_once("-----END ")?.0.replace([' ', '\t'], ""))?;
        let (modulus, exponent) = match label {
            "RSA PRIVATE KEY" => pkcs1(&bytes)?,
            "PRIVATE KEY" => pkcs1(der_fields(der_fields(&bytes).next()?).nth(2)?)?,
            "OPENSSH PRIVATE KEY" => openssh(&bytes)?,
            _ => return None,
        };
        let [modulus, exponent] = [modulus, exponent].map(UBig::from_be_bytes);
        let key = PrivateKey { modulus, exponent };
        (KEY_BYTES.contains(&key.length()) && key.exponent < key.modulus).then_some(key)
    }

    pub(crate) fn decrypt(&self, ciphertext: &[u8]) -> Option<Vec<u8>> {
        let ciphertext = UBig::from_be_bytes(ciphertext);
        if ciphertext >= self.modulus {
            return None;
        }
        let ring = ConstDivisor::new(self.modulus.clone());
        let padded = ring.reduce(ciphertext).pow(&self.exponent).residue().to_be_bytes();
        // The padding is 0, 2, at least eight nonzero bytes, and 0. The number drops the first 0.
        let end = padded.iter().position(|&byte| byte == 0)?;
        if padded.len() + 1 != self.length() || padded[0] != 2 || end <= 8 {
            return None;
        }
        Some(padded[end + 1..].to_vec())
    }

    fn length(&self) -> usize {
        self.modulus.to_be_bytes().len()
    }
}

fn pkcs1(der: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut fields = der_fields(der_fields(der).next()?);
    Some((fields.nth(1)?, fields.nth(1)?))
}

/// The contents of each tag-length-value field.
fn der_fields(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = match usize::from(bytes.split_off(..2)?[1]) {
            short @ ..0x80 => short,
            long => big_endian(bytes.split_off(..long - 0x80)?),
        };
        bytes.split_off(..length)
    })
}

fn openssh(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    // The cipher, its key derivation and options, and a count of one key.
    const UNENCRYPTED: &[u8] = b"openssh-key-v1\0\0\0\0\x04none\0\0\0\x04none\0\0\0\0\0\0\0\x01";
    let private = ssh_fields(bytes.strip_prefix(UNENCRYPTED)?).nth(1)?;
    let mut fields = ssh_fields(private.get(8..)?);
    fields.next().filter(|kind| kind == b"ssh-rsa")?;
    Some((fields.next()?, fields.nth(1)?))
}

fn ssh_fields(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = big_endian(bytes.split_off(..4)?);
        bytes.split_off(..length)
    })
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |total, &byte| total.saturating_mul(256) | usize::from(byte))
}
