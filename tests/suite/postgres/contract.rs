//! Runs the tests that every store must pass on the guest's database store. The guest is compiled natively, and
//! calls the host's real PostgreSQL code.

#[path = "../../../guest/tests/simulation/contract.rs"]
mod any_store;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use agent_rooms::hosted::{self, Host};
use agent_rooms_guest::model::runtime::{Runtime, System};
use agent_rooms_guest::model::settings::Settings;
use agent_rooms_guest::store::hosted::Hosted;
use agent_rooms_guest::store::hosted::remote::*;
use agent_rooms_tests::Data;

struct Native;

impl System for Native {
    fn now_ms(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
    }

    fn pause(&self) {
        std::thread::sleep(Duration::from_millis(1));
    }

    fn random(&self) -> u64 {
        fastrand::u64(..)
    }
}

struct Bridge<H>(RefCell<H>, tokio::runtime::Runtime);

/// Converts through JSON, because guest and host each have their own Rust types for the same WIT types.
fn same<T: serde::de::DeserializeOwned>(value: impl serde::Serialize) -> T {
    serde_json::from_slice(&serde_json::to_vec(&value).unwrap()).unwrap()
}

macro_rules! bridge {
    ($($name:ident($($parameter:ident: $kind:ty),*) -> $answer:ty;)*) => {
        impl<H: Host> Remote for Bridge<H> {
            $(fn $name(&self, $($parameter: $kind),*) -> Answer<$answer> {
                same(self.1.block_on(self.0.borrow_mut().$name($(same($parameter)),*)))
            })*
        }
    };
}

agent_rooms_guest::with_remote_functions!(bridge);

#[test]
fn postgres_keeps_the_contract() {
    let data = Data::on_postgres();
    let connect = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let host = runtime.block_on(hosted::connect(data.url.as_ref().unwrap())).unwrap();
        Hosted::new(
            Box::new(Bridge(host.into(), runtime)),
            Rc::new(Runtime::new(Box::new(Native), Settings::default())),
        )
    };
    any_store::holds_for(&connect(), &connect(), Native.now_ms());
}
