//! What a value looks like, going by its name. No schema tells what a provider validates, but
//! providers and modules name such values alike.

mod aws;
mod azure;
mod google;

use itertools::Itertools;

/// Each row has the endings of names, with spaces between them, and values that suit those names.
type Table = &'static [(&'static str, &'static [&'static str])];

const UUID: &str = "11111111-1111-4111-8111-111111111111";

const ANYWHERE: Table = &[
    ("ipv6_cidr ipv6_cidr_block cidr_ipv6 ipv6_range", &["2001:db8::/56", "2001:db8:0:100::/56"]),
    (
        "cidr cidr_block cidr_range cidr_ipv4 ip_range source_range destination_range \
        address_prefix address_space address_range",
        &["10.0.0.0/16", "10.1.0.0/16", "10.2.0.0/16", "10.0.0.0/24", "10.0.0.0/28"],
    ),
    ("ipv6_address", &["2001:db8::1"]),
    ("ip ip_address ipv4_address ip_rule dns_server", &["198.51.100.1", "10.0.0.4"]),
    ("email email_address", &["user@example.com"]),
    ("url uri endpoint issuer", &["https://example.com"]),
    ("domain domain_name dns_name fqdn host host_name hostname zone_name", &["example.com"]),
    ("uuid guid", &[UUID]),
    ("json", &["{}"]),
    ("base64", &["ZXhhbXBsZQ=="]),
    ("password", &["Example-passw0rd-1"]),
    (
        "public_key ssh_key",
        &["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"],
    ),
    ("time_zone timezone", &["UTC"]),
    ("timestamp date time", &["2099-01-01T00:00:00Z"]),
    ("cron schedule", &["0 3 * * *"]),
    ("port port_range", &["443"]),
    ("path", &["/example/", "/example"]),
];

const NUMBERS: &[(&str, usize)] = &[
    ("port", 443),
    ("priority", 100),
    ("ttl", 300),
    ("day retention retention_period", 30),
    ("second sec timeout interval", 60),
    ("memory memory_size mb", 512),
    ("gb disk_size volume_size storage", 128),
    ("iop", 3000),
    ("throughput", 125),
    ("percent percentage", 50),
];

/// The last words of names whose values a provider tends to take from a fixed list.
const CHOICES: &str = "access action algorithm behavior caching class direction effect engine \
    family format frequency kind level method mode operator permission policy protocol role \
    runtime scheme sku sku_name state status strategy tier transform type unit version";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cloud {
    Aws,
    Azure,
    Google,
}

impl Cloud {
    /// By the type of a resource.
    pub(super) fn of(kind: &str) -> Option<Cloud> {
        match kind.split('_').next()? {
            "aws" | "awscc" => Some(Cloud::Aws),
            "azurerm" | "azapi" | "azuread" => Some(Cloud::Azure),
            "google" => Some(Cloud::Google),
            _ => None,
        }
    }

    fn texts(self, name: &Name) -> Vec<String> {
        match self {
            Cloud::Aws => aws::texts(name),
            Cloud::Azure => azure::texts(name),
            Cloud::Google => google::texts(name),
        }
    }
}

/// The names on the way to a value, as words in the singular: `aws_lb_subnet` for `aws_lb.subnets`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Name(String);

impl Name {
    pub(super) fn new(name: &str) -> Name {
        Name(String::new()).child(name)
    }

    pub(super) fn child(&self, name: &str) -> Name {
        let name = name.to_lowercase();
        Name(format!("{}_{}", self.0, name.split(['_', '-']).map(singular).join("_")))
    }

    /// Whether a word that we make up is likely to be refused.
    pub(super) fn is_choice(&self) -> bool {
        self.ends_with(CHOICES)
    }

    /// Values of the form that the name asks for, the likeliest first.
    pub(super) fn texts(&self, clouds: &[Cloud]) -> Vec<String> {
        [self.texts_of_clouds(clouds), self.look_up(ANYWHERE)].concat()
    }

    pub(super) fn texts_of_clouds(&self, clouds: &[Cloud]) -> Vec<String> {
        clouds.iter().flat_map(|cloud| cloud.texts(self)).collect()
    }

    pub(super) fn number(&self) -> Option<usize> {
        NUMBERS.iter().find(|(endings, _)| self.ends_with(endings)).map(|&(_, number)| number)
    }

    fn look_up(&self, table: Table) -> Vec<String> {
        let row = table.iter().find(|(endings, _)| self.ends_with(endings));
        row.map_or(&[][..], |(_, texts)| texts).iter().map(|&it| it.to_owned()).collect()
    }

    fn ends_with(&self, endings: &str) -> bool {
        self.without(endings).is_some()
    }

    /// What is left without the first of `endings` that it has.
    fn without(&self, endings: &str) -> Option<Name> {
        let mut endings = endings.split_whitespace();
        let stem = endings.find_map(|it| self.0.strip_suffix(it)?.strip_suffix('_'))?;
        Some(Name(stem.to_owned()))
    }

    /// The row for the noun that comes last in the name.
    fn subject<T: Copy>(&self, nouns: &[(&str, T)]) -> Option<T> {
        let ends = self.0.match_indices('_').map(|(end, _)| end).chain([self.0.len()]);
        let mut starts = ends.rev().map(|end| Name(self.0[..end].to_owned()));
        starts.find_map(|start| nouns.iter().find(|(it, _)| start.ends_with(it)).map(|row| row.1))
    }
}

/// One value of every form, for a rule that wants a form which the name does not give away.
pub(super) fn catalogue() -> Vec<String> {
    let tables = [ANYWHERE, aws::FORMS, azure::FORMS, google::FORMS];
    let listed = tables.into_iter().flatten().map(|(_, texts)| texts[0].to_owned());
    listed.chain(aws::arns()).chain(azure::ids()).collect()
}

/// `texts`, and then more like the first, for a list that must not repeat itself.
pub(super) fn with_variants(mut texts: Vec<String>) -> Vec<String> {
    let Some(first) = texts.first().cloned() else { return texts };
    for number in 2..=3 {
        if let Some((before, after)) = first.rsplit_once("example") {
            texts.push(format!("{before}example{number}{after}"));
        } else if let Some(stem) = first.strip_suffix(['0', '1']) {
            texts.push(format!("{stem}{number}"));
        }
    }
    texts
}

pub(super) fn is_plural(name: &str) -> bool {
    name.rsplit('_').next().is_some_and(|word| singular(word) != word)
}

fn singular(word: &str) -> String {
    const SINGULAR: &str = "alias aws dns ecs efs eks https kms os rds redis sns sqs status tls";
    if word.ends_with("ss") || SINGULAR.split(' ').contains(&word) {
        return word.to_owned();
    }
    if let Some(stem) = word.strip_suffix("ies") {
        return format!("{stem}y");
    }
    let ending = if word.ends_with("sses") || word.ends_with("xes") { "es" } else { "s" };
    word.strip_suffix(ending).unwrap_or(word).to_owned()
}
