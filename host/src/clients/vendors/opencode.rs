//! OpenCode.

use std::time::Duration;

use super::Vendor;

pub struct OpenCode;

impl Vendor for OpenCode {
    fn mcp_name(&self) -> &'static str {
        "opencode"
    }

    /// It cancels every call that has finished, a tenth of a second or more later.
    fn crossing(&self) -> Duration {
        Duration::from_millis(5)
    }
}
