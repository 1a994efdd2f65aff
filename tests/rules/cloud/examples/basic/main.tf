data "azurerm_log_analytics_workspace" "shared" {
  name                = "shared"
  resource_group_name = "hub"
}

module "vault" {
  source    = "../.."
  providers = { azurerm.hub = azurerm }

  name     = "orders-vault"
  sku      = "standard"
  location = "northeurope"
  logs     = data.azurerm_log_analytics_workspace.shared.id
}
