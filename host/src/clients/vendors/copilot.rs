//! Copilot CLI.

use super::Vendor;

pub struct Copilot;

impl Vendor for Copilot {
    fn mcp_name(&self) -> &'static str {
        "copilot"
    }
}
