//! What `store/mod.rs` asks of any store. The black-box suite runs it on PostgreSQL.

use std::ops::ControlFlow;

use agent_rooms_guest::model::error::{Kind, Result};
use agent_rooms_guest::model::facts::{Facts, fact, family};
use agent_rooms_guest::model::member::Change;
use agent_rooms_guest::model::names::RoomName;
use agent_rooms_guest::model::position::Position;
use agent_rooms_guest::model::presence::{Presence, PresenceEvent, Waiting};
use agent_rooms_guest::model::record::{Attachment, Record};
use agent_rooms_guest::model::sought::{Clue, Sought};
use agent_rooms_guest::store::{Creation, Edit, Info, Intent, Rewrite, Room, Select, Store, Tag, Write};
use fastrand::Rng;

/// Takes two connections to one empty store.
pub fn holds_for(ours: &dyn Store, theirs: &dyn Store, now_ms: u64) {
    let info = Info { description: Some("開発".into()), created_at: Some("2024-01-01T00:00:00.000Z".into()) };
    for room in ["tags", "Premises", "clear"] {
        assert_eq!(ours.open(&name(room), Intent::Write, &mut |_| Ok(())).unwrap_err().kind, Kind::RoomNotFound);
        assert_eq!(ours.create(&name(room), &info), Ok(Creation::Made));
    }
    assert_eq!(theirs.create(&name("TAGS"), &info), Ok(Creation::Taken("tags".into())));
    assert_eq!(theirs.list(None), Ok(["clear", "Premises", "tags"].map(name).into()));
    assert_eq!(within(theirs, "tags", |room| room.info()), info);

    selects_equal_a_plain_filter(ours, theirs);
    a_write_is_refused_when_its_premises_have_changed(ours, theirs);
    a_clear_takes_attachments_and_leaves_seqs_used(ours, theirs);

    [PresenceEvent::Acted, PresenceEvent::SignedOff, PresenceEvent::Heartbeat]
        .into_iter()
        .for_each(|event| ours.record_presence("田中", event, now_ms).unwrap());
    assert_eq!(theirs.presence("田中"), Presence { acted_ms: now_ms, beat_ms: now_ms, signed_off_ms: 0 });
    let waiting = Waiting { since_ms: now_ms, reply_to: Some(7), for_claim: true };
    within(ours, "tags", |room| room.head().map(|_| room.set_waiting("a", waiting)));
    assert_eq!(
        within(theirs, "tags", |room| Ok(["a", "b"].map(|agent| room.waiting(agent)))),
        [waiting, Waiting::default()]
    );

    facts_outlast_a_rewrite_and_a_clear(ours, theirs);
    no_checkpoint_outlasts_a_clear(ours, theirs);
    a_post_passes_nothing_that_it_depends_on(ours, theirs);
    a_rewrite_passes_nothing_that_it_depends_on(ours, theirs);
    restored_messages_keep_their_seqs(ours, theirs);
    assert_eq!(ours.delete(&name("tags")), Ok(()));
    assert_eq!(theirs.delete(&name("tags")).unwrap_err().kind, Kind::RoomNotFound);
}

fn name(room: &str) -> RoomName {
    RoomName::parse(room).unwrap()
}

#[track_caller]
fn within<T>(store: &dyn Store, room: &str, mut work: impl FnMut(&mut dyn Room) -> Result<T>) -> T {
    let mut outcome = None;
    store.open(&name(room), Intent::Write, &mut |room| work(room).map(|value| outcome = Some(value))).unwrap();
    outcome.unwrap()
}

fn record(id: impl ToString) -> Record<'static> {
    let id = id.to_string();
    Record { message: format!("Text {id}.").into(), id: id.into(), agent_name: "a".into(), ..Record::default() }
}

fn has(record: &Record, tag: &Tag) -> bool {
    match *tag {
        Tag::Id(id) => record.id == id,
        Tag::Key(agent, key) => record.agent_name == agent && record.idempotency_key.as_deref() == Some(key),
        Tag::From(agent) => record.agent_name == agent,
        Tag::Names(agent) => record.addressees().any(|name| name.eq_ignore_ascii_case(agent)),
        Tag::For(agent) => record.addressees().any(|name| name.eq_ignore_ascii_case(agent) || name == "all"),
        Tag::ReplyTo(seq) => record.reply_to == Some(seq),
        Tag::Threaded => record.reply_to.is_some() || record.expects_reply,
        Tag::WaitNotice => record.is_wait_notice(),
        Tag::Sets(wanted) => record.sets.keys().any(|key| family(key) == wanted),
        Tag::Person => record.person,
        Tag::Bypasses(agent) => record.quiet && !has(record, &Tag::For(agent)),
    }
}

/// With more names than any table holds, some of which come only late.
fn selects_equal_a_plain_filter(ours: &dyn Store, theirs: &dyn Store) {
    const COUNT: u64 = 12_000;
    let (rng, agents) = (&mut Rng::with_seed(0), ["a", "b", "rare", "late", "Late"]);
    let agent = |rng: &mut Rng, seq| match rng.u16(..1000) {
        0 => "rare".into(),
        1 => "all".into(),
        2..100 if seq > COUNT / 2 => agents[rng.usize(3..5)].into(),
        100..400 => agents[rng.usize(..2)].into(),
        _ => format!("stranger{}", rng.u32(..)),
    };
    let mut records = Vec::from_iter((1..=COUNT).map(|seq| Record {
        agent_name: agent(rng, seq).into(),
        mentions: (0..rng.u8(..6)).map(|_| agent(rng, seq).into()).collect(),
        reply_to: (seq > 9 && rng.u8(..9) == 0).then(|| rng.u64(1..9)),
        expects_reply: rng.u8(..50) == 0,
        idempotency_key: rng.bool().then(|| "key".into()),
        ..record(seq)
    }));
    for (batch, store) in records.chunks_mut(700).zip([ours, theirs].into_iter().cycle()) {
        within(store, "tags", |room| room.commit(Write::Append(batch)));
    }
    assert!(records.iter().map(|record| record.seq).eq((1..=COUNT).map(Some)));

    let tag = |rng: &mut Rng| {
        let agent = agents[rng.usize(..agents.len())];
        let others =
            [Tag::Id("77"), Tag::Key(agent, "key"), Tag::From(agent), Tag::ReplyTo(3), Tag::Threaded, Tag::WaitNotice];
        if rng.bool() { Tag::For(agent) } else { others[rng.usize(..others.len())] }
    };
    for round in 0..300 {
        let [all, none] = [3, 2].map(|most| Vec::from_iter((0..rng.u8(..most)).map(|_| tag(rng))));
        let seqs = if rng.bool() { Select::EVERY_SEQ } else { rng.u64(..COUNT)..rng.u64(..2 * COUNT) };
        let (newest_first, skip, expected) = (rng.bool(), rng.u64(..3), rng.u32(..99));
        let is_wanted =
            |record: &&Record| all.iter().all(|tag| has(record, tag)) && !none.iter().any(|tag| has(record, tag));
        let mut wanted = Vec::from_iter(
            records.iter().filter(is_wanted).flat_map(|record| record.seq).filter(|seq| seqs.contains(seq)),
        );
        if newest_first {
            wanted.reverse();
        }
        let found: Vec<_> = within(theirs, "tags", |room| {
            let select =
                Select { seqs: seqs.clone(), all: all.clone(), none: none.clone(), newest_first, skip, expected };
            room.select(select)?.map(|row| row.map(|row| row.seq)).collect()
        });
        assert!(found.iter().eq(wanted.iter().skip(skip as usize)), "round {round}");
    }
    within(ours, "tags", |room| {
        let sent = |agent| records.iter().filter(|record| record.agent_name == agent).count() as u32;
        assert_eq!(room.sent_by(&agents)?, agents.map(sent));
        assert_eq!(room.seqs_of(&["77", "none"])?, [Some(77), None]);
        let mut texts = Vec::new();
        let sought = Sought { clue: Clue::Text("TEXT 11111.".into()), ..Sought::default() };
        room.scan(&sought, &mut (1..COUNT), &mut |row, record| {
            texts.push((row.seq, record.message.into_owned()));
            ControlFlow::Continue(())
        })?;
        assert!(texts.contains(&(11_111, "Text 11111.".into())));
        room.check().map(|checkup| assert!(!checkup.index_rebuilt))
    });
}

fn a_write_is_refused_when_its_premises_have_changed(ours: &dyn Store, theirs: &dyn Store) {
    fastrand::seed(0);
    type Commit = fn(&mut dyn Room) -> Result<()>;
    let append: Commit = |room| room.commit(Write::Append(&mut [record(fastrand::u64(..))]));
    let clear: Commit = |room| room.commit(Write::Clear { keep: &Facts::new(), last_seq: room.head()?.last_seq });
    let join: Commit = |room| room.commit(Write::Members(vec![Change { left: Some(false), ..Change::to("a") }]));
    let enter: Commit =
        |room| room.commit(Write::Join(Change { joined_at: Some(fastrand::u64(..).to_string()), ..Change::to("a") }));
    let read: Commit = |room| {
        let mut position = room.members()?["a"].position.clone().unwrap_or_default();
        position.singles.insert(position.singles.len() as u64, 0);
        room.commit(Write::Position("a", position))
    };
    let other_reads: Commit = |room| room.commit(Write::Position("b", Position::default()));
    [append, join].into_iter().for_each(|commit| within(ours, "Premises", commit));
    let cases =
        [(append, append), (append, clear), (clear, append), (join, join), (enter, enter), (join, enter), (read, read)];
    for (at, (commit, between)) in cases.into_iter().chain([(read, other_reads), (join, read)]).enumerate() {
        let mut runs = 0;
        within(ours, "Premises", |room| {
            runs += 1;
            room.members().and_then(|_| room.head())?;
            (runs == 1).then(|| within(theirs, "Premises", between));
            commit(room)
        });
        assert_eq!(runs, if at < cases.len() { 2 } else { 1 }, "case {at}");
    }

    let mut runs = 0;
    within(ours, "Premises", |room| {
        let (before, is_first) = (room.head()?.last_seq, runs == 0);
        runs += 1;
        is_first.then(|| [append, read].map(|commit| within(theirs, "Premises", commit)));
        let has_moved = room.members()?["a"].position.as_ref().unwrap().singles.len() == 6;
        assert!(!has_moved || !is_first || room.head()?.last_seq > before, "members are newer than messages");
        Ok(())
    });
}

fn a_clear_takes_attachments_and_leaves_seqs_used(ours: &dyn Store, theirs: &dyn Store) {
    let attachment = Attachment { name: "n".into(), bytes: 1, lines: 1, file: None, text: Some("x".into()) };
    let mut records = [Record { attachment: Some(attachment), ..record("attached") }];
    within(ours, "clear", |room| room.commit(Write::Append(&mut records)));
    let stored =
        within(theirs, "clear", |room| room.with_record(&room.row(1)?.unwrap(), |record| record.attachment.unwrap()));
    let state =
        || within(theirs, "clear", |room| Ok((room.head()?.count, room.head()?.last_seq, room.attachment(&stored)?)));
    assert_eq!(state(), (1, 1, Some("x".into())));
    within(ours, "clear", |room| room.commit(Write::Clear { keep: &Facts::new(), last_seq: 1 }));
    assert_eq!(state(), (0, 1, None));
}

fn no_checkpoint_outlasts_a_clear(ours: &dyn Store, theirs: &dyn Store) {
    ours.create(&name("saved"), &Info::default()).unwrap();
    within(ours, "saved", |room| room.commit(Write::Append(&mut [record(1)])));
    let stored = || within(theirs, "saved", |room| room.checkpoint("plan"));
    for bytes in [b"first", b"later"] {
        within(ours, "saved", |room| room.head().map(|_| room.save_checkpoint("plan", bytes.into())));
        assert_eq!(stored(), Some(bytes.into()));
    }
    within(ours, "saved", |room| {
        room.head()?;
        within(theirs, "saved", |room| room.commit(Write::Clear { keep: &Facts::new(), last_seq: 1 }));
        room.save_checkpoint("plan", b"stale".into());
        Ok(())
    });
    assert_eq!(stored(), None);
}

fn facts_outlast_a_rewrite_and_a_clear(ours: &dyn Store, theirs: &dyn Store) {
    ours.create(&name("facts"), &Info::default()).unwrap();
    let keep = Facts::from([fact("task/1", &1), fact("pause", &2)]);
    let mut records = [
        Record { person: true, ..record(1) },
        Record { sets: keep.clone(), quiet: true, mentions: vec!["b".into()], ..record(2) },
        record(3),
    ];
    within(ours, "facts", |room| room.commit(Write::Append(&mut records)));
    for tag in [Tag::Person, Tag::Sets("task"), Tag::Sets("pins"), Tag::Bypasses("b"), Tag::Bypasses("c")] {
        let expected = Vec::from_iter(records.iter().filter(|record| has(record, &tag)).flat_map(|record| record.seq));
        assert_eq!(seqs(theirs, Some(tag)), expected);
    }
    let edits = [Edit { seqs: 2..3, line: None }];
    let rewrite = |room: &mut dyn Room| {
        room.commit(Write::Rewrite(Rewrite { edits: &edits, keep: &keep, cleared_seq: 0, unless: &[] }))
    };
    let kept = || within(theirs, "facts", |room| Ok(Vec::from_iter(room.kept("task")?.into_keys())));
    within(ours, "facts", rewrite);
    assert_eq!((seqs(theirs, None), kept()), (vec![1, 3], vec!["task/1".into()]));
    within(ours, "facts", |room| room.commit(Write::Clear { keep: &keep, last_seq: 3 }));
    assert_eq!((seqs(theirs, None), kept()), (vec![], vec!["task/1".into()]));

    fn seqs(store: &dyn Store, tag: Option<Tag>) -> Vec<u64> {
        within(store, "facts", |room| room.select(Select::oldest(0..9).with(tag))?.map(|row| Ok(row?.seq)).collect())
    }
}

fn a_post_passes_nothing_that_it_depends_on(ours: &dyn Store, theirs: &dyn Store) {
    ours.create(&name("posts"), &Info::default()).unwrap();
    for (round, sets) in [(1, Facts::new()), (2, Facts::from([fact("pause", &1)]))] {
        let (mut posted, mut runs) = ([record(format!("post {round}"))], 0);
        let mut between = [Record { sets, ..record(round) }];
        within(ours, "posts", |room| {
            room.head()?;
            runs += 1;
            (runs == 1).then(|| within(theirs, "posts", |room| room.commit(Write::Append(&mut between))));
            room.commit(Write::Post { records: &mut posted, unless: &[Tag::Sets("pause")] })
        });
        assert!(runs == 2 || between[0].sets.is_empty(), "it passed a pause");
        assert_eq!(posted[0].seq, Some(2 * round));
        let stored = within(theirs, "posts", |room| {
            room.with_record(&room.row(2 * round)?.unwrap(), |it| (it.id.to_string(), it.seq))
        });
        assert_eq!(stored, (format!("post {round}"), posted[0].seq));
    }
}

fn a_rewrite_passes_nothing_that_it_depends_on(ours: &dyn Store, theirs: &dyn Store) {
    ours.create(&name("edits"), &Info::default()).unwrap();
    within(ours, "edits", |room| room.commit(Write::Append(&mut [1, 2, 3, 4].map(record))));
    for (seq, sets, expected_runs) in [(2, Facts::new(), 1), (4, Facts::from([fact("pause", &1)]), 2)] {
        let edits = [Edit { seqs: seq..seq + 1, line: None }];
        let mut between = [Record { sets, ..record(format!("during {seq}")) }];
        let mut runs = 0;
        within(ours, "edits", |room| {
            room.head()?;
            runs += 1;
            if runs == 1 {
                within(theirs, "edits", |room| room.commit(Write::Append(&mut between)));
            }
            let unless = [Tag::Sets("pause")];
            room.commit(Write::Rewrite(Rewrite { edits: &edits, keep: &Facts::new(), cleared_seq: 0, unless: &unless }))
        });
        assert_eq!(runs, expected_runs, "removing #{seq}");
    }
    let seqs: Vec<_> =
        within(theirs, "edits", |room| room.select(Select::oldest(0..9))?.map(|row| Ok(row?.seq)).collect());
    assert_eq!(seqs, [1, 3, 5, 6]);
}

fn restored_messages_keep_their_seqs(ours: &dyn Store, theirs: &dyn Store) {
    ours.create(&name("gaps"), &Info::default()).unwrap();
    within(ours, "gaps", |room| room.commit(Write::Clear { keep: &Facts::new(), last_seq: 4 }));
    let mut records = [5, 9, 10].map(|seq| Record { seq: Some(seq), ..record(seq) });
    within(ours, "gaps", |room| room.commit(Write::Restore(&mut records)));
    within(theirs, "gaps", |room| {
        let seqs = room.select(Select { skip: 1, ..Select::oldest(Select::EVERY_SEQ) })?.map(|row| Ok(row?.seq));
        assert_eq!(seqs.collect::<Result<Vec<_>>>()?, [9, 10]);
        room.head().map(|head| assert_eq!((head.cleared_seq, head.count, head.last_seq), (4, 3, 10)))
    });
}
