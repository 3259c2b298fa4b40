//! What clients have used: tokens and, where they report a price, money.

use std::iter::Sum;

use serde::{Deserialize, Serialize};

use crate::wit::turns as wit;

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub micro_dollars: Option<u64>,
}

impl Usage {
    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            micro_dollars: self.micro_dollars.into_iter().chain(other.micro_dollars).reduce(u64::saturating_add),
        }
    }

    /// What has been added since the total was `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            input: self.input.saturating_sub(earlier.input),
            output: self.output.saturating_sub(earlier.output),
            micro_dollars: self.micro_dollars.map(|now| now.saturating_sub(earlier.micro_dollars.unwrap_or(0))),
        }
    }

    /// Of two readings of a total that only grows, the later one.
    pub fn or_later(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |usage| (usage.tokens(), usage.micro_dollars))
    }

    pub fn tokens(self) -> u64 {
        self.input.saturating_add(self.output)
    }

    pub fn dollars(self) -> Option<f64> {
        self.micro_dollars.map(dollars)
    }
}

pub fn dollars(micro_dollars: u64) -> f64 {
    micro_dollars as f64 / 1e6
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Self::plus)
    }
}

impl From<wit::Usage> for Usage {
    fn from(given: wit::Usage) -> Self {
        Self { input: given.input_tokens, output: given.output_tokens, micro_dollars: given.micro_dollars }
    }
}
