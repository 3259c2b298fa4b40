-- Schema 3. A send, and each question of a hook, take one statement. Messages from people are indexed.

-- An older server's call that has just passed the check of the version must not add a message without its tag.
update agent_rooms.rooms set epoch = epoch + 1;

-- The number and the bytes are both the hash of the flag "person", which is the fourth or fifth number of a summary.
insert into agent_rooms.tags (room, tag, seq)
  select room, -2741088527184962215, seq from agent_rooms.messages
  where '\x59dd3de781b2f5d9'::bytea in (substring(summary from 25 for 8), substring(summary from 33 for 8));

-- The numbers of these agents in room 0, three for each.
create function agent_rooms.signs_of(_names bytea[]) returns bigint[] language plpgsql stable strict
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  return array(
    select coalesce(sign.number, 0) from unnest(_names) with ordinality wanted (name, place)
      left join lateral (select a, b, c from agent_rooms.signs where room = 0 and name = wanted.name limit 1) s on true,
      unnest(array[s.a, s.b, s.c]) with ordinality sign (number, place)
    order by wanted.place, sign.place);
end $$;

-- What `open` gives.
create type agent_rooms.room_view as (
  room bigint, epoch bigint, last_seq bigint, roster bigint, lineage bigint, members_since bigint, name text,
  info bytea, cleared_seq bigint, count bigint, size bigint, up_since_ms bigint, now_us bigint,
  member_names bytea[], member_details bytea[], member_places bytea[],
  has_news boolean, seqs bigint[], summaries bytea[], sizes integer[], lines bytea[]
);

-- Lists a member's rooms, and opens those that are among `_rooms`. A last row has only the signs, so that they
-- are no older than the rooms.
create function agent_rooms.rooms_of(
  _version bigint, _member bytea, _rooms bigint[], _lineages bigint[], _epochs bigint[], _last_seqs bigint[],
  _members_since bigint[], _most_news bigint, _longest_line bigint, _signs_of bytea[]
) returns table (listed text, state agent_rooms.room_view, signs bigint[]) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  _at integer;
begin
  for listed, _at in
    select r.name, array_position(_rooms, r.id) from agent_rooms.members m,
      lateral (select id, name from agent_rooms.rooms where id = m.room limit 1) r
    where m.name = _member order by lower(r.name)
  loop
    state := null;
    if _at is not null then
      select * into state from agent_rooms.open(
        _version, listed, _rooms[_at], _lineages[_at], _epochs[_at], _last_seqs[_at], _members_since[_at],
        _most_news, _longest_line);
    end if;
    return next;
  end loop;
  listed := null;
  state := null;
  signs := agent_rooms.signs_of(nullif(_signs_of, '{}'));
  return next;
end $$;

-- The first row with this tag.
create function agent_rooms.find_tag(_room bigint, _tag bigint) returns bigint language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  return (select seq from agent_rooms.tags where room = _room and tag = _tag order by seq limit 1);
end $$;

-- Whether no row has one of the tags from its start on. If `_member` is given, it must also have this read position.
create function agent_rooms.premises_hold(_room bigint, _tags bigint[], _starts bigint[], _member bytea, _place bytea)
returns boolean language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  return (select place from agent_rooms.members where room = _room and name = _member) is not distinct from _place
    and not exists (
      select from unnest(_tags, _starts) absent (tag, start), lateral (
        select from agent_rooms.tags where room = _room and tag = absent.tag and seq >= absent.start limit 1
      ) hit);
end $$;

create function agent_rooms.has_token(_hash text) returns boolean language plpgsql strict
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  return exists (select from agent_rooms.tokens where hash = _hash collate "C");
end $$;

-- A whole send in one statement: it opens the room, appends, and tells others. It is a procedure so that it can commit
-- before it notifies, because a transaction that notifies holds a lock on the whole cluster until it is flushed.
--
-- `_roster` is null if the writer has just opened the room itself. `_absent_tags` includes `_id`, the tag of the first
-- row, which makes it safe to repeat the statement. If `_token` is given and is no token's hash, nothing is done.
create procedure agent_rooms.post(
  _version bigint, _name text, _room bigint, _lineage bigint, _epoch bigint, _last_seq bigint, _members_since bigint,
  _most_news bigint, _longest_line bigint, _token text,
  _roster bigint, _earliest_us bigint, _latest_us bigint, _place bytea, _absent_tags bigint[], _absent_starts bigint[],
  _id bigint, _sender bytea, _acted_ms bigint, _signs_of bytea[], _notice text, _unless bigint[], _size bigint,
  _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[],
  _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[],
  inout first_seq bigint = null, inout signs bigint[] = null,
  inout room bigint = null, inout epoch bigint = null, inout last_seq bigint = null, inout roster bigint = null,
  inout lineage bigint = null, inout members_since bigint = null, inout name text = null, inout info bytea = null,
  inout cleared_seq bigint = null, inout count bigint = null, inout size bigint = null,
  inout up_since_ms bigint = null, inout now_us bigint = null,
  inout member_names bytea[] = null, inout member_details bytea[] = null, inout member_places bytea[] = null,
  inout has_news boolean = null, inout seqs bigint[] = null, inout summaries bytea[] = null,
  inout sizes integer[] = null, inout lines bytea[] = null
) language plpgsql as $$
declare
  _is_guess boolean := _roster is not null;
begin
  if agent_rooms.has_token(_token) is false then
    return;
  end if;
  select o.* into room, epoch, last_seq, roster, lineage, members_since, name, info, cleared_seq, count, size,
      up_since_ms, now_us, member_names, member_details, member_places, has_news, seqs, summaries, sizes, lines
    from agent_rooms.open(
      _version, _name, _room, _lineage, _epoch, _last_seq, _members_since, _most_news, _longest_line) o;
  -- There is news only if the room, its lineage and its epoch are the known ones.
  if (not _is_guess or (has_news and roster = _roster and now_us between _earliest_us and _latest_us))
    and agent_rooms.premises_hold(_room, _absent_tags, _absent_starts, case when _is_guess then _sender end, _place)
  then
    first_seq := _seqs[1] + agent_rooms.append(_room, _epoch, _last_seq, _unless, _size,
      _seqs, _senders, _summaries, _lines, _words, _tag_seqs, _tags, _attachment_seqs, _attachment_names, _attachments);
  end if;
  if first_seq is null then
    first_seq := agent_rooms.find_tag(_room, _id);
    if first_seq is null then
      return;
    end if;
    room := null;
  end if;
  commit;
  signs := agent_rooms.signs_of(nullif(_signs_of, '{}'));
  if _acted_ms is not null then
    perform agent_rooms.set_signs(_version, 0, _sender, _acted_ms, null, null);
  end if;
  set local synchronous_commit = off;
  perform pg_notify('agent_rooms', _notice);
end $$;
