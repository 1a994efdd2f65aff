//! What Terraform refuses as it loads a module.
