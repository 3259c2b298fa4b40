//! What only a database has. The rest of the suite runs on one too, with `TEST_STORE=postgres`.

mod certificates;
mod connecting;
mod contract;
mod copy;
mod faults;
mod outages;
mod parameters;
mod parity;
mod remembered;
mod replicas;
mod round_trips;
mod schema;
