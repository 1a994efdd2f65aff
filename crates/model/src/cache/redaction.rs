//! Keeps the credentials in a module's source out of messages.
//!
//! Sources such as `git::git@host:path` are not URLs, so no URL parser takes them apart.

use itertools::Itertools;
use percent_encoding::percent_decode_str;

const WITHHELD: &str = "***";

/// The parameters whose values are shown. Any other may be a credential.
const HARMLESS: [&str; 8] =
    ["archive", "checksum", "depth", "digest", "ref", "rev", "tag", "version"];

/// A shorter credential would also be found within ordinary words.
const SHORTEST_SEARCHED: usize = 4;

/// Whether a parameter is known to grant access, and so says nothing of what is downloaded.
pub(super) fn is_credential(name: &str) -> bool {
    let name = name.to_lowercase();
    ["sshkey", "aws_access_", "token", "secret", "password"].iter().any(|it| name.contains(it))
}

/// What stands before the `@` of the host, in an address without its scheme.
pub(super) fn user_info(address: &str) -> Option<&str> {
    let (authority, _) = address.split_once('/').unwrap_or((address, ""));
    if let Some((user, _host)) = authority.rsplit_once('@') {
        return Some(user);
    }
    // A password with a bare `/` makes no URL, but is a password still.
    let (_, port) = authority.split_once(':')?;
    let (user, _host) = address.rsplit_once('@')?;
    port.parse::<u16>().is_err().then_some(user)
}

pub(super) fn url(address: &str, query: &str) -> String {
    let mut shown = match secret_user(address) {
        Some(user) => address.replacen(&format!("{user}@"), &format!("{WITHHELD}@"), 1),
        None => address.to_owned(),
    };
    if !query.is_empty() {
        let parameter = |text: &str| match text.split_once('=') {
            Some((name, _)) if HARMLESS.contains(&name) => text.to_owned(),
            Some((name, _)) => format!("{name}={WITHHELD}"),
            None => WITHHELD.to_owned(),
        };
        shown += &format!("?{}", query.split('&').map(parameter).join("&"));
    }
    shown
}

/// `text` without the credentials of any URL in it, nor those of this source wherever they stand.
pub(super) fn message(text: &str, address: &str, query: &str) -> String {
    let word = |word: &str| {
        if !word.contains("://") {
            return word.to_owned();
        }
        let (address, query) = word.split_once('?').unwrap_or((word, ""));
        url(address, query)
    };
    let mut text = text.lines().map(|line| line.split(' ').map(word).join(" ")).join("\n");

    for secret in credentials(address, query).filter(|it| it.len() >= SHORTEST_SEARCHED) {
        let decoded = percent_decode_str(secret).decode_utf8_lossy();
        text = text.replace(secret, WITHHELD).replace(&*decoded, WITHHELD);
    }
    text
}

pub(super) fn credentials<'a>(address: &'a str, query: &'a str) -> impl Iterator<Item = &'a str> {
    let of_user = secret_user(address).into_iter().flat_map(|it| it.splitn(2, ':'));
    let parameters = query.split('&').filter_map(|it| it.split_once('='));
    let of_query = parameters.filter(|(name, _)| !HARMLESS.contains(name)).map(|(_, value)| value);
    of_user.chain(of_query)
}

/// A token often stands in place of the user's name, so only the name that all share is shown.
fn secret_user(address: &str) -> Option<&str> {
    let address = address.split_once("::").map_or(address, |(_getter, rest)| rest);
    let address = address.split_once("://").map_or(address, |(_scheme, rest)| rest);
    user_info(address).filter(|user| *user != "git")
}
