//! The arguments of the built-in provisioners, and of a connection.

use tfcond_value::Type;

/// What one kind of block takes.
pub(super) struct Parameters {
    /// As a message starts with it.
    pub(super) title: &'static str,
    pub(super) required: &'static [&'static str],
    /// Exactly one of these must be set, if there are any.
    pub(super) alternatives: &'static [&'static str],
    optional: &'static [&'static str],
}

pub(super) static PROVISIONERS: [(&str, Parameters); 3] = [
    (
        "file",
        Parameters {
            title: "A file provisioner",
            required: &["destination"],
            alternatives: &["source", "content"],
            optional: &[],
        },
    ),
    (
        "local-exec",
        Parameters {
            title: "A local-exec provisioner",
            required: &["command"],
            alternatives: &[],
            optional: &["environment", "interpreter", "quiet", "working_dir"],
        },
    ),
    (
        "remote-exec",
        Parameters {
            title: "A remote-exec provisioner",
            required: &[],
            alternatives: &["inline", "script", "scripts"],
            optional: &[],
        },
    ),
];

pub(super) static CONNECTION: Parameters = Parameters {
    title: "A connection",
    required: &["host"],
    alternatives: &[],
    optional: &[
        "agent",
        "agent_identity",
        "bastion_certificate",
        "bastion_host",
        "bastion_host_key",
        "bastion_password",
        "bastion_port",
        "bastion_private_key",
        "bastion_user",
        "cacert",
        "certificate",
        "host_key",
        "https",
        "insecure",
        "password",
        "port",
        "private_key",
        "proxy_host",
        "proxy_port",
        "proxy_scheme",
        "proxy_user_name",
        "proxy_user_password",
        "script_path",
        "target_platform",
        "timeout",
        "type",
        "use_ntlm",
        "user",
    ],
};

impl Parameters {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.required.iter().chain(self.alternatives).chain(self.optional).copied()
    }

    pub(super) fn takes(&self, name: &str) -> bool {
        self.names().any(|it| it == name)
    }
}

/// No name has two types among these blocks.
pub(super) fn type_of(parameter: &str) -> Type {
    match parameter {
        "agent" | "https" | "insecure" | "quiet" | "use_ntlm" => Type::Bool,
        "bastion_port" | "port" | "proxy_port" => Type::Number,
        "inline" | "interpreter" | "scripts" => Type::list(Type::String),
        "environment" => Type::map(Type::String),
        _ => Type::String,
    }
}
