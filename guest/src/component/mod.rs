//! The WIT exports. Each hands its arguments to the function of the same name.

use std::cell::OnceCell;

use crate::Context;
use crate::Settings;
use crate::bindings;
use crate::model::error::{Error, Result};
use crate::store::files::log::wasi::Preopen;
use crate::wit;

struct Component;

bindings::export!(Component with_types_in bindings);

thread_local! {
    static CONTEXT: OnceCell<Result<Context>> = const { OnceCell::new() };
}

fn with_context<T>(call: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
    let open = || Ok(Context::new(Box::new(Preopen::find()?), Settings::from_environment(std::env::vars())?));
    CONTEXT.with(|cell| {
        let cx = cell.get_or_init(open).as_ref().map_err(Error::clone)?;
        cx.begin_step();
        call(cx)
    })
}

macro_rules! forward {
    ($module:ident: $($name:ident($($argument:ident: $type:ty),*) -> $ok:ty;)*) => {$(
        fn $name($($argument: $type),*) -> Result<$ok> {
            with_context(|cx| crate::rules::$module::$name(cx, $($argument),*))
        }
    )*};
}

impl wit::rooms::Guest for Component {
    forward! { rooms:
        create_room(room_name: String, description: Option<String>) -> ();
        adopt_rooms(json: Vec<u8>) -> ();
        list_rooms(agent_name: Option<String>) -> Vec<wit::rooms::Room>;
        list_rooms_v2(agent_name: Option<String>, limit: Option<u32>, offset: Option<u32>) -> wit::rooms::RoomList;
        check_room(room_name: String) -> wit::rooms::Checkup;
        get_status(room_name: Option<String>) -> wit::rooms::Status;
        clear_room_messages(room_name: String, confirm: bool) -> u64;
    }

    fn check_settings() -> Result<()> {
        with_context(|_| Ok(()))
    }
}

impl wit::messages::Guest for Component {
    forward! { messages:
        send_message(draft: wit::messages::Draft) -> wit::messages::Receipt;
        send_messages(agent_name: String, room_name: String, messages: Vec<wit::messages::BatchItem>) -> wit::messages::BatchReceipt;
        send_message_v2(draft: wit::messages::Draft) -> wit::messages::ReceiptV2;
        send_messages_v2(agent_name: String, room_name: String, messages: Vec<wit::messages::BatchItemV2>) -> wit::messages::BatchReceipt;
        get_messages(query: wit::messages::PageQuery) -> wit::messages::Page;
        get_message_count(room_name: String) -> u64;
    }

    fn extract_mentions(text: String) -> Vec<String> {
        crate::rules::messages::extract_mentions(text)
    }
}

impl wit::members::Guest for Component {
    forward! { members:
        enter_room(agent_name: String, room_name: String, profile: Option<wit::members::Profile>) -> Option<String>;
        leave_room(agent_name: String, room_name: String) -> ();
        list_room_users(room_name: String) -> wit::members::UserList;
        list_room_users_v2(room_name: String, limit: Option<u32>, offset: Option<u32>) -> wit::members::UserListV2;
        keep_alive(agent_name: String) -> ();
        sign_off(agent_name: String) -> ();
    }
}

impl wit::delivery::Guest for Component {
    forward! { delivery:
        begin_wait(query: wit::delivery::UnreadQuery, timeout: Option<f64>) -> u64;
        peek_unread(query: wit::delivery::UnreadQuery, waiting: bool) -> wit::delivery::Unread;
        mark_read(token: String) -> ();
        mark_unread(token: String) -> ();
        end_wait(query: wit::delivery::UnreadQuery) -> wit::delivery::Silence;
    }
}

impl wit::search::Guest for Component {
    forward! { search:
        search_messages(query: wit::search::SearchQuery) -> wit::search::SearchPage;
    }
}

impl wit::transfer::Guest for Component {
    forward! { transfer:
        export_lines(room_name: String, after: u64) -> wit::transfer::Exported;
        import_lines(room_name: String, lines: Vec<u8>) -> wit::transfer::Imported;
    }
}

impl wit::teamwork::Guest for Component {
    forward! { teamwork:
        claim(agent_name: String, room_name: String, keys: Vec<String>, ttl: Option<u32>, note: Option<String>) -> wit::teamwork::ClaimOutcome;
        claim_v2(agent_name: String, room_name: String, keys: Vec<String>, ttl: Option<u32>, note: Option<String>) -> wit::teamwork::ClaimOutcomeV2;
        release(agent_name: String, room_name: String, keys: Option<Vec<String>>) -> Vec<String>;
        read_attachment(room_name: String, message: String, offset: Option<u32>, limit: Option<u32>) -> wit::teamwork::AttachmentPage;
        list_requests(room_name: String) -> Vec<wit::teamwork::Excerpt>;
        catch_up(agent_name: String, room_name: Option<String>) -> wit::teamwork::Digest;
    }
}
