//! Tasks, as the facts of a room describe them.
//!
//! | Key | Value |
//! |---|---|
//! | `task/ID` | The task as it was added |
//! | `task/ID/text`, `task/ID/paths`, `task/ID/reviewer` | What has replaced that part since |
//! | `task/ID/state` | Where it stands |
//! | `task/ID/note/SEQ` | The note that came with that message |

mod definition;
mod plan;
mod status;

pub use definition::{Definition, Note, Task};
pub use plan::Plan;
pub use status::{History, Intent, MAX_SETBACKS, State, Status};
