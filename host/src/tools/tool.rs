//! What every tool declares.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::Call;
use crate::Result;

pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const EFFECT: Effect;
    /// Whether a call can take long. Later calls on the same connection do not queue behind a slow one.
    const SLOW: bool = false;
    /// Whether a call is slow if it is given a `timeout`, although the tool is not [`Tool::SLOW`].
    const MAY_WAIT: bool = false;

    fn run(self, call: &Call) -> impl Future<Output = Result<Value>> + Send;
}

/// What a tool does to the store. Clients see this in the tool's annotations.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// Calling it twice does no more than calling it once.
    Sets,
    Adds,
    Deletes,
}
