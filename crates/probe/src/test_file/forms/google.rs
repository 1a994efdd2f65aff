//! The forms of Google Cloud's values.

use super::{Name, Table};

pub(super) const FORMS: Table = &[
    ("project project_id", &["example-project"]),
    ("project_number org_id organization_id folder_id", &["123456789012"]),
    ("billing_account billing_account_id", &["012345-6789AB-CDEF01"]),
    ("parent folder", &["folders/123456789012", "organizations/123456789012"]),
    ("region location", &["us-central1", "europe-west1"]),
    ("zone google_compute_zone_name", &["us-central1-a", "us-central1-b", "us-central1-c"]),
    (
        "service_account service_account_email service_account_email_address",
        &["example@example-project.iam.gserviceaccount.com"],
    ),
    (
        "service_account_id google_service_account_name",
        &[
            "projects/example-project/serviceAccounts/example@example-project.iam.gserviceaccount.com",
        ],
    ),
    ("member principal", &["user:user@example.com"]),
    ("role", &["roles/viewer"]),
    ("policy_data", &["{}"]),
    (
        "subnetwork subnetwork_id subnetwork_self_link subnet subnet_id subnet_self_link",
        &["projects/example-project/regions/us-central1/subnetworks/example"],
    ),
    (
        "network network_id network_self_link vpc_id vpc_self_link",
        &["projects/example-project/global/networks/example"],
    ),
    (
        "kms_key kms_key_id kms_key_name kms_key_self_link crypto_key crypto_key_id encryption_key",
        &["projects/example-project/locations/us-central1/keyRings/example/cryptoKeys/example"],
    ),
    ("topic topic_id", &["projects/example-project/topics/example"]),
    ("dns_name", &["example.com."]),
    ("machine_type", &["e2-medium"]),
    ("duration period deadline", &["86400s"]),
    ("protocol", &["TCP", "tcp", "HTTP"]),
];

pub(super) fn texts(name: &Name) -> Vec<String> {
    name.look_up(FORMS)
}
