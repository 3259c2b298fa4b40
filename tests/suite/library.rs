//! The Rust library.

use std::time::Duration;

use agent_rooms::types::*;
use agent_rooms::{Result, Rooms};
use agent_rooms_tests::*;

/// The table of cases has metadata as an object, where the library has its text.
fn respell(value: Value) -> Value {
    let field = |(name, value): (String, Value)| -> (String, Value) {
        match value {
            Value::String(json) if name == "metadata" => (name, serde_json::from_str(&json).unwrap()),
            _ => (name, respell(value)),
        }
    };
    match value {
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        Value::Array(items) => items.into_iter().map(respell).collect(),
        scalar => scalar,
    }
}

async fn call(rooms: &Rooms, tool: &str, given: &Value) -> Result<Value> {
    let text = |name: &str| given[name].as_str();
    let owned = |name: &str| text(name).map(String::from).or(given[name].as_u64().map(|seq| seq.to_string()));
    let metadata = |of: &Value| of.get("metadata").map(Value::to_string);
    let (agent, room) = (text("agentName").unwrap_or_default(), text("roomName").unwrap_or_default());
    let (limit, mentions_only) = (given["limit"].as_u64().map(|limit| limit as u32), given["mentionsOnly"].as_bool());
    let small = |name: &str| given[name].as_u64().map(|number| number as u32);
    let keys: Vec<String> = serde_json::from_value(given["keys"].clone()).unwrap_or_default();
    let timeout = given["timeout"].as_f64().map(Duration::from_secs_f64);
    let state = text("state").map(|word| TaskState::parse("state", word)).transpose()?;
    Ok(match tool {
        "claim" => json!(
            rooms.wait_for_claim(agent, room, &keys, small("ttl"), text("note"), timeout.unwrap_or_default()).await?
        ),
        "add_tasks" => {
            let task = |task: &Value| {
                let [needs, paths] = ["needs", "paths"].map(|name| serde_json::from_value(task[name].clone()).unwrap());
                let [id, text, for_, reviewer] =
                    ["id", "text", "for", "reviewer"].map(|name| task[name].as_str().map(String::from));
                NewTask { id: id.unwrap(), text: text.unwrap(), needs, paths, for_, reviewer }
            };
            json!(
                rooms
                    .add_tasks(agent, room, &Vec::from_iter(given["tasks"].as_array().unwrap().iter().map(task)), false)
                    .await?
            )
        }
        "take_task" => json!(rooms.wait_for_task(agent, room, text("id"), timeout).await?),
        "update_task" => {
            let [note, attachment] = ["note", "attachment"].map(owned);
            let next = given["next"].as_bool();
            json!(
                rooms
                    .update_task(&TaskUpdate {
                        state,
                        note,
                        attachment,
                        next,
                        ..TaskUpdate::new(agent, room, text("id").unwrap())
                    })
                    .await?
            )
        }
        "list_tasks" => json!(rooms.list_tasks(room, text("id"), state, small("offset")).await?),
        "release" => json!({ "released": rooms.release(agent, room, Some(&keys)).await? }),
        "read_attachment" => {
            json!(rooms.read_attachment(room, &owned("message").unwrap(), small("offset"), limit).await?)
        }
        "catch_up" => json!(rooms.catch_up(agent, None).await?),
        "create_room" => json!(rooms.create_room(room, text("description")).await?),
        "list_rooms" => json!(rooms.list_rooms(None, limit, small("offset")).await?),
        "get_status" => json!(rooms.get_status(None).await?),
        "clear_room_messages" => {
            json!({ "clearedCount": rooms.clear_room_messages(room, given["confirm"] == true, None, false).await? })
        }
        "enter_room" => {
            let (role, metadata) = (given["profile"]["role"].as_str().map(Into::into), metadata(&given["profile"]));
            json!(
                rooms
                    .enter_room(agent, room, Some(&Profile { role, description: None, capabilities: None, metadata }))
                    .await?
            )
        }
        "leave_room" => json!(rooms.leave_room(agent, room).await?),
        "list_room_users" => json!(rooms.list_room_users(room, limit, small("offset")).await?),
        "send_message" => {
            let draft = Draft {
                verdict: text("verdict").map(|word| Verdict::parse("verdict", word)).transpose()?,
                metadata: metadata(given),
                reply_to: owned("replyTo"),
                expects_reply: given["expectsReply"].as_bool(),
                idempotency_key: owned("idempotencyKey"),
                attachment: owned("attachment"),
                attachment_name: owned("attachmentName"),
                ..Draft::new(agent, room, text("message").unwrap())
            };
            json!(rooms.send_message(&draft).await?)
        }
        "send_messages" => {
            let item = |item: &Value| BatchItem {
                reply_to: item.get("replyTo").map(Value::to_string),
                expects_reply: item["expectsReply"].as_bool(),
                message: item["message"].as_str().unwrap().into(),
                metadata: metadata(item),
            };
            json!(
                rooms
                    .send_messages(
                        agent,
                        room,
                        &given["messages"].as_array().unwrap().iter().map(item).collect::<Vec<_>>(),
                        false
                    )
                    .await?
            )
        }
        "get_messages" => {
            let (agent_name, offset, before, after) =
                (owned("agentName"), given["offset"].as_u64(), owned("before"), owned("after"));
            let query = PageQuery {
                room_name: room.into(),
                agent_name,
                limit,
                offset,
                mentions_only,
                before,
                after,
                thread: owned("thread"),
            };
            json!(rooms.get_messages(&query).await?)
        }
        "get_message_count" => json!({ "count": rooms.get_message_count(room).await? }),
        "search_messages" => json!(rooms.search_messages(&SearchQuery::new(text("query").unwrap())).await?),
        "wait_for_messages" => {
            let query = UnreadQuery {
                limit,
                mentions_only,
                reply_to: owned("replyTo"),
                ..UnreadQuery::new(agent, text("roomName"))
            };
            json!(rooms.wait_for_messages(&query, timeout).await?)
        }
        _ => panic!("no case should call {tool}"),
    })
}

pub async fn open(data: &Data) -> Rooms {
    match &data.url {
        Some(url) => Rooms::connect(url).await.unwrap(),
        None => Rooms::open(data.dir()).await.unwrap(),
    }
}

#[test]
fn the_cases_pass_through_rust() {
    let (data, runtime) = (Data::empty(), tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap());
    let rooms = runtime.block_on(open(&data));
    crate::embedding::assert_passes_the_cases(|tool, arguments| {
        runtime.block_on(call(&rooms, tool, arguments)).map(respell).map_err(|error| error.to_string())
    });
}

#[test]
fn a_wait_in_rust_says_who_is_a_person_and_what_was_decided() {
    let data = Data::with_room();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mail = runtime.block_on(async {
        let rooms = open(&data).await;
        rooms.send_message(&Draft { attachment: Some("+ x".into()), ..Draft::new("ann", "r", "a diff") }).await?;
        let approval = Draft {
            reply_to: Some("1".into()),
            verdict: Some(Verdict::Approve),
            person: Some(true),
            ..Draft::new("pat", "r", "good")
        };
        rooms.send_message(&approval).await?;
        rooms.wait_for_messages(&UnreadQuery::new("ann", Some("r")), None).await
    });
    let message = &mail.unwrap().messages[0];
    assert_eq!((message.person, message.verdict), (true, Some(Verdict::Approve)));
}
