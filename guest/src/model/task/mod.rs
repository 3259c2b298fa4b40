//! Tasks, as the facts of a room describe them.
//!
//! | Key | Value |
//! |---|---|
//! | `task/ID` | The task as it was added |
//! | `task/ID/text`, `task/ID/paths`, `task/ID/reviewer` | What has replaced that part since |
//! | `task/ID/state` | Where it stands |
//! | `task/ID/note/SEQ` | The note that came with that message |
//! | `task/ID/changes` | What the merge queue has noticed in its commit |
//! | `task/*/queue` | The merge queue of all the tasks, in a room that lands work |

mod checkpoint;
mod chronicle;
mod definition;
mod notes;
mod outline;
mod plan;
mod queue;
mod status;

pub use checkpoint::{Extent, LineMark};
pub use chronicle::Event;
pub use definition::{Changes, Definition, Note, Overlap, Task};
pub use outline::{RECENT_NOTES_BYTES, RECENTLY_DONE};
pub use plan::Plan;
pub use queue::{Hindrance, Queue};
pub use status::{History, Intent, MAX_SETBACKS, State, Status};
