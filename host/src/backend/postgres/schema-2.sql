-- Schema 2. Tasks have gained states and keys that a server of schema 1 would misread, so such a server must refuse
-- the database. It does, because every call that reads or writes a room begins by checking the version.

-- A call that passed that check just before this migration finds that its premises have changed. It then starts
-- again, and is refused.
update agent_rooms.rooms set epoch = epoch + 1, roster = roster + 1;

-- Heartbeats were written without the check, so a server that can do nothing else would keep its agent's tasks held.
drop function agent_rooms.set_signs;
create function agent_rooms.set_signs(_version bigint, _room bigint, _name bytea, _a bigint, _b bigint, _c bigint)
returns void language plpgsql as $$
begin
  perform agent_rooms.require(_version);
  set local synchronous_commit = off;
  insert into agent_rooms.signs as s values (_room, _name, coalesce(_a, 0), coalesce(_b, 0), coalesce(_c, 0))
  on conflict (room, name) do update set a = coalesce(_a, s.a), b = coalesce(_b, s.b), c = coalesce(_c, s.c);
end $$;

-- The hashes of revoked tokens are remembered, so that `copy` can tell a revoked token from one that is new.
create table agent_rooms.revoked_tokens (hash text collate "C" primary key);

-- This has a row from when `copy` begins to write to the database until it has verified its work.
create table agent_rooms.unfinished_copy (only_row boolean primary key default true);

-- A rewrite may now remove several ranges, and lets new messages pass, so that a busy room cannot hold it up.
drop function agent_rooms.replace;
create function agent_rooms.replace(
  _room bigint, _epoch bigint, _last_seq bigint, _unless bigint[], _starts bigint[], _ends bigint[],
  _new_cleared_seq bigint, _new_last_seq bigint, _families text[], _facts bytea[], _size bigint,
  _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[],
  _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]
) returns bigint language plpgsql set lock_timeout = '5s' set plan_cache_mode = force_custom_plan as $$
declare
  _removed int8multirange := (select range_agg(int8range(a, b)) from unnest(_starts, _ends) r (a, b));
  _start bigint := lower(_removed);
  _end bigint := upper(_removed);
begin
  update agent_rooms.rooms
    set epoch = epoch + 1, cleared_seq = _new_cleared_seq, last_seq = greatest(last_seq, _new_last_seq)
    where id = _room and epoch = _epoch and (last_seq = _last_seq or (last_seq > _last_seq and _unless is not null));
  if not found then
    return null;
  elsif exists (select from agent_rooms.tags where room = _room and tag = any (_unless) and seq > _last_seq) then
    raise serialization_failure using message = 'another writer came first';
  end if;
  with gone as (
    delete from agent_rooms.messages where room = _room and seq >= _start and seq < _end and seq <@ _removed
    returning sender, octet_length(line) size
  ), by_sender as (
    select sender, count(*), sum(size) size from gone group by sender
  ), fewer as (
    update agent_rooms.senders s set count = s.count - b.count from by_sender b where s.room = _room and s.sender = b.sender
  )
  update agent_rooms.rooms r set count = r.count + cardinality(_seqs) - total.count, size = r.size + _size - total.size
    from (select coalesce(sum(count), 0) count, coalesce(sum(size), 0) size from by_sender) total where r.id = _room;
  delete from agent_rooms.tags where room = _room and seq >= _start and seq < _end and seq <@ _removed;
  delete from agent_rooms.attachments where room = _room and seq <@ _removed and name <> all (_attachment_names);
  delete from agent_rooms.kept where room = _room;
  insert into agent_rooms.kept select _room, unnest(_families), unnest(_facts);
  return agent_rooms.insert_rows(_room, 0, _seqs, _senders, _summaries, _lines, _words,
    _tag_seqs, _tags, _attachment_seqs, _attachment_names, _attachments);
end $$;

create function agent_rooms.set_info(_room bigint, _info bytea) returns bigint language plpgsql
set lock_timeout = '5s' as $$
begin
  update agent_rooms.rooms set info = _info where id = _room;
  return case when found then 0 end;
end $$;

-- A search now looks at the text, paths and notes of tasks too. The words of a row only narrow a search, so for rows
-- that set facts it is enough to add their whole lines, with the escapes that a word can hold undone.
update agent_rooms.messages
  set words = words || E'\n' || lower(replace(replace(convert_from(line, 'UTF8'), '\"', '"'), '\\', '\'))
  where position('"sets":{'::bytea in line) > 0;
