//! A token that was valid when it was last seen, and that the store has yet to confirm for the present request.
//!
//! On a database, a send checks such a token in the statement that stores it, which saves a round trip. Any other
//! statement of the component first checks the token by itself, so a revoked one neither reads nor writes.

use std::sync::{Arc, Mutex};

tokio::task_local! {
    static OF_THIS_CALL: Option<PresumedToken>;
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "postgres"), allow(dead_code))]
pub enum Standing {
    Unchecked,
    Valid,
    Revoked,
    /// The store was asked, and failed.
    Unknown,
}

#[derive(Clone)]
pub struct PresumedToken {
    pub hash: Arc<str>,
    standing: Arc<Mutex<Standing>>,
}

#[cfg_attr(not(feature = "postgres"), allow(dead_code))]
impl PresumedToken {
    pub fn new(hash: &str) -> Self {
        Self { hash: hash.into(), standing: Mutex::new(Standing::Unchecked).into() }
    }

    /// Runs `work`, in which the store does nothing unless `token` is valid.
    pub fn guard<F: Future>(token: Option<Self>, work: F) -> impl Future<Output = F::Output> {
        OF_THIS_CALL.scope(token, work)
    }

    /// The token that guards the present call, unless it has been found valid.
    pub fn unconfirmed() -> Option<Self> {
        let token = OF_THIS_CALL.try_with(Option::clone).ok()??;
        (token.standing() != Standing::Valid).then_some(token)
    }

    pub fn standing(&self) -> Standing {
        *self.standing.lock().expect("nothing panics under this lock")
    }

    pub fn set_standing(&self, standing: Standing) {
        *self.standing.lock().expect("nothing panics under this lock") = standing;
    }
}
