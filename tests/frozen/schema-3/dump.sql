SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA agent_rooms;

CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA agent_rooms;

CREATE TYPE agent_rooms.room_view AS (
	room bigint,
	epoch bigint,
	last_seq bigint,
	roster bigint,
	lineage bigint,
	members_since bigint,
	name text,
	info bytea,
	cleared_seq bigint,
	count bigint,
	size bigint,
	up_since_ms bigint,
	now_us bigint,
	member_names bytea[],
	member_details bytea[],
	member_places bytea[],
	has_news boolean,
	seqs bigint[],
	summaries bytea[],
	sizes integer[],
	lines bytea[]
);

CREATE FUNCTION agent_rooms.append(_room bigint, _epoch bigint, _last_seq bigint, _unless bigint[], _size bigint, _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[], _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.change_members(_room bigint, _roster bigint, _names bytea[], _details bytea[], _places bytea[]) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.create_room(_version bigint, _name text, _info bytea) RETURNS text
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION agent_rooms.delete_room(_room bigint) RETURNS text
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.find_tag(_room bigint, _tag bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
  return (select seq from agent_rooms.tags where room = _room and tag = _tag order by seq limit 1);
end $$;

CREATE FUNCTION agent_rooms.has_token(_hash text) RETURNS boolean
    LANGUAGE plpgsql STRICT
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
  return exists (select from agent_rooms.tokens where hash = _hash collate "C");
end $$;

CREATE FUNCTION agent_rooms.index_words() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  create extension if not exists pg_trgm with schema agent_rooms;
  execute format(
    'create index if not exists messages_words on agent_rooms.messages using gin (words %s.gin_trgm_ops)',
    (select extnamespace::regnamespace from pg_extension where extname = 'pg_trgm'));
  return true;
exception when insufficient_privilege or undefined_file or feature_not_supported then
  return false;
end $$;

CREATE FUNCTION agent_rooms.insert_rows(_room bigint, _moved bigint, _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[], _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION agent_rooms.join_room(_room bigint, _name bytea, _before bytea, _details bytea, _place bytea) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    AS $$
begin
  update agent_rooms.rooms set roster = roster + 1 where id = _room;
  if found then
    insert into agent_rooms.members as m values (_room, _name, _details, _place)
    on conflict (room, name) do update set details = _details, place = coalesce(_place, m.place), changed = default
      where m.details is not distinct from _before;
  end if;
  return case when found then 0 end;
end $$;

CREATE FUNCTION agent_rooms.lease_reader(_name bytea, _holder bigint, _ms bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  insert into agent_rooms.readers as r values (_name, _holder, clock_timestamp() + _ms * interval '1 ms')
  on conflict (name) do update set holder = _holder, until = excluded.until
    where r.holder = _holder or r.until <= clock_timestamp();
  return found;
end $$;

CREATE FUNCTION agent_rooms.move_place(_room bigint, _name bytea, _before bytea, _after bytea) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    AS $$
begin
  insert into agent_rooms.members as m values (_room, _name, null, _after)
  on conflict (room, name) do update set place = _after, changed = default where m.place is not distinct from _before;
  return case when found then 0 end;
exception when foreign_key_violation then
  return null;
end $$;

CREATE FUNCTION agent_rooms.open(_version bigint, _name text, _room bigint, _lineage bigint, _epoch bigint, _last_seq bigint, _members_since bigint, _most_news bigint, _longest_line bigint) RETURNS TABLE(room bigint, epoch bigint, last_seq bigint, roster bigint, lineage bigint, members_since bigint, name text, info bytea, cleared_seq bigint, count bigint, size bigint, up_since_ms bigint, now_us bigint, member_names bytea[], member_details bytea[], member_places bytea[], has_news boolean, seqs bigint[], summaries bytea[], sizes integer[], lines bytea[])
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE PROCEDURE agent_rooms.post(IN _version bigint, IN _name text, IN _room bigint, IN _lineage bigint, IN _epoch bigint, IN _last_seq bigint, IN _members_since bigint, IN _most_news bigint, IN _longest_line bigint, IN _token text, IN _roster bigint, IN _earliest_us bigint, IN _latest_us bigint, IN _place bytea, IN _absent_tags bigint[], IN _absent_starts bigint[], IN _id bigint, IN _sender bytea, IN _acted_ms bigint, IN _signs_of bytea[], IN _notice text, IN _unless bigint[], IN _size bigint, IN _seqs bigint[], IN _senders bigint[], IN _summaries bytea[], IN _lines bytea[], IN _words text[], IN _tag_seqs bigint[], IN _tags bigint[], IN _attachment_seqs bigint[], IN _attachment_names text[], IN _attachments bytea[], INOUT first_seq bigint DEFAULT NULL::bigint, INOUT signs bigint[] DEFAULT NULL::bigint[], INOUT room bigint DEFAULT NULL::bigint, INOUT epoch bigint DEFAULT NULL::bigint, INOUT last_seq bigint DEFAULT NULL::bigint, INOUT roster bigint DEFAULT NULL::bigint, INOUT lineage bigint DEFAULT NULL::bigint, INOUT members_since bigint DEFAULT NULL::bigint, INOUT name text DEFAULT NULL::text, INOUT info bytea DEFAULT NULL::bytea, INOUT cleared_seq bigint DEFAULT NULL::bigint, INOUT count bigint DEFAULT NULL::bigint, INOUT size bigint DEFAULT NULL::bigint, INOUT up_since_ms bigint DEFAULT NULL::bigint, INOUT now_us bigint DEFAULT NULL::bigint, INOUT member_names bytea[] DEFAULT NULL::bytea[], INOUT member_details bytea[] DEFAULT NULL::bytea[], INOUT member_places bytea[] DEFAULT NULL::bytea[], INOUT has_news boolean DEFAULT NULL::boolean, INOUT seqs bigint[] DEFAULT NULL::bigint[], INOUT summaries bytea[] DEFAULT NULL::bytea[], INOUT sizes integer[] DEFAULT NULL::integer[], INOUT lines bytea[] DEFAULT NULL::bytea[])
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION agent_rooms.premises_hold(_room bigint, _tags bigint[], _starts bigint[], _member bytea, _place bytea) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
  return (select place from agent_rooms.members where room = _room and name = _member) is not distinct from _place
    and not exists (
      select from unnest(_tags, _starts) absent (tag, start), lateral (
        select from agent_rooms.tags where room = _room and tag = absent.tag and seq >= absent.start limit 1
      ) hit);
end $$;

CREATE FUNCTION agent_rooms.recount(_room bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.replace(_room bigint, _epoch bigint, _last_seq bigint, _unless bigint[], _starts bigint[], _ends bigint[], _new_cleared_seq bigint, _new_last_seq bigint, _families text[], _facts bytea[], _size bigint, _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[], _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.require(_version bigint) RETURNS void
    LANGUAGE plpgsql STABLE
    AS $$
declare
  _found bigint := (select version from agent_rooms.version);
begin
  if _found <> _version then
    raise 'it has schema %, and this release works with schema %; upgrade agent-rooms', _found, _version;
  end if;
end $$;

CREATE FUNCTION agent_rooms.rooms_of(_version bigint, _member bytea, _rooms bigint[], _lineages bigint[], _epochs bigint[], _last_seqs bigint[], _members_since bigint[], _most_news bigint, _longest_line bigint, _signs_of bytea[]) RETURNS TABLE(listed text, state agent_rooms.room_view, signs bigint[])
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.search(_room bigint, _epoch bigint, _start bigint, _end bigint, _patterns text[], _limit bigint, _longest_line bigint) RETURNS TABLE(seq bigint, summary bytea, size integer, line bytea)
    LANGUAGE plpgsql STABLE
    SET jit TO 'off'
    AS $_$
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
end $_$;

CREATE FUNCTION agent_rooms.select_rows(_room bigint, _epoch bigint, _start bigint, _end bigint, _tags bigint[], _newest_first boolean, _limit bigint, _longest_line bigint) RETURNS TABLE(seq bigint, summary bytea, size integer, line bytea)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.set_info(_room bigint, _info bytea) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    AS $$
begin
  update agent_rooms.rooms set info = _info where id = _room;
  return case when found then 0 end;
end $$;

CREATE FUNCTION agent_rooms.set_signs(_version bigint, _room bigint, _name bytea, _a bigint, _b bigint, _c bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  perform agent_rooms.require(_version);
  set local synchronous_commit = off;
  insert into agent_rooms.signs as s values (_room, _name, coalesce(_a, 0), coalesce(_b, 0), coalesce(_c, 0))
  on conflict (room, name) do update set a = coalesce(_a, s.a), b = coalesce(_b, s.b), c = coalesce(_c, s.c);
end $$;

CREATE FUNCTION agent_rooms.signs_of(_names bytea[]) RETURNS bigint[]
    LANGUAGE plpgsql STABLE STRICT
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
  return array(
    select coalesce(sign.number, 0) from unnest(_names) with ordinality wanted (name, place)
      left join lateral (select a, b, c from agent_rooms.signs where room = 0 and name = wanted.name limit 1) s on true,
      unnest(array[s.a, s.b, s.c]) with ordinality sign (number, place)
    order by wanted.place, sign.place);
end $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE agent_rooms.attachments (
    room bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    content bytea NOT NULL
);

CREATE TABLE agent_rooms.kept (
    room bigint NOT NULL,
    family text NOT NULL COLLATE pg_catalog."C",
    facts bytea NOT NULL
);

CREATE UNLOGGED TABLE agent_rooms.life (
    only_row boolean DEFAULT true NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE agent_rooms.members (
    room bigint NOT NULL,
    name bytea NOT NULL,
    details bytea,
    place bytea,
    changed bigint DEFAULT ((pg_current_xact_id())::text)::bigint NOT NULL
);

CREATE TABLE agent_rooms.messages (
    room bigint NOT NULL,
    seq bigint NOT NULL,
    sender bigint NOT NULL,
    summary bytea NOT NULL,
    line bytea NOT NULL,
    words text NOT NULL
);

CREATE UNLOGGED TABLE agent_rooms.readers (
    name bytea NOT NULL,
    holder bigint NOT NULL,
    until timestamp with time zone NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE agent_rooms.revoked_tokens (
    hash text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE agent_rooms.rooms (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    info bytea NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    roster bigint DEFAULT 0 NOT NULL,
    cleared_seq bigint DEFAULT 0 NOT NULL,
    last_seq bigint DEFAULT 0 NOT NULL,
    count bigint DEFAULT 0 NOT NULL,
    size bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');

ALTER TABLE agent_rooms.rooms ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME agent_rooms.rooms_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE agent_rooms.senders (
    room bigint NOT NULL,
    sender bigint NOT NULL,
    count bigint NOT NULL
)
WITH (fillfactor='50');

CREATE UNLOGGED TABLE agent_rooms.servers (
    name bytea NOT NULL,
    holder bigint NOT NULL,
    until timestamp with time zone NOT NULL
);

CREATE TABLE agent_rooms.signs (
    room bigint NOT NULL,
    name bytea NOT NULL,
    a bigint NOT NULL,
    b bigint NOT NULL,
    c bigint NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE agent_rooms.tags (
    room bigint NOT NULL,
    tag bigint NOT NULL,
    seq bigint NOT NULL
);

CREATE TABLE agent_rooms.tokens (
    hash text NOT NULL COLLATE pg_catalog."C",
    details bytea NOT NULL
);

CREATE TABLE agent_rooms.unfinished_copy (
    only_row boolean DEFAULT true NOT NULL
);

CREATE TABLE agent_rooms.version (
    version bigint
);

COPY agent_rooms.attachments (room, name, seq, content) FROM stdin;
1	cc131a02-6c89-41c3-b46c-3d461245eb60	25	\\x2b207365636f6e640a
\.

COPY agent_rooms.kept (room, family, facts) FROM stdin;
1	approval	\\x7b22617070726f76616c2f323932396562393438386630386433626239396565633261663764616466656162316662393262396566393737333164346637646331616238336530316162652f626f62223a7b2276657264696374223a226f776e222c22736571223a32357d2c22617070726f76616c2f393137656230396362643266643635613365313836343363373434376664626634613735326534656536343338343639366563306363353131353966313331342f626f62223a7b2276657264696374223a226f776e222c22736571223a32347d2c22617070726f76616c2f626563656261373265353739626235346235613236356662643166383432373366333338386462613838333439656364646462326164303637323734623435312f616e6e223a7b2276657264696374223a226f776e222c22736571223a377d2c22617070726f76616c2f626563656261373265353739626235346235613236356662643166383432373366333338386462613838333439656364646462326164303637323734623435312f726576223a7b2276657264696374223a22617070726f7665222c22736571223a377d7d0a
1	cleared	\\x7b22636c6561726564223a7b226174223a22323032362d31322d32395431353a35393a32342e3930345a222c22636f756e74223a32347d7d0a
1	erased-keys	\\x7b226572617365642d6b657973223a2232333834343039383430363561343335227d0a
1	missed	\\x7b226d69737365642f616e6e223a7b22636f756e74223a352c226c617374536571223a31372c2273656e64657273223a5b22726576225d7d2c226d69737365642f6c656164223a7b22636f756e74223a312c226c617374536571223a31392c2273656e64657273223a5b22726576225d7d2c226d69737365642f726576223a7b22636f756e74223a352c226c617374536571223a31382c2273656e64657273223a5b22616e6e225d7d7d0a
1	origin	\\x7b226f726967696e2f7461736b2f41223a342c226f726967696e2f7461736b2f412f7061746873223a362c226f726967696e2f7461736b2f42223a342c226f726967696e2f7461736b2f43223a342c226f726967696e2f7461736b2f432f74657874223a32322c226f726967696e2f7461736b2f44223a347d0a
1	pins	\\x7b2270696e73223a5b315d7d0a
1	pruned	\\x7b227072756e6564223a32377d0a
1	task	\\x7b227461736b2f41223a7b226e756d626572223a302c22617574686f72223a226c656164222c2274657874223a22426f72726f772074686520696e707574222c227061746873223a5b227372632f225d2c227265766965776572223a22726576227d2c227461736b2f412f6e6f74652f37223a7b226167656e744e616d65223a22616e6e222c2274657874223a226c65782074616b65732026737472222c226861734174746163686d656e74223a747275657d2c227461736b2f412f7061746873223a5b227372632f222c22646f63732f2a2e7b6d642c7478747d225d2c227461736b2f412f7374617465223a7b227374617465223a22646f6e65222c22686f6c646572223a22616e6e222c226a6f696e65644174223a22323032362d31322d32395431353a35393a32342e3838385a222c22726573756c74223a372c2268616e646564496e223a5b372c2262656365626137326535373962623534623561323635666264316638343237336633333838646261383833343965636464646232616430363732373462343531225d2c22686973746f7279223a7b2268616e64496e73223a312c226469666673223a317d7d2c227461736b2f42223a7b226e756d626572223a312c22617574686f72223a226c656164222c2274657874223a22476f657320696e20636972636c6573222c227265766965776572223a22726576227d2c227461736b2f422f7374617465223a7b227374617465223a22737475636b222c2268616e6465644f76657246726f6d223a22616e6e222c22686973746f7279223a7b227365746261636b73223a352c2268616e64496e73223a357d7d2c227461736b2f43223a7b226e756d626572223a322c22617574686f72223a226c656164222c2274657874223a22476976656e206261636b227d2c227461736b2f432f7265766965776572223a22726576222c227461736b2f432f7374617465223a7b227374617465223a227265616479222c2268616e6465644f76657246726f6d223a22626f62222c22686973746f7279223a7b227365746261636b73223a312c22676976656e4261636b4279223a5b22626f62225d7d7d2c227461736b2f432f74657874223a22476976656e206261636b2c20616e64207265776f72646564222c227461736b2f44223a7b226e756d626572223a332c22617574686f72223a226c656164222c2274657874223a22436f72726563746564222c227265766965776572223a22726576227d2c227461736b2f442f6e6f74652f3234223a7b226167656e744e616d65223a22626f62222c226861734174746163686d656e74223a747275657d2c227461736b2f442f6e6f74652f3235223a7b226167656e744e616d65223a22626f62222c226861734174746163686d656e74223a747275657d2c227461736b2f442f7374617465223a7b227374617465223a22726576696577222c22686f6c646572223a22626f62222c226a6f696e65644174223a22323032362d31322d32395431353a35393a32342e3839385a222c22726573756c74223a32352c2268616e646564496e223a5b32352c2232393239656239343838663038643362623939656563326166376461646665616231666239326239656639373733316434663764633161623833653031616265225d2c22676976656e546f223a22726576222c22686973746f7279223a7b2268616e64496e73223a322c226469666673223a327d7d7d0a
\.

COPY agent_rooms.life (only_row, since) FROM stdin;
t	2027-01-02 05:45:46.03608+00
\.

COPY agent_rooms.members (room, name, details, place, changed) FROM stdin;
1	\\x616e6e	\\x7b226e616d65223a22616e6e222c226a6f696e65644174223a22323032362d31322d32395431353a35393a32342e3838385a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	834
1	\\x626f62	\\x7b226e616d65223a22626f62222c226a6f696e65644174223a22323032362d31322d32395431353a35393a32342e3839385a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	834
1	\\x6a6f686e2e646f65	\\x7b226e616d65223a226a6f686e2e646f65222c226a6f696e65644174223a22323032362d31322d32395431353a35393a32342e3930325a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	834
1	\\x6c656164	\\x7b226e616d65223a226c656164222c226a6f696e65644174223a22323032362d31322d32395431353a35393a32342e3831365a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	834
1	\\x726576	\\x7b226e616d65223a22726576222c226a6f696e65644174223a22323032362d31322d32395431353a35393a32342e3839315a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b22616464726573736564223a7b22736571223a372c226964223a2265316139373133622d393638302d343633652d393532632d393364303238626538393362222c226174223a22323032362d31322d32395431353a35393a32342e3839305a227d2c2273696e676c6573223a7b223234223a333730393231333631372c223235223a333237373031383133367d7d0a	834
\.

COPY agent_rooms.messages (room, seq, sender, summary, line, words) FROM stdin;
1	1	-2207001418843768527	\\x0000000000000000d8a28b965d2ee04231b9081be7275fe1	\\x7b226964223a2265313465396639622d633633632d346332382d623136302d366632333031343232333664222c226167656e744e616d65223a226c656164222c226d657373616765223a2254686520706c616e20697320696e20746865207461736b73222c2274696d657374616d70223a22323032362d31322d32395431353a35393a32342e3831375a222c226d656e74696f6e73223a5b5d7d0a	lead\nthe plan is in the tasks
1	25	-8270602643790435831	\\x0000000000000000185453c3907f21fb09ea760ab7ea388d2b5c24e75a7bcc767c2a652293f44b04711064361e65c629f018859ed6f1e49b	\\x7b226964223a2264383738336531632d623134392d343663342d613332322d353239613733643437323138222c226167656e744e616d65223a22626f62222c226d657373616765223a227265706c61636564207468652068616e642d696e206f6620442040726576222c2274696d657374616d70223a22323032362d31322d32395431353a35393a32342e3930305a222c226d656e74696f6e73223a5b22726576225d2c226174746163686d656e74223a7b226e616d65223a226174746163686d656e742e747874222c226279746573223a392c226c696e6573223a312c2266696c65223a2263633133316130322d366338392d343163332d623436632d336434363132343565623630227d2c227175696574223a747275652c2273657473223a7b22617070726f76616c2f323932396562393438386630386433626239396565633261663764616466656162316662393262396566393737333164346637646331616238336530316162652f626f62223a7b2276657264696374223a226f776e222c22736571223a32357d2c227461736b2f442f6e6f74652f3235223a7b226167656e744e616d65223a22626f62222c226861734174746163686d656e74223a747275657d7d7d0a	bob\nreplaced the hand-in of d @rev
1	27	-2207001418843768527	\\x0000000000000000d375799a122f4b0231b9081be7275fe1655c3faa9a66fcd477101dabdc234b59795670133f9f4d6c	\\x7b226964223a2237336530393635662d663938632d343061662d383363392d373131363862623238393839222c226167656e744e616d65223a226c656164222c226d657373616765223a22406a6f686e2e646f652061726520796f752074686572653f222c2274696d657374616d70223a22323032362d31322d32395431353a35393a32342e3930335a222c226d656e74696f6e73223a5b226a6f686e2e646f65225d2c22657870656374735265706c79223a747275652c226e6f74496e526f6f6d223a5b5d7d0a	lead\n@john.doe are you there?
1	28	-2207001418843768527	\\x0000000000000000a071cd677797687e31b9081be7275fe1eab33383e7462db6	\\x7b226964223a2263383439646239632d336463382d343831312d623936342d626130643766643966313037222c226167656e744e616d65223a226c656164222c226d657373616765223a2240616e6e2061667465722074686520636c656172222c2274696d657374616d70223a22323032362d31322d32395431353a35393a32352e3039305a222c226d656e74696f6e73223a5b22616e6e225d7d0a	lead\n@ann after the clear
1	29	2700726958107312211	\\x000000000000000018471ed0c219c1ac53c04efddbe87a2559dd3de781b2f5d92b5c24e75a7bcc762879a3a3fae70faaa8346cee7cd17ee8	\\x7b226964223a2265366430643639642d653365342d343665342d613231322d373731383565366561643731222c226167656e744e616d65223a22706174222c226d657373616765223a227061757365642074686520726f6f6d3a20666f7220746865206e696768742040616c6c222c2274696d657374616d70223a22323032362d31322d32395431353a35393a32352e3039385a222c226d656e74696f6e73223a5b22616c6c225d2c22706572736f6e223a747275652c227175696574223a747275652c2273657473223a7b227061757365223a7b226279223a22706174222c226e6f7465223a22666f7220746865206e69676874222c226166746572223a307d7d7d0a	pat\npaused the room: for the night @all\nfor the night
\.

COPY agent_rooms.readers (name, holder, until) FROM stdin;
\.

COPY agent_rooms.revoked_tokens (hash) FROM stdin;
a4cc3d381a132d15313f621452145aa56e914f0ddf45c01b9ba704293f53cd88
\.

COPY agent_rooms.rooms (id, name, info, epoch, roster, cleared_seq, last_seq, count, size) FROM stdin;
1	r	\\x7b226465736372697074696f6e223a2246726f7a656e222c22637265617465644174223a22323032362d31322d32395431353a35393a32342e3831305a227d0a	1	1	0	29	5	1228
\.

COPY agent_rooms.senders (room, sender, count) FROM stdin;
1	-2207001418843768527	3
1	2700726958107312211	1
1	-8270602643790435831	1
\.

COPY agent_rooms.servers (name, holder, until) FROM stdin;
\.

COPY agent_rooms.signs (room, name, a, b, c) FROM stdin;
\.

COPY agent_rooms.tags (room, tag, seq) FROM stdin;
1	4818902580779000536	1
1	309609912179436156	25
1	3010204581379706993	25
1	-7213374799055873808	25
1	-350859036229151720	25
1	6434275923299471479	27
1	7804068822560822905	27
1	165277568276723155	27
1	-5319517624702094358	28
1	9108696785455247776	28
1	-6192475898937902808	29
1	-1693686075338509144	29
1	-5998484904174794984	29
1	-2741088527184962215	29
\.

COPY agent_rooms.tokens (hash, details) FROM stdin;
e08776580a868d78862c276a13636ff07ea12d17b6a061389a2cf5f16478c8b4	\\x7b226e616d65223a226c656164222c2261646d696e223a66616c73652c227369676e496e223a66616c73652c22637265617465644174223a22323032362d31322d32395431353a35393a32352e3937395a227d
\.

COPY agent_rooms.unfinished_copy (only_row) FROM stdin;
\.

COPY agent_rooms.version (version) FROM stdin;
3
\.

SELECT pg_catalog.setval('agent_rooms.rooms_id_seq', 1, true);

ALTER TABLE ONLY agent_rooms.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (room, name);

ALTER TABLE ONLY agent_rooms.kept
    ADD CONSTRAINT kept_pkey PRIMARY KEY (room, family);

ALTER TABLE ONLY agent_rooms.life
    ADD CONSTRAINT life_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY agent_rooms.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (room, name);

ALTER TABLE ONLY agent_rooms.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (room, seq);

ALTER TABLE ONLY agent_rooms.readers
    ADD CONSTRAINT readers_pkey PRIMARY KEY (name);

ALTER TABLE ONLY agent_rooms.revoked_tokens
    ADD CONSTRAINT revoked_tokens_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY agent_rooms.rooms
    ADD CONSTRAINT rooms_pkey PRIMARY KEY (id);

ALTER TABLE ONLY agent_rooms.senders
    ADD CONSTRAINT senders_pkey PRIMARY KEY (room, sender);

ALTER TABLE ONLY agent_rooms.servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (name, holder);

ALTER TABLE ONLY agent_rooms.signs
    ADD CONSTRAINT signs_pkey PRIMARY KEY (room, name);

ALTER TABLE ONLY agent_rooms.tags
    ADD CONSTRAINT tags_pkey PRIMARY KEY (room, tag, seq);

ALTER TABLE ONLY agent_rooms.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY agent_rooms.unfinished_copy
    ADD CONSTRAINT unfinished_copy_pkey PRIMARY KEY (only_row);

CREATE INDEX members_name_idx ON agent_rooms.members USING btree (name);

CREATE INDEX members_room_changed_idx ON agent_rooms.members USING btree (room, changed);

CREATE INDEX messages_words ON agent_rooms.messages USING gin (words agent_rooms.gin_trgm_ops);

CREATE UNIQUE INDEX rooms_lower_idx ON agent_rooms.rooms USING btree (lower(name));

ALTER TABLE ONLY agent_rooms.members
    ADD CONSTRAINT members_room_fkey FOREIGN KEY (room) REFERENCES agent_rooms.rooms(id) ON DELETE CASCADE;
