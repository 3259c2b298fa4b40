//! What each subcommand does.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::args::{self, Cli, Command};
use super::settings::Settings;
use super::{clients, copy, doctor, oversight, serve, show, space, tail, tasks, transfer};
use crate::api::wait::Delivery;
use crate::clients::connection::Local;
use crate::clients::run::keeper;
use crate::mcp::stdio;
use crate::tools::{self, Reply, Tools, success};
use crate::types::{DraftV2, PageQuery, SearchQuery, UnreadQuery};
use crate::{Error, ErrorKind, Rooms};

pub const ENOUGH_TO_REFUSE_BYTES: u64 = 2 << 20;

pub async fn run(Cli { settings, command }: Cli) -> Result<ExitCode> {
    let Some(command) = command else {
        let rooms = settings.open(None).await?;
        let local = Local::new(settings.notes()?, settings.given_name());
        stdio::serve(rooms, settings.caller(), local, settings.legacy_tools).await?;
        return Ok(ExitCode::SUCCESS);
    };
    let outcome = run_command(&settings, command).await;
    let kind = outcome.as_ref().err().and_then(|error| error.downcast_ref::<Error>()).map(|error| error.kind);
    if kind == Some(ErrorKind::RoomNotFound) {
        show::warn(settings.whereabouts().as_deref());
    }
    outcome
}

async fn run_command(settings: &Settings, command: Command) -> Result<ExitCode> {
    let open = || settings.open(Some(show::progress));
    match command {
        Command::Call { tool, json } => call(open().await?, settings, &tool, json).await,
        Command::Create { room, description, format } => {
            open().await?.create_room(&room, description.as_deref()).await?;
            format.print(json!({ "success": true, "roomName": room }), || format!("Created {room}"))
        }
        Command::Rooms(format) => {
            let rooms = open().await?.list_rooms(None).await?;
            show::warn(settings.whereabouts().filter(|_| rooms.is_empty() && !format.json).as_deref());
            format.print(json!({ "rooms": rooms }), || show::rooms(&rooms))
        }
        Command::Status { room, format } => {
            let status = open().await?.get_status(room.as_deref()).await?;
            format.print(&status, || show::status(&status))
        }
        Command::Send(args) => send(&open().await?, settings, args).await,
        Command::Read(args) => read(&open().await?, settings, args).await,
        Command::Who { room, format } => {
            let list = open().await?.list_room_users(&room).await?;
            format.print(&list, || show::users(&list))
        }
        Command::Wait(args) => wait(&open().await?, settings, args).await,
        Command::Search(args) => search(&open().await?, args).await,
        Command::Task(command) => tasks::run(&open().await?, settings, command).await,
        Command::Oversight(command) => oversight::run(&open().await?, settings, command).await,
        Command::Export { room, format } => transfer::export(&open().await?, &room, format).await,
        Command::Import { room, file } => transfer::import(&open().await?, &room, &file).await,
        Command::Copy { to } => copy::run(&open().await?, settings, &to).await,
        Command::Component { out } => {
            std::fs::write(&out, crate::COMPONENT).with_context(|| format!("cannot write {}", out.display()))
        }
        Command::Tail(args) => tail::run(&open().await?, args).await,
        Command::Serve(args) => serve::serve(settings.open(None).await?, settings, args).await,
        Command::Token(command) => serve::token(&open().await?, command).await,
        Command::Doctor => doctor::run(settings).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Init => space::init(settings).await,
        Command::Setup(args) => clients::setup(settings, args),
        Command::Run(args) => super::run::run(settings, args).await,
        Command::Keep { words } => return keeper::keep(&words).await,
        Command::Hook { client, watch, guard } => {
            return Ok(clients::hook(settings.clone(), client, watch, guard).await);
        }
    }?;
    Ok(ExitCode::SUCCESS)
}

async fn call(rooms: Rooms, settings: &Settings, name: &str, json: String) -> Result<()> {
    let names = || tools::all().map(|tool| tool.name).collect::<Vec<_>>().join(", ");
    let tool = tools::find(name).with_context(|| format!("Unknown tool {name:?}. The tools are {}.", names()))?;
    let json = if json == "-" { io::read_to_string(io::stdin())? } else { json };
    let (json, reply) = (json.trim_start_matches('\u{feff}'), Reply::default());
    show::print_json(&Tools::new(rooms, None).run(tool, json, settings.caller(), None, reply.clone()).await?)?;
    complete(reply.sent()).await
}

async fn send(rooms: &Rooms, settings: &Settings, args: args::Send) -> Result<()> {
    let is_at_a_terminal = io::stdin().is_terminal() || io::stdout().is_terminal();
    let text = if args.text == "-" { read_text("-".as_ref())?.trim_end().into() } else { args.text };
    let draft = DraftV2 {
        reply_to: args.reply_to,
        expects_reply: Some(args.expects_reply),
        attachment: args.attach.as_deref().map(read_text).transpose()?,
        attachment_name: args
            .attach
            .as_deref()
            .and_then(Path::file_name)
            .filter(|name| *name != "-")
            .map(|name| name.display().to_string()),
        verdict: args.verdict,
        person: Some(args.person || (is_at_a_terminal && settings.caller().pinned.is_none())),
        ..DraftV2::new(&settings.person()?, &args.room, &text)
    };
    show::warn((draft.attachment.as_deref() == Some("")).then_some("the attachment is empty"));
    let receipt = rooms.send_message_v2(&draft).await?;
    for (state, names) in [("not in the room", &receipt.not_in_room), ("offline", &receipt.offline)] {
        show::warn(names.as_ref().map(|names| format!("{state}: {}", names.join(", "))).as_deref());
    }
    args.format.print(success(&receipt), || format!("Sent #{} to {}", receipt.seq, receipt.room_name))
}

/// Reads enough for the guest to see that it is too much.
pub fn read_text(path: &Path) -> Result<String> {
    let read = |source: &mut dyn Read| io::read_to_string(source.take(ENOUGH_TO_REFUSE_BYTES));
    let text = if path == "-" {
        read(&mut io::stdin())
    } else {
        std::fs::File::open(path).and_then(|mut file| read(&mut file))
    };
    text.with_context(|| format!("cannot send {}, which must be UTF-8 text of up to 1 MiB", path.display()))
}

/// Exactly as it was sent, unless it goes to a terminal.
async fn print_attachment(rooms: &Rooms, room: &str, message: &str) -> Result<()> {
    let mut offset = Some(0);
    while offset.is_some() {
        let page = rooms.read_attachment(room, message, offset, None).await?;
        let text = if io::stdout().is_terminal() { show::block(&page.text, "") + "\n" } else { page.text };
        io::stdout().write_all(text.as_bytes())?;
        offset = page.next_offset;
    }
    Ok(io::stdout().flush()?)
}

async fn read(rooms: &Rooms, settings: &Settings, args: args::Read) -> Result<()> {
    if let Some(message) = &args.attachment {
        return print_attachment(rooms, &args.room, message).await;
    }
    let query = PageQuery {
        room_name: args.room,
        agent_name: args.mentions_only.then(|| settings.person()).transpose()?,
        limit: args.limit,
        offset: args.offset,
        mentions_only: Some(args.mentions_only),
        before: args.before,
        after: args.after,
        thread: args.thread,
    };
    let page = rooms.get_messages_v2(&query).await?;
    show::warn(page.warning.as_deref());
    let mut oldest_first: Vec<_> = page.messages.iter().collect();
    oldest_first.sort_by_key(|message| message.seq);
    args.format.print(&page, || show::messages(oldest_first, false))
}

async fn search(rooms: &Rooms, args: args::Search) -> Result<()> {
    let args::Search { query, room, from, since, until, regex, attachments, limit, cursor, format } = args;
    let query = SearchQuery {
        query: query.join(" "),
        room_name: room,
        sender: from,
        since,
        until,
        regex: Some(regex),
        limit,
        cursor,
    };
    let page = rooms.search(&query, attachments).await?;
    show::warn(page.warning.as_deref());
    format.print(&page, || show::messages(&page.messages, true))?;
    if page.messages.is_empty() && !format.json {
        eprintln!("No matches.");
    }
    if let Some(cursor) = page.cursor.filter(|_| !format.json) {
        eprintln!("For older matches, add: --cursor {cursor}");
    }
    Ok(())
}

async fn wait(rooms: &Rooms, settings: &Settings, args: args::Wait) -> Result<()> {
    let everything = UnreadQuery::new(&settings.person()?, args.room.as_deref());
    let query = UnreadQuery { mentions_only: Some(args.mentions_only), reply_to: args.reply_to, ..everything };
    let (mail, delivery) = rooms.wait(&query, args.timeout, &CancellationToken::new()).await?;
    args.format.print(&mail, || show::messages(&mail.messages, args.room.is_none()))?;
    show::warn(mail.storage_warning.as_deref());
    match mail.has_new_messages {
        _ if args.format.json => {}
        false => eprintln!("{}", show::line(&mail.warning.or(mail.hint).unwrap_or("No new messages.".into()))),
        true => show::warn(mail.has_more.then_some("more messages are unread")),
    }
    complete(delivery).await
}

/// Only what has been printed counts as read.
async fn complete(delivery: Option<Delivery>) -> Result<()> {
    if let Some(delivery) = delivery {
        delivery.complete().await?;
    }
    Ok(())
}
