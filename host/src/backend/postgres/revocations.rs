//! Tells open requests when their token is revoked, so that they need not ask the database at every step.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use super::pool::{Pool, sql};
use crate::backend::grant::{REVOCATION_CHECK, Validity};
use crate::minor_failures::tolerate;

/// For the hash of each token that an open request uses, a flag that is true until the token is revoked.
#[derive(Default)]
pub struct Revocations(Mutex<HashMap<String, Weak<AtomicBool>>>);

impl Revocations {
    fn flags(&self) -> MutexGuard<'_, HashMap<String, Weak<AtomicBool>>> {
        self.0.lock().expect("nothing panics under this lock")
    }

    /// Watches for the revocation of a token, for as long as the result is kept.
    pub fn track(&self, hash: &str) -> Validity {
        let mut flags = self.flags();
        let is_valid = flags.get(hash).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(true.into()));
        flags.insert(hash.into(), Arc::downgrade(&is_valid));
        Validity::new(move || is_valid.load(Relaxed))
    }

    pub fn revoke(&self, hash: &str) {
        if let Some(is_valid) = self.flags().remove(hash).and_then(|flag| flag.upgrade()) {
            is_valid.store(false, Relaxed);
        }
    }

    /// Finds the revocations whose notices were lost.
    pub async fn keep_polling(&self, pool: &Pool) {
        let select_revoked = "select unnest($1) collate \"C\" except select hash from agent_rooms.tokens";
        loop {
            tokio::time::sleep(REVOCATION_CHECK.get()).await;
            self.flags().retain(|_, flag| flag.strong_count() > 0);
            let in_use = Vec::from_iter(self.flags().keys().cloned());
            if in_use.is_empty() {
                continue;
            }
            let revoked = tolerate("check for revoked tokens", pool.rows(sql(select_revoked, &[&in_use])).await);
            for row in revoked.unwrap_or_default() {
                self.revoke(row.get(0));
            }
        }
    }
}
