//! Whether a budget is spent.

use jiff::SignedDuration;

use crate::model::budget::Budget;
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::run::RunRecord;
use crate::model::usage::{Usage, dollars};
use crate::rules::{Context, current_job};
use crate::store::Room;
use crate::wit::turns::Run;

/// Says which limit a run has reached, if any: one of its own, or one of its team's job.
pub fn spent_by_run(cx: &Context, room: &dyn Room, run: &Run, record: &RunRecord) -> Result<Option<String>> {
    let elapsed_ms = cx.now_ms().saturating_sub(record.started_ms);
    let own = spent(&run.budget.into(), elapsed_ms, record.usage.since(record.usage_at_start));
    let Some(budget) = run.job_budget.filter(|_| own.is_none()) else { return Ok(own) };
    current_job::attended(room)?.map_or(Ok(None), |job| spent_by_job(cx, room, &budget.into(), &job))
}

/// A queue without agents spends nothing, and may serve for as long as people like.
pub fn spent_by_job(cx: &Context, room: &dyn Room, budget: &Budget, job: &Job) -> Result<Option<String>> {
    if job.agents.is_empty() {
        return Ok(None);
    }
    Ok(spent(budget, current_job::elapsed_until_now(cx, job), current_job::used(room, job)?))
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
