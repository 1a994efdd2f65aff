//! Hashes, identifiers and decryption.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use tfcond_value::{Cause, Reason, Value};
use uuid::Uuid;

use super::encodings::{base64_argument, bytes_as_string};
use super::files::read;
use super::{Arguments, CallError, CallResult, declare};
use crate::formats::rsa::PrivateKey;
use crate::formats::to_base64;

declare! {
    /// The SHA-256 hash of the string, in Base64.
    base64sha256(string: string) -> string = |it| Ok(base64::<Sha256>(it.string(0)));
    /// The SHA-512 hash of the string, in Base64.
    base64sha512(string: string) -> string = |it| Ok(base64::<Sha512>(it.string(0)));
    /// A salted Blowfish hash of the string. Unknown until apply.
    bcrypt(string: string, cost: number [VARIADIC]) -> string = random;
    /// The SHA-256 hash of a file, in Base64.
    filebase64sha256(path: string) -> string
        = |it| read(it).map(base64::<Sha256>), reads_files();
    /// The SHA-512 hash of a file, in Base64.
    filebase64sha512(path: string) -> string
        = |it| read(it).map(base64::<Sha512>), reads_files();
    /// The MD5 hash of a file, in hexadecimal.
    filemd5(path: string) -> string = |it| read(it).map(hexadecimal::<Md5>), reads_files();
    /// The SHA-1 hash of a file, in hexadecimal.
    filesha1(path: string) -> string
        = |it| read(it).map(hexadecimal::<Sha1>), reads_files();
    /// The SHA-256 hash of a file, in hexadecimal.
    filesha256(path: string) -> string
        = |it| read(it).map(hexadecimal::<Sha256>), reads_files();
    /// The SHA-512 hash of a file, in hexadecimal.
    filesha512(path: string) -> string
        = |it| read(it).map(hexadecimal::<Sha512>), reads_files();
    /// The MD5 hash of the string, in hexadecimal.
    md5(string: string) -> string = |it| Ok(hexadecimal::<Md5>(it.string(0)));
    /// The text of a Base64 ciphertext, decrypted with an RSA private key in PEM form.
    rsadecrypt(ciphertext: string, key: string) -> string = decrypt;
    /// The SHA-1 hash of the string, in hexadecimal.
    sha1(string: string) -> string = |it| Ok(hexadecimal::<Sha1>(it.string(0)));
    /// The SHA-256 hash of the string, in hexadecimal.
    sha256(string: string) -> string = |it| Ok(hexadecimal::<Sha256>(it.string(0)));
    /// The SHA-512 hash of the string, in hexadecimal.
    sha512(string: string) -> string = |it| Ok(hexadecimal::<Sha512>(it.string(0)));
    /// A random UUID. Unknown until apply.
    uuid() -> string = random;
    /// The UUID of a name in a namespace: `dns`, `url`, `oid`, `x500` or another UUID.
    uuidv5(namespace: string, name: string) -> string = named_uuid;
}

fn base64<Hash: Digest>(bytes: impl AsRef<[u8]>) -> Value {
    to_base64(&Hash::digest(bytes)).into()
}

fn hexadecimal<Hash: Digest>(bytes: impl AsRef<[u8]>) -> Value {
    Hash::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

fn random(arguments: &Arguments<'_>) -> CallResult {
    let name = &arguments.call.name.text;
    Err(CallError::Unknown(Reason::new(
        Cause::Inherent,
        format!("{name} gives a new value during apply"),
    )))
}

fn named_uuid(arguments: &Arguments<'_>) -> CallResult {
    const BRACED_LENGTH: usize = 38;
    let namespace = match arguments.string(0) {
        "dns" => Some(Uuid::NAMESPACE_DNS),
        "url" => Some(Uuid::NAMESPACE_URL),
        "oid" => Some(Uuid::NAMESPACE_OID),
        "x500" => Some(Uuid::NAMESPACE_X500),
        // Terraform takes any two characters for the braces.
        text if text.len() == BRACED_LENGTH => {
            text.get(1..BRACED_LENGTH - 1).and_then(|it| it.parse().ok())
        }
        text => text.to_ascii_lowercase().parse().ok(),
    };
    let namespace =
        namespace.ok_or_else(|| arguments.mismatch(0, "dns, url, oid, x500 or a UUID"))?;
    let hash = Sha1::new().chain_update(namespace).chain_update(arguments.string(1)).finalize();
    Ok(uuid::Builder::from_sha1_bytes(std::array::from_fn(|index| hash[index]))
        .into_uuid()
        .to_string()
        .into())
}

/// No message quotes the key, which is a secret whether or not it is marked.
fn decrypt(arguments: &Arguments<'_>) -> CallResult {
    let ciphertext = base64_argument(arguments)?;
    if !arguments.string(1).contains("-----BEGIN ") {
        return Err(CallError::at(1, "it is not a key in PEM form"));
    }
    let unreadable = || {
        CallError::Unknown(Reason::new(Cause::Unsupported, "tfcond cannot read this private key"))
    };
    let key = PrivateKey::parse(arguments.string(1)).ok_or_else(unreadable)?;
    arguments.budget.spend(100_000);
    let message = key.decrypt(&ciphertext);
    bytes_as_string(
        message.ok_or_else(|| CallError::new("the key does not decrypt the ciphertext"))?,
    )
}
