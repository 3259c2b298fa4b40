-- Schema 1. A released schema never changes: add a file for the next one.
--
-- Nothing here knows what a message is. Lines, summaries, members and tokens are opaque bytes, and the functions
-- only find rows, check a write's premises and count. Each is one statement to its caller, so no lock outlives a call.

create table agent_rooms.rooms (
  id bigint generated always as identity primary key,
  name text collate "C" not null,
  info bytea not null,
  epoch bigint not null default 0,
  roster bigint not null default 0,
  cleared_seq bigint not null default 0,
  last_seq bigint not null default 0,
  count bigint not null default 0,
  size bigint not null default 0
) with (fillfactor = 50);
create unique index on agent_rooms.rooms (lower(name));

-- These have no foreign keys, which would cost each send a look at its room for every row. Whoever writes them
-- holds the room's row.
create table agent_rooms.messages (
  room bigint not null,
  seq bigint not null,
  sender bigint not null,
  summary bytea not null,
  line bytea not null,
  words text not null,
  primary key (room, seq)
);
create table agent_rooms.tags (room bigint, tag bigint, seq bigint, primary key (room, tag, seq));
create table agent_rooms.senders (room bigint, sender bigint, count bigint not null, primary key (room, sender))
  with (fillfactor = 50);
create table agent_rooms.attachments (
  room bigint,
  name text collate "C",
  seq bigint not null,
  content bytea not null,
  primary key (room, name)
);
create table agent_rooms.kept (room bigint, family text collate "C", facts bytea not null, primary key (room, family));

-- `changed` is the writing transaction. A counter in the room's row would make readers queue behind each other.
create table agent_rooms.members (
  room bigint references agent_rooms.rooms on delete cascade,
  name bytea,
  details bytea,
  place bytea,
  changed bigint not null default pg_current_xact_id()::text::bigint,
  primary key (room, name)
);
create index on agent_rooms.members (room, changed);
create index on agent_rooms.members (name);

-- Logged, or after a crash every holder of a task would seem long gone.
create table agent_rooms.signs (
  room bigint,
  name bytea,
  a bigint not null,
  b bigint not null,
  c bigint not null,
  primary key (room, name)
) with (fillfactor = 50);

create table agent_rooms.tokens (hash text collate "C" primary key, details bytea not null);

create unlogged table agent_rooms.readers (name bytea primary key, holder bigint not null, until timestamptz not null)
  with (fillfactor = 50);
create unlogged table agent_rooms.servers (name bytea, holder bigint, until timestamptz not null, primary key (name, holder));

-- A crash or a fail-over empties it, which is how they are noticed.
create unlogged table agent_rooms.life (only_row boolean primary key default true, since timestamptz not null default now());

create function agent_rooms.require(_version bigint) returns void language plpgsql stable as $$
declare
  _found bigint := (select version from agent_rooms.version);
begin
  if _found <> _version then
    raise 'it has schema %, and this release works with schema %; upgrade agent-rooms', _found, _version;
  end if;
end $$;

-- Run it again once pg_trgm can be had. Writers wait while it builds the index.
create function agent_rooms.index_words() returns boolean language plpgsql as $$
begin
  create extension if not exists pg_trgm with schema agent_rooms;
  execute format(
    'create index if not exists messages_words on agent_rooms.messages using gin (words %s.gin_trgm_ops)',
    (select extnamespace::regnamespace from pg_extension where extname = 'pg_trgm'));
  return true;
exception when insufficient_privilege or undefined_file or feature_not_supported then
  return false;
end $$;
select agent_rooms.index_words();

-- The settings on the functions keep a plan that was made for small tables from scanning large ones.

create function agent_rooms.open(
  _version bigint, _name text, _room bigint, _lineage bigint, _epoch bigint, _last_seq bigint, _members_since bigint,
  _most_news bigint, _longest_line bigint
) returns table (
  room bigint, epoch bigint, last_seq bigint, roster bigint, lineage bigint, members_since bigint, name text,
  info bytea, cleared_seq bigint, count bigint, size bigint, up_since_ms bigint, now_us bigint,
  member_names bytea[], member_details bytea[], member_places bytea[],
  has_news boolean, seqs bigint[], summaries bytea[], sizes integer[], lines bytea[]
) language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  _up timestamptz;
  _now_lineage bigint;
begin
  loop
    select greatest(since, pg_postmaster_start_time()), life.tableoid::bigint into _up, _now_lineage
      from agent_rooms.life where (select version from agent_rooms.version) = _version;
    exit when found;
    perform agent_rooms.require(_version);
    insert into agent_rooms.life default values on conflict do nothing;
  end loop;
  _now_lineage := hashint8extended((date_part('epoch', _up) * 1e6)::bigint, _now_lineage);
  if _now_lineage <> _lineage then
    _room := 0;
  end if;
  -- One statement, so that members are never newer than messages.
  return query
    select r.id, r.epoch, r.last_seq, r.roster, _now_lineage, pg_snapshot_xmin(pg_current_snapshot())::text::bigint,
      r.name, r.info, r.cleared_seq, r.count, r.size,
      (date_part('epoch', _up) * 1e3)::bigint, (date_part('epoch', clock_timestamp()) * 1e6)::bigint,
      m.*, r.id = _room and r.epoch = _epoch and r.last_seq - _last_seq <= _most_news, n.*
    from agent_rooms.rooms r,
      lateral (
        select array_agg(m.name), array_agg(m.details), array_agg(m.place) from agent_rooms.members m
        where m.room = r.id and m.changed >= case when r.id = _room then _members_since else 0 end
      ) m,
      lateral (
        select array_agg(n.seq), array_agg(n.summary), array_agg(octet_length(n.line)),
          array_agg(case when octet_length(n.line) <= _longest_line then n.line end)
        from agent_rooms.messages n
        where n.room = r.id and n.seq > _last_seq
          and r.id = _room and r.epoch = _epoch and r.last_seq - _last_seq <= _most_news
      ) n
    where lower(r.name) = lower(_name collate "C");
end $$;

-- One row of nulls says that the epoch has changed. Being stable, it sees one moment throughout.
create function agent_rooms.select_rows(
  _room bigint, _epoch bigint, _start bigint, _end bigint, _tags bigint[], _newest_first boolean, _limit bigint,
  _longest_line bigint
) returns table (seq bigint, summary bytea, size integer, line bytea) language plpgsql stable
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  _seqs bigint[];
begin
  if not exists (select from agent_rooms.rooms r where r.id = _room and r.epoch = _epoch) then
    return next;
    return;
  elsif cardinality(_tags) = 0 and _newest_first then
    _seqs := array(
      select m.seq from agent_rooms.messages m where m.room = _room and m.seq >= _start and m.seq < _end
      order by m.seq desc limit _limit);
  elsif cardinality(_tags) = 0 then
    _seqs := array(
      select m.seq from agent_rooms.messages m where m.room = _room and m.seq >= _start and m.seq < _end
      order by m.seq limit _limit);
  elsif _newest_first then
    _seqs := array(
      select distinct hit.seq from unnest(_tags) wanted, lateral (
        select t.seq from agent_rooms.tags t where t.room = _room and t.tag = wanted and t.seq >= _start and t.seq < _end
        order by t.seq desc limit _limit
      ) hit order by hit.seq desc limit _limit);
  else
    _seqs := array(
      select distinct hit.seq from unnest(_tags) wanted, lateral (
        select t.seq from agent_rooms.tags t where t.room = _room and t.tag = wanted and t.seq >= _start and t.seq < _end
        order by t.seq limit _limit
      ) hit order by hit.seq limit _limit);
  end if;
  return query
    select m.* from unnest(_seqs) with ordinality wanted (seq, place), lateral (
      select m.seq, m.summary, octet_length(m.line), case when octet_length(m.line) <= _longest_line then m.line end
      from agent_rooms.messages m where m.room = _room and m.seq = wanted.seq limit 1
    ) m order by wanted.place;
end $$;

-- Planned for each call, because whether the index of words helps depends on the words.
create function agent_rooms.search(
  _room bigint, _epoch bigint, _start bigint, _end bigint, _patterns text[], _limit bigint, _longest_line bigint
) returns table (seq bigint, summary bytea, size integer, line bytea) language plpgsql stable set jit = off as $$
begin
  if not exists (select from agent_rooms.rooms r where r.id = _room and r.epoch = _epoch) then
    return next;
    return;
  end if;
  return query execute
    'select seq, summary, octet_length(line), case when octet_length(line) <= $6 then line end
     from agent_rooms.messages where room = $1 and seq >= $2 and seq < $3'
    || (select string_agg(format(' and words like $4[%s]', n), '') from generate_subscripts(_patterns, 1) n)
    || ' order by seq desc limit $5'
    using _room, _start, _end, _patterns, _limit, _longest_line;
end $$;

-- Rows come as one array for each column; tags and attachments each with the seqs of their rows.
create function agent_rooms.insert_rows(
  _room bigint, _moved bigint, _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[],
  _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]
) returns bigint language plpgsql as $$
begin
  with new_tags as (
    insert into agent_rooms.tags select _room, unnest(_tags), unnest(_tag_seqs) + _moved
  ), new_counts as (
    insert into agent_rooms.senders as s select _room, sender, count(*) from unnest(_senders) sender group by sender
    on conflict (room, sender) do update set count = s.count + excluded.count
  )
  insert into agent_rooms.messages
    select _room, unnest(_seqs) + _moved, unnest(_senders), unnest(_summaries), unnest(_lines), unnest(_words);
  if cardinality(_attachments) > 0 then
    insert into agent_rooms.attachments
      select _room, name, seq + _moved, content
      from unnest(_attachment_names, _attachment_seqs, _attachments) a (name, seq, content) where content is not null;
  end if;
  return _moved;
end $$;

-- Each write gives null if its premises have changed.

create function agent_rooms.append(
  _room bigint, _epoch bigint, _last_seq bigint, _unless bigint[], _size bigint,
  _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[],
  _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]
) returns bigint language plpgsql set lock_timeout = '5s'
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  _newest bigint := coalesce(_seqs[cardinality(_seqs)], _last_seq);
  _moved bigint;
begin
  update agent_rooms.rooms
    set last_seq = last_seq + _newest - _last_seq, count = count + cardinality(_seqs), size = size + _size
    where id = _room and epoch = _epoch and (last_seq = _last_seq or (last_seq > _last_seq and _unless is not null))
    returning last_seq - _newest into _moved;
  if not found then
    return null;
  elsif _moved > 0 then
    perform from unnest(_unless) wanted,
      lateral (select from agent_rooms.tags where room = _room and tag = wanted and seq > _last_seq limit 1) hit;
    if found then
      raise serialization_failure using message = 'another writer came first';
    end if;
  end if;
  return agent_rooms.insert_rows(_room, _moved, _seqs, _senders, _summaries, _lines, _words,
    _tag_seqs, _tags, _attachment_seqs, _attachment_names, _attachments);
end $$;

create function agent_rooms.replace(
  _room bigint, _epoch bigint, _last_seq bigint, _start bigint, _end bigint, _new_cleared_seq bigint,
  _new_last_seq bigint, _families text[], _facts bytea[], _size bigint,
  _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[],
  _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]
) returns bigint language plpgsql set lock_timeout = '5s' set plan_cache_mode = force_custom_plan as $$
begin
  update agent_rooms.rooms set epoch = epoch + 1, cleared_seq = _new_cleared_seq, last_seq = _new_last_seq
    where id = _room and epoch = _epoch and last_seq = _last_seq;
  if not found then
    return null;
  end if;
  with gone as (
    delete from agent_rooms.messages where room = _room and seq >= _start and seq < _end
    returning sender, octet_length(line) size
  ), by_sender as (
    select sender, count(*), sum(size) size from gone group by sender
  ), fewer as (
    update agent_rooms.senders s set count = s.count - b.count from by_sender b where s.room = _room and s.sender = b.sender
  )
  update agent_rooms.rooms r set count = r.count + cardinality(_seqs) - total.count, size = r.size + _size - total.size
    from (select coalesce(sum(count), 0) count, coalesce(sum(size), 0) size from by_sender) total where r.id = _room;
  delete from agent_rooms.tags where room = _room and seq >= _start and seq < _end;
  delete from agent_rooms.attachments where room = _room and seq >= _start and seq < _end and name <> all (_attachment_names);
  delete from agent_rooms.kept where room = _room;
  insert into agent_rooms.kept select _room, unnest(_families), unnest(_facts);
  return agent_rooms.insert_rows(_room, 0, _seqs, _senders, _summaries, _lines, _words,
    _tag_seqs, _tags, _attachment_seqs, _attachment_names, _attachments);
end $$;

create function agent_rooms.change_members(_room bigint, _roster bigint, _names bytea[], _details bytea[], _places bytea[])
returns bigint language plpgsql set lock_timeout = '5s'
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  update agent_rooms.rooms set roster = roster + 1 where id = _room and roster = _roster;
  if not found then
    return null;
  end if;
  insert into agent_rooms.members as m select _room, unnest(_names), unnest(_details), unnest(_places)
  on conflict (room, name) do update
    set details = coalesce(excluded.details, m.details), place = coalesce(excluded.place, m.place), changed = default;
  return 0;
end $$;

create function agent_rooms.join_room(_room bigint, _name bytea, _before bytea, _details bytea, _place bytea)
returns bigint language plpgsql set lock_timeout = '5s' as $$
begin
  update agent_rooms.rooms set roster = roster + 1 where id = _room;
  if found then
    insert into agent_rooms.members as m values (_room, _name, _details, _place)
    on conflict (room, name) do update set details = _details, place = coalesce(_place, m.place), changed = default
      where m.details is not distinct from _before;
  end if;
  return case when found then 0 end;
end $$;

create function agent_rooms.move_place(_room bigint, _name bytea, _before bytea, _after bytea)
returns bigint language plpgsql set lock_timeout = '5s' as $$
begin
  insert into agent_rooms.members as m values (_room, _name, null, _after)
  on conflict (room, name) do update set place = _after, changed = default where m.place is not distinct from _before;
  return case when found then 0 end;
exception when foreign_key_violation then
  return null;
end $$;

-- Gives the name that is in the way.
create function agent_rooms.create_room(_version bigint, _name text, _info bytea) returns text language plpgsql as $$
declare
  _twin text;
begin
  perform agent_rooms.require(_version);
  loop
    insert into agent_rooms.rooms (name, info) values (_name, _info) on conflict do nothing;
    exit when found;
    select name into _twin from agent_rooms.rooms where lower(name) = lower(_name collate "C");
    exit when found;
  end loop;
  return _twin;
end $$;

-- Gives its name.
create function agent_rooms.delete_room(_room bigint) returns text language plpgsql set lock_timeout = '5s'
set plan_cache_mode = force_custom_plan as $$
declare
  _name text;
begin
  delete from agent_rooms.rooms where id = _room returning name into _name;
  delete from agent_rooms.messages where room = _room;
  delete from agent_rooms.tags where room = _room;
  delete from agent_rooms.senders where room = _room;
  delete from agent_rooms.attachments where room = _room;
  delete from agent_rooms.kept where room = _room;
  delete from agent_rooms.signs where room = _room;
  return _name;
end $$;

-- Gives whether a count was wrong. It corrects by differences, so it need not hold up writers while it counts.
create function agent_rooms.recount(_room bigint) returns boolean language plpgsql
set plan_cache_mode = force_custom_plan as $$
declare
  _count bigint;
  _size bigint;
  _senders bigint[];
  _differences bigint[];
begin
  perform pg_advisory_xact_lock('agent_rooms.senders'::regclass::integer, _room::integer);
  with actual as (
    select sender, count(*), sum(octet_length(line)) size from agent_rooms.messages where room = _room group by sender
  ), wrong as (
    select sender, coalesce(actual.count, 0) - coalesce(s.count, 0) difference
    from actual full join (select * from agent_rooms.senders where room = _room) s using (sender)
    where coalesce(actual.count, 0) <> coalesce(s.count, 0)
  )
  select (select coalesce(sum(count), 0) from actual) - r.count, (select coalesce(sum(size), 0) from actual) - r.size, w.*
    into _count, _size, _senders, _differences
    from agent_rooms.rooms r, (select array_agg(sender), array_agg(difference) from wrong) w where r.id = _room;
  if not found or (_count = 0 and _size = 0 and _senders is null) then
    return false;
  end if;
  update agent_rooms.rooms set count = count + _count, size = size + _size where id = _room;
  insert into agent_rooms.senders as s select _room, unnest(_senders), unnest(_differences)
  on conflict (room, sender) do update set count = s.count + excluded.count;
  return true;
end $$;

create function agent_rooms.set_signs(_room bigint, _name bytea, _a bigint, _b bigint, _c bigint)
returns void language plpgsql as $$
begin
  set local synchronous_commit = off;
  insert into agent_rooms.signs as s values (_room, _name, coalesce(_a, 0), coalesce(_b, 0), coalesce(_c, 0))
  on conflict (room, name) do update set a = coalesce(_a, s.a), b = coalesce(_b, s.b), c = coalesce(_c, s.c);
end $$;

-- Whether the holder has the name's lease, for that many milliseconds from now. With 0 it gives the lease up.
create function agent_rooms.lease_reader(_name bytea, _holder bigint, _ms bigint) returns boolean language plpgsql as $$
begin
  insert into agent_rooms.readers as r values (_name, _holder, clock_timestamp() + _ms * interval '1 ms')
  on conflict (name) do update set holder = _holder, until = excluded.until
    where r.holder = _holder or r.until <= clock_timestamp();
  return found;
end $$;
