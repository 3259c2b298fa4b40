//! Adding up the figures that a client gives.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct ClientUsage {
    /// Tokens that the model was sent, cached ones included.
    pub input: u64,
    /// Tokens that the model wrote, its thinking included.
    pub output: u64,
    pub micro_dollars: Option<u64>,
}

/// Adds up the numbers in `figures` at the given paths, such as `cache/read`.
pub fn tokens(figures: &Value, input_paths: &[&str], output_paths: &[&str]) -> ClientUsage {
    let number_at = |path: &&str| figures.pointer(&format!("/{path}"))?.as_u64();
    let total = |paths: &[&str]| paths.iter().filter_map(number_at).fold(0, u64::saturating_add);
    ClientUsage { input: total(input_paths), output: total(output_paths), micro_dollars: None }
}

/// A client that does not know a model's price gives 0, which is not a price.
pub fn micro_dollars(dollars: &Value) -> Option<u64> {
    dollars.as_f64().filter(|dollars| *dollars > 0.0).map(|dollars| (dollars * 1e6).round() as u64)
}

pub fn sum(total: Option<ClientUsage>, more: ClientUsage) -> ClientUsage {
    let Some(total) = total else { return more };
    ClientUsage {
        input: total.input.saturating_add(more.input),
        output: total.output.saturating_add(more.output),
        micro_dollars: total.micro_dollars.into_iter().chain(more.micro_dollars).reduce(u64::saturating_add),
    }
}

/// By how much a running total has grown. One that has gone down shows that the client has started counting again.
pub fn increase(total: ClientUsage, earlier: ClientUsage) -> ClientUsage {
    let growth = |total: u64, earlier: u64| total.checked_sub(earlier).unwrap_or(total);
    ClientUsage {
        input: growth(total.input, earlier.input),
        output: growth(total.output, earlier.output),
        micro_dollars: total.micro_dollars.map(|total| growth(total, earlier.micro_dollars.unwrap_or(0))),
    }
}
