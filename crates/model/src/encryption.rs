//! Recognises the files that git-crypt, Ansible Vault and SOPS write.

use std::path::Path;

use crate::{Reader, System};

impl Reader<'_> {
    pub fn is_encrypted(&self, path: &Path) -> bool {
        #[derive(Clone)]
        struct IsEncrypted(bool);

        let find = |_| IsEncrypted(self.read(path).is_ok_and(|bytes| is_encrypted(&bytes)));
        self.memoize(path.to_owned(), find).0
    }
}

fn is_encrypted(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0GITCRYPT\0")
        || bytes.starts_with(b"$ANSIBLE_VAULT;")
        || str::from_utf8(bytes).is_ok_and(has_sops_checksum)
}

/// SOPS adds an encrypted `mac` to a file, in the file's own format.
fn has_sops_checksum(text: &str) -> bool {
    let is_mac =
        |start: usize| text[..start].trim_end_matches([' ', '"', ':', '=']).ends_with("mac");
    text.match_indices("ENC[").any(|(start, _)| is_mac(start)) && text.contains("sops")
}
