//! The text formats that functions read and write, each as Terraform has it.

pub(crate) mod charset;
pub(crate) mod csv;
pub(crate) mod document;
pub(crate) mod glob;
pub(crate) mod hcl;
pub(crate) mod json;
pub(crate) mod network;
pub(crate) mod outline;
mod pieces;
pub(crate) mod printf;
pub(crate) mod rsa;
pub(crate) mod time;
pub(crate) mod yaml;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(crate) fn to_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Line breaks may be anywhere.
pub(crate) fn from_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}
