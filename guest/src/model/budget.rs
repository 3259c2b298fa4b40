//! The limits on what a run or a job may use. The room keeps them, so that any server can show them.

use serde::{Deserialize, Serialize};

use super::usage::{Usage, dollars};
use crate::wit::board::Spending;
use crate::wit::turns as wit;

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Budget {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_time_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_micro_dollars: Option<u64>,
}

impl Budget {
    pub fn is_unlimited(&self) -> bool {
        *self == Self::default()
    }

    pub fn spending(&self, elapsed_ms: u64, used: Usage) -> Spending {
        Spending {
            seconds: elapsed_ms / 1000,
            tokens: used.tokens(),
            cost: used.dollars(),
            max_seconds: self.max_time_ms.map(|ms| ms.div_ceil(1000)),
            max_tokens: self.max_tokens,
            max_cost: self.max_micro_dollars.map(dollars),
        }
    }
}

impl From<wit::Budget> for Budget {
    fn from(wit::Budget { max_time_ms, max_tokens, max_micro_dollars }: wit::Budget) -> Self {
        Self { max_time_ms, max_tokens, max_micro_dollars }
    }
}
