//! The forms of Azure's values.

use super::{Name, Table, UUID};

const SUBSCRIPTION: &str = "/subscriptions/11111111-1111-4111-8111-111111111111";
const GROUP: &str = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example";

pub(super) const FORMS: Table = &[
    ("location region", &["westeurope", "northeurope", "eastus"]),
    ("zone", &["1", "2", "3"]),
    ("azurerm_subscription_id", &[SUBSCRIPTION]),
    ("tenant_id subscription_id client_id object_id principal_id application_id", &[UUID]),
    ("scope resource_group_id", &[GROUP]),
    ("management_group_id", &["/providers/Microsoft.Management/managementGroups/example"]),
    (
        "key_vault_key_id",
        &["https://example.vault.azure.net/keys/example/0123456789abcdef0123456789abcdef"],
    ),
    (
        "secret_id",
        &["https://example.vault.azure.net/secrets/example/0123456789abcdef0123456789abcdef"],
    ),
    (
        "certificate_id certificate_versionless_id",
        &["https://example.vault.azure.net/certificates/example/0123456789abcdef0123456789abcdef"],
    ),
    ("vault_uri", &["https://example.vault.azure.net/"]),
    ("blob_endpoint", &["https://example.blob.core.windows.net/"]),
    ("role_definition_name", &["Reader"]),
    ("vm_size virtual_machine_size", &["Standard_D2s_v5"]),
    ("account_tier", &["Standard"]),
    ("replication_type", &["LRS"]),
    ("protocol", &["Tcp", "Https"]),
];

/// The namespace and types in the id of a resource, by the noun before `_id`.
const TYPES: &[(&str, &str)] = &[
    ("subnet", "Network/virtualNetworks/example/subnets"),
    ("virtual_network vnet", "Network/virtualNetworks"),
    ("application_security_group asg", "Network/applicationSecurityGroups"),
    ("security_group nsg", "Network/networkSecurityGroups"),
    ("network_interface nic", "Network/networkInterfaces"),
    ("public_ip public_ip_address", "Network/publicIPAddresses"),
    ("public_ip_prefix", "Network/publicIPPrefixes"),
    ("route_table", "Network/routeTables"),
    ("nat_gateway", "Network/natGateways"),
    ("private_dns_zone", "Network/privateDnsZones"),
    ("dns_zone", "Network/dnsZones"),
    ("load_balancer loadbalancer lb", "Network/loadBalancers"),
    ("backend_address_pool", "Network/loadBalancers/example/backendAddressPools"),
    ("application_gateway", "Network/applicationGateways"),
    ("frontdoor_firewall_policy", "Network/frontDoorWebApplicationFirewallPolicies"),
    ("firewall_policy", "Network/firewallPolicies"),
    ("ddos_protection_plan", "Network/ddosProtectionPlans"),
    ("workspace log_analytic", "OperationalInsights/workspaces"),
    ("application_insight app_insight", "Insights/components"),
    ("action_group", "Insights/actionGroups"),
    ("data_collection_rule", "Insights/dataCollectionRules"),
    ("data_collection_endpoint", "Insights/dataCollectionEndpoints"),
    ("storage_account storage", "Storage/storageAccounts"),
    ("key_vault keyvault", "KeyVault/vaults"),
    ("identity", "ManagedIdentity/userAssignedIdentities"),
    ("service_plan", "Web/serverFarms"),
    ("web_app function_app app_service", "Web/sites"),
    ("virtual_machine vm", "Compute/virtualMachines"),
    ("scale_set", "Compute/virtualMachineScaleSets"),
    ("availability_set", "Compute/availabilitySets"),
    ("proximity_placement_group", "Compute/proximityPlacementGroups"),
    ("disk_encryption_set", "Compute/diskEncryptionSets"),
    ("disk", "Compute/disks"),
    ("image", "Compute/images"),
    ("kubernete_cluster", "ContainerService/managedClusters"),
    ("registry acr", "ContainerRegistry/registries"),
    ("container_app_environment", "App/managedEnvironments"),
    ("authorization_rule", "EventHub/namespaces/example/authorizationRules"),
    ("eventhub_namespace", "EventHub/namespaces"),
    ("servicebu_namespace", "ServiceBus/namespaces"),
    ("sql_server mssql_server", "Sql/servers"),
    ("frontdoor_profile cdn_profile", "Cdn/profiles"),
    // Where any resource will do.
    ("resource target", "Storage/storageAccounts"),
];

pub(super) fn texts(name: &Name) -> Vec<String> {
    let listed = name.look_up(FORMS);
    if !listed.is_empty() {
        return listed;
    }
    let nouns = ["resource_id", "id"].into_iter().filter_map(|ending| name.without(ending));
    let mut rows = nouns.filter_map(|noun| TYPES.iter().find(|(it, _)| noun.ends_with(it)));
    rows.next().map(|(_, types)| id(types)).into_iter().collect()
}

pub(super) fn ids() -> impl Iterator<Item = String> {
    TYPES.iter().map(|(_, types)| id(types))
}

fn id(types: &str) -> String {
    format!("{GROUP}/providers/Microsoft.{types}/example")
}
