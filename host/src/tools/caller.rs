//! Who is calling, and which names it may use.

use crate::{Error, Result};

/// Who is calling.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// The only name that this caller may use.
    pub pinned: Option<String>,
    pub may_delete: bool,
    pub is_person: bool,
    pub uncertain_name: Option<UncertainName>,
}

/// The name in a caller's settings may not be its own, so the caller must give a name with each call.
#[derive(Clone, Debug, PartialEq)]
pub struct UncertainName {
    /// A name that is known to belong to someone else, and is therefore refused.
    pub barred: Option<String>,
    /// The explanation that a refused caller gets.
    pub why: String,
}

impl Caller {
    /// Fails unless the caller may give `named` as `agentName`. `acts` says whether the tool acts as that agent.
    pub(super) fn check_name(&self, named: Option<&str>, acts: bool) -> Result<()> {
        if acts
            && let Some(uncertain) = &self.uncertain_name
            && (named.is_none() || named == uncertain.barred.as_deref())
        {
            return Err(Error::forbidden(&uncertain.why));
        }
        if let Some(pinned) = &self.pinned
            && let Some(named) = named
            && named != pinned
        {
            return Err(Error::forbidden(format!("you are {pinned:?} and cannot use agentName {named:?}")));
        }
        Ok(())
    }
}
