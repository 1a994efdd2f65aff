//! What Terraform has recorded of the objects that it manages.

pub struct Recording;
