//! Sharing out work, and picking it up again.

pub(crate) mod attachments;
pub(crate) mod claims;
mod digest;
pub(crate) mod threads;
pub(crate) mod verdicts;

pub use attachments::read_attachment;
pub use claims::{claim, claim_v2, poll_claim, release};
pub use digest::{catch_up, catch_up_v2};
pub use threads::list_requests;
pub use verdicts::approved;
