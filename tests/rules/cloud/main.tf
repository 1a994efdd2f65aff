terraform {
  required_providers {
    azurerm = {
      source                = "hashicorp/azurerm"
      configuration_aliases = [azurerm.hub]
    }
  }
}

variable "name" {
  type = string

  validation {
    condition     = length(var.name) <= 24
    error_message = "The name has at most 24 characters."
  }
}

variable "sku" {
  type = string
}

variable "location" {
  type = string
}

variable "logs" {
  type = string
}

variable "allowed_ranges" {
  type    = list(string)
  default = []

  validation {
    condition     = length(var.allowed_ranges) <= 3
    error_message = "At most three ranges are allowed."
  }
}

variable "subnet" {
  type    = string
  default = null

  validation {
    condition     = var.subnet != ""
    error_message = "The subnet is null or an id."
  }
}

data "azurerm_client_config" "current" {}

data "azurerm_resource_group" "hub" {
  provider = azurerm.hub
  name     = "hub"
}

resource "azurerm_key_vault" "this" {
  name                = var.name
  location            = var.location
  resource_group_name = data.azurerm_resource_group.hub.name
  tenant_id           = data.azurerm_client_config.current.tenant_id
  sku_name            = var.sku

  network_acls {
    bypass                     = "None"
    default_action             = "Deny"
    ip_rules                   = var.allowed_ranges
    virtual_network_subnet_ids = compact([var.subnet])
  }
}

resource "azurerm_monitor_diagnostic_setting" "this" {
  name                       = "audit"
  target_resource_id         = azurerm_key_vault.this.id
  log_analytics_workspace_id = var.logs

  enabled_log {
    category = "AuditEvent"
  }
}

module "token" {
  source = "./token"
}
