//! What a remote `source` asks to have downloaded.

use std::fmt;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::redaction;

/// An address with no host means either, and both publish the same repositories.
const PUBLIC_REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

/// A source without its `//subdir`, and a version constraint. It is shown without credentials.
#[derive(Clone, PartialEq)]
pub struct Package {
    /// Up to the `?`.
    address: String,
    query: String,
    /// Only a registry has versions.
    constraint: Option<String>,
}

impl Package {
    /// Also returns the folder that `source` names within the package.
    pub fn parse(source: &str, constraint: Option<&str>) -> (Package, String) {
        let (path, query) = source.split_once('?').unwrap_or((source, ""));
        let after_scheme = path.find("://").map_or(0, |at| at + "://".len());
        let (address, subdir) = match path[after_scheme..].find("//") {
            Some(at) => path.split_at(after_scheme + at),
            None => (path, ""),
        };
        let mut package =
            Package { address: address.to_owned(), query: query.to_owned(), constraint: None };
        if package.is_in_registry() {
            package.constraint = constraint.map(|it| it.trim().to_owned());
        }
        (package, subdir.trim_matches('/').to_owned())
    }

    /// The `source` of a folder in it, with any credentials.
    pub fn source_of(&self, subdir: &str) -> String {
        let separator = if self.query.is_empty() { "" } else { "?" };
        format!("{}//{subdir}{separator}{}", self.address, self.query)
    }

    pub fn constraint(&self) -> Option<&str> {
        self.constraint.as_deref()
    }

    pub fn at_version(&self, version: &str) -> Package {
        Package { constraint: Some(version.to_owned()), ..self.clone() }
    }

    /// Whether it is like `[HOST/]NAMESPACE/NAME/SYSTEM`.
    pub fn is_in_registry(&self) -> bool {
        let is_name = |text: &&str| {
            !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "-_".contains(it))
        };
        let segments = self.address.split('/').collect_vec();
        let names = match segments.as_slice() {
            ["github.com" | "bitbucket.org", ..] => return false,
            [host, names @ ..] if host.contains('.') && !host.contains('@') => names,
            names => names,
        };
        self.query.is_empty() && names.len() == 3 && names.iter().all(is_name)
    }

    /// Whether it names one version, a commit or a tag like `v1.2.3`, which are taken not to move.
    pub fn is_pinned(&self) -> bool {
        if self.is_in_registry() {
            return self.exact_version().is_some();
        }
        let Some(reference) = self.reference() else { return false };
        let is_commit = reference.len() >= 7 && reference.chars().all(|it| it.is_ascii_hexdigit());
        let numbers = reference.trim_start_matches(|it: char| !it.is_ascii_digit()).split('.');
        let is_number = |it: &&str| it.starts_with(|it: char| it.is_ascii_digit());
        is_commit || numbers.take_while(is_number).count() >= 3
    }

    /// The branch, tag or commit.
    pub fn reference(&self) -> Option<String> {
        let (_, value) = self.parameters().find(|(name, _)| name == "ref")?;
        Some(value)
    }

    /// What a person would call it.
    pub fn name(&self) -> String {
        let location = self.location();
        let mut segments = location.rsplit('/');
        if self.is_in_registry() {
            segments.next();
        }
        segments.next().unwrap_or_default().to_owned()
    }

    /// The same for all the ways to write its address, and for all credentials.
    pub fn location(&self) -> String {
        let address = self.address.as_str();
        if self.is_in_registry() {
            let short = PUBLIC_REGISTRIES.iter().find_map(|host| address.strip_prefix(host));
            return short.unwrap_or(address).to_lowercase();
        }
        let address = address.split_once("::").map_or(address, |(_getter, rest)| rest);
        let address = address.split_once("://").map_or(address, |(_scheme, rest)| rest);
        let user = redaction::user_info(address).unwrap_or_default();
        let mut segments = address[user.len()..].split(['/', ':']).filter(|it| !it.is_empty());
        let host = segments.next().unwrap_or_default().trim_start_matches('@').to_lowercase();
        let path = segments.join("/");
        format!("{host}/{}", path.trim_end_matches(".git"))
    }

    /// Equal for packages that one download serves.
    pub fn key(&self) -> String {
        let selects = |name: &str| name != "depth" && !redaction::is_credential(name);
        let parameters = self.parameters().filter(|(name, _)| selects(name)).sorted();
        let parameters = parameters.map(|(name, value)| format!("{name}={value}")).join("&");
        let constraint = self.exact_version().or(self.constraint()).unwrap_or_default();
        let constraint = constraint.replace(char::is_whitespace, "");
        digest(format!("{}?{parameters}#{constraint}", self.location()).as_bytes())
    }

    pub fn has_credentials(&self) -> bool {
        redaction::credentials(&self.address, &self.query).next().is_some()
    }

    /// A program's `message` about it, without its credentials or those in any other URL.
    pub fn redact(&self, message: &str) -> String {
        redaction::message(message, &self.address, &self.query)
    }

    /// A program's `message` about no package, without the credentials in its URLs.
    pub fn redact_urls(message: &str) -> String {
        redaction::message(message, "", "")
    }

    fn exact_version(&self) -> Option<&str> {
        let version = self.constraint()?.trim_start_matches(['=', ' ', 'v']);
        let is_one = version.starts_with(|it: char| it.is_ascii_digit()) && !version.contains(',');
        is_one.then_some(version)
    }

    fn parameters(&self) -> impl Iterator<Item = (String, String)> {
        form_urlencoded::parse(self.query.as_bytes()).into_owned()
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", redaction::url(&self.address, &self.query))?;
        match &self.constraint {
            Some(constraint) => write!(f, " {constraint}"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A name for `bytes` that is the same on every machine.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn package(source: &str, constraint: Option<&str>) -> Package {
        Package::parse(source, constraint).0
    }

    #[test]
    fn spellings_of_one_package_share_a_key() {
        let key = |source| package(source, None).key();
        for same in [
            "github.com/team/net//a/b?ref=v1",
            "git::https://github.com/team/net.git?depth=1&ref=v1",
            "git::https://bot:hunter2@GitHub.com/team/net.git//a?ref=v1",
            "git@github.com:team/net.git?ref=v1&sshkey=c2VjcmV0",
            "git::ssh://git@github.com/team/net?ref=v1",
        ] {
            assert_eq!(key(same), key("github.com/team/net?ref=v1"), "{same}");
        }
        for other in
            ["github.com/team/net", "github.com/team/net?ref=v2", "github.com/a/net?ref=v1"]
        {
            assert_ne!(key(other), key("github.com/team/net?ref=v1"), "{other}");
        }

        let key = |source, constraint| package(source, Some(constraint)).key();
        let exact = key("team/net/aws", "1.2.0");
        assert_eq!(exact, key("registry.opentofu.org/Team/net/aws//a", "= v1.2.0"));
        assert_ne!(exact, key("example.com/team/net/aws", "1.2.0"));
        assert_ne!(exact, key("team/net/aws", "~> 1.2.0"));
    }

    #[test]
    fn branches_and_ranges_may_move() {
        let is_pinned = |it: &str| package(&format!("github.com/a/b?ref={it}"), None).is_pinned();
        assert!(["v1.2.3", "1.2.3-rc1", "net/v10.0.1", "3fa9c1d"].into_iter().all(is_pinned));
        assert!(!["main", "v1", "v1.2", "release-1.2.x", ""].into_iter().any(is_pinned));

        let is_pinned = |constraint| package("team/net/aws", constraint).is_pinned();
        assert!([Some("1.2.0"), Some("= 1.2.0-beta")].into_iter().all(is_pinned));
        assert!(![None, Some("~> 1.2.0"), Some(">= 1, < 2")].into_iter().any(is_pinned));
    }

    #[test]
    fn credentials_are_withheld() {
        for (source, shown) in [
            ("git::https://bot:p%40ss@host/a?ref=v1", "git::https://***@host/a?ref=v1"),
            ("git::https://t0ken@host/a//b", "git::https://***@host/a"),
            ("git@host:a/b.git?sshkey=c2VjcmV0", "git@host:a/b.git?sshkey=***"),
            ("https://host/a@1.zip?anything=s3cret", "https://host/a@1.zip?anything=***"),
        ] {
            assert_eq!(package(source, None).to_string(), shown);
        }
        let package = package("git::https://t0ken:p%40ss@host/a?ref=v1", None);
        assert_eq!(
            package.redact("t0ken with p@ss: 'https://t0ken:redacted@host/a'\n(http://b/c?sig=x1)"),
            "*** with ***: 'https://***@host/a'\n(http://b/c?sig=***"
        );
    }
}
