//! What a transport passes to the server beside rmcp's view of a request.
//!
//! rmcp decodes arguments, which rounds big integers and rejects deep nesting without an answer. So
//! they are cut out of the request first, and travel as text.

use std::sync::Arc;

use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::backend::presumed_token::PresumedToken;
use crate::tools::{Caller, Reply};

/// This is more than the largest valid call needs: 1000 messages, each with the most metadata allowed.
pub const MAX_REQUEST_BYTES: usize = 32 << 20;

#[derive(Clone)]
pub struct Envelope {
    /// The tool's arguments, as JSON text.
    pub arguments: Arc<str>,
    pub caller: Caller,
    pub reply: Reply,
    /// The request's token, if the store has yet to confirm it.
    pub token: Option<PresumedToken>,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(borrow)]
    arguments: &'a RawValue,
}

impl Envelope {
    /// Takes the arguments out of a JSON-RPC request, if it has any, and leaves `{}` in their place.
    pub fn open(request: &mut Vec<u8>, caller: Caller, reply: Reply) -> Self {
        let Ok(Request { params: Params { arguments } }) = serde_json::from_slice(request) else {
            return Self { arguments: "{}".into(), caller, reply, token: None };
        };
        let start = arguments.get().as_ptr().addr() - request.as_ptr().addr();
        let arguments = Arc::<str>::from(arguments.get());
        request.splice(start..start + arguments.len(), *b"{}");
        Self { arguments, caller, reply, token: None }
    }

    /// The envelope that the transport has attached to a request.
    pub(super) fn of(cx: &RequestContext<RoleServer>) -> Result<&Self, ErrorData> {
        let over_http = || cx.extensions.get::<axum::http::request::Parts>()?.extensions.get();
        cx.extensions
            .get()
            .or_else(over_http)
            .ok_or_else(|| ErrorData::internal_error("the transport passed no envelope", None))
    }
}
