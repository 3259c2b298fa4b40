//! The imported `store` interface, as a trait so that tests can run it natively.

pub use bindings::agent_rooms::hosted::store::*;

use crate::model::error::Error;

mod bindings {
    wit_bindgen::generate!({ path: "../wit/hosted", additional_derives: [serde::Deserialize, serde::Serialize] });
}

pub type Answer<T> = Result<T, Failure>;

/// Calls the macro `$each` with the signatures of the interface's functions, so that they are listed only once.
#[macro_export]
macro_rules! with_remote_functions {
    ($each:ident) => {
        $each! {
            create(name: &str, info: &Bytes) -> Option<String>;
            delete(room: u64) -> bool;
            list_rooms() -> Vec<String>;
            rooms_of(member: &str, known: &[Known], signs_of: &[String]) -> Memberships;
            open(name: &str, known: Option<Known>) -> Option<View>;
            select(at: Snapshot, query: &Query) -> Vec<Row>;
            blob(at: Snapshot, key: &BlobKey) -> Option<Bytes>;
            commit(at: Snapshot, name: &str, write: &Write) -> u64;
            post(name: &str, posting: &Posting) -> Posted;
            keep(at: Snapshot, family: &str, content: &Bytes) -> ();
            sent_by(room: u64, senders: &[u64]) -> Vec<u64>;
            recount(room: u64) -> bool;
            signs(room: u64, names: &[String]) -> Vec<(u64, u64, u64)>;
            set_signs(room: u64, name: &str, numbers: (Option<u64>, Option<u64>, Option<u64>)) -> ();
        }
    };
}

macro_rules! declare {
    ($($name:ident($($parameter:ident: $kind:ty),*) -> $answer:ty;)*) => {
        pub trait Remote {
            $(fn $name(&self, $($parameter: $kind),*) -> Answer<$answer>;)*
        }

        pub struct Imported;

        impl Remote for Imported {
            $(fn $name(&self, $($parameter: $kind),*) -> Answer<$answer> {
                $name($($parameter),*)
            })*
        }
    };
}

with_remote_functions!(declare);

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Overtaken => Self::overtaken(),
            Failure::Failed(cause) => Self::storage(cause),
            Failure::OutcomeOpen(cause) => Self::outcome_unknown(cause),
        }
    }
}
