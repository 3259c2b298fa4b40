//! Whether a budget is spent.

use jiff::SignedDuration;

use crate::model::run::RunRecord;
use crate::model::usage::{Usage, dollars};
use crate::rules::Context;
use crate::wit::turns::Budget;

/// Says which limit a run has reached, if any.
pub fn spent_by_run(cx: &Context, budget: &Budget, run: &RunRecord) -> Option<String> {
    spent(budget, cx.now_ms().saturating_sub(run.started_ms), run.usage.since(run.usage_at_start))
}

fn spent(budget: &Budget, elapsed_ms: u64, used: Usage) -> Option<String> {
    let reached = |limit: Option<u64>, amount: u64| limit.filter(|limit| amount >= *limit);
    let micro_dollars = used.micro_dollars.unwrap_or(0);
    if let Some(limit) = reached(budget.max_tokens, used.tokens()) {
        return Some(format!("the budget is spent: max-tokens is {limit}, and {} have been used", used.tokens()));
    }
    if let Some(limit) = reached(budget.max_micro_dollars, micro_dollars) {
        let (limit, cost) = (dollars(limit), dollars(micro_dollars));
        return Some(format!("the budget is spent: max-cost is ${limit}, and ${cost} has been used"));
    }
    let limit = reached(budget.max_time_ms, elapsed_ms)?;
    Some(format!("the budget is spent: max-time is {:#}", SignedDuration::from_millis(limit as i64)))
}
