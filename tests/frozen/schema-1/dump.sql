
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

CREATE FUNCTION agent_rooms.replace(_room bigint, _epoch bigint, _last_seq bigint, _start bigint, _end bigint, _new_cleared_seq bigint, _new_last_seq bigint, _families text[], _facts bytea[], _size bigint, _seqs bigint[], _senders bigint[], _summaries bytea[], _lines bytea[], _words text[], _tag_seqs bigint[], _tags bigint[], _attachment_seqs bigint[], _attachment_names text[], _attachments bytea[]) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '5s'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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

CREATE FUNCTION agent_rooms.set_signs(_room bigint, _name bytea, _a bigint, _b bigint, _c bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  set local synchronous_commit = off;
  insert into agent_rooms.signs as s values (_room, _name, coalesce(_a, 0), coalesce(_b, 0), coalesce(_c, 0))
  on conflict (room, name) do update set a = coalesce(_a, s.a), b = coalesce(_b, s.b), c = coalesce(_c, s.c);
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

CREATE TABLE agent_rooms.version (
    version bigint
);

COPY agent_rooms.attachments (room, name, seq, content) FROM stdin;
1	bb09347a-f2f8-45ad-b62e-c151969a9a4b	6	\\x2b2061206c696e650a
1	7a14ff56-a340-4988-b2ca-7682e3075076	8	\\x6b6570740a
\.

COPY agent_rooms.kept (room, family, facts) FROM stdin;
1	approval	\\x7b22617070726f76616c2f626563656261373265353739626235346235613236356662643166383432373366333338386462613838333439656364646462326164303637323734623435312f726576223a7b2276657264696374223a22617070726f7665222c22736571223a367d7d0a
1	pins	\\x7b2270696e73223a5b315d7d0a
1	task	\\x7b227461736b2f41223a7b226e756d626572223a302c22617574686f72223a226c656164222c2274657874223a22426f72726f772074686520696e707574222c227061746873223a5b227372632f225d2c227265766965776572223a22726576227d2c227461736b2f412f6e6f74652f36223a7b226167656e744e616d65223a22616e6e222c2274657874223a2274616b65732026737472222c226861734174746163686d656e74223a747275657d2c227461736b2f412f7374617465223a7b227374617465223a22646f6e65222c22686f6c646572223a22616e6e222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30322e3932375a222c22726573756c74223a362c2268616e646564496e223a5b362c2262656365626137326535373962623534623561323635666264316638343237336633333838646261383833343965636464646232616430363732373462343531225d7d2c227461736b2f42223a7b226e756d626572223a312c22617574686f72223a226c656164222c2274657874223a224465736372696265206974222c226e65656473223a5b2241225d7d2c227461736b2f43223a7b226e756d626572223a322c22617574686f72223a226c656164222c2274657874223a22e697a5e69cace8aa9e222c226e65656473223a5b2242225d2c22666f72223a22616e6e227d7d0a
\.

COPY agent_rooms.life (only_row, since) FROM stdin;
t	2026-12-26 19:46:24.421886+00
\.

COPY agent_rooms.members (room, name, details, place, changed) FROM stdin;
1	\\x616e6e	\\x7b226e616d65223a22616e6e222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30322e3932375a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	734
1	\\x6c656164	\\x7b226e616d65223a226c656164222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30322e3838315a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	734
1	\\x706572736f6e	\\x7b226e616d65223a22706572736f6e222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30332e3034335a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	734
1	\\x726576	\\x7b226e616d65223a22726576222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30322e3935315a222c226c656674223a66616c73652c22636c61696d73223a5b5d7d0a	\\x7b7d0a	734
\.

COPY agent_rooms.messages (room, seq, sender, summary, line, words) FROM stdin;
1	1	-2207001418843768527	\\x00000000000000000c08a854e723962a31b9081be7275fe1	\\x7b226964223a2239306164353066622d353536302d343939652d396163612d636433393061626665396161222c226167656e744e616d65223a226c656164222c226d657373616765223a2254686520706c616e20697320696e20746865207461736b73222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3838325a222c226d656e74696f6e73223a5b5d7d0a	lead\nthe plan is in the tasks
1	2	-2207001418843768527	\\x0000000000000000c3897ef37f0eba1731b9081be7275fe12b5c24e75a7bcc767c2a652293f44b04	\\x7b226964223a2265313231363862312d383939372d343265662d616266642d616632646161376534326339222c226167656e744e616d65223a226c656164222c226d657373616765223a2261646465642041222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3839335a222c226d656e74696f6e73223a5b5d2c227175696574223a747275652c2273657473223a7b227461736b2f41223a7b226e756d626572223a302c22617574686f72223a226c656164222c2274657874223a22426f72726f772074686520696e707574222c227061746873223a5b227372632f225d2c227265766965776572223a22726576227d7d7d0a	lead\nadded a
1	3	-2207001418843768527	\\x00000000000000003b8b25812125aad131b9081be7275fe12b5c24e75a7bcc767c2a652293f44b04	\\x7b226964223a2266306232313033322d343736392d343835632d613239392d313635363162303938616366222c226167656e744e616d65223a226c656164222c226d657373616765223a2261646465642042222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3930365a222c226d656e74696f6e73223a5b5d2c227175696574223a747275652c2273657473223a7b227461736b2f42223a7b226e756d626572223a312c22617574686f72223a226c656164222c2274657874223a224465736372696265206974222c226e65656473223a5b2241225d7d7d7d0a	lead\nadded b
1	4	-2207001418843768527	\\x0000000000000000fbf8c91ecb501dde31b9081be7275fe12b5c24e75a7bcc767c2a652293f44b04eab33383e7462db6	\\x7b226964223a2265393864306238362d333361362d343234362d393032372d323664353234643830646335222c226167656e744e616d65223a226c656164222c226d657373616765223a22616464656420432040616e6e222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3931365a222c226d656e74696f6e73223a5b22616e6e225d2c227175696574223a747275652c2273657473223a7b227461736b2f43223a7b226e756d626572223a322c22617574686f72223a226c656164222c2274657874223a22e697a5e69cace8aa9e222c226e65656473223a5b2242225d2c22666f72223a22616e6e227d7d7d0a	lead\nadded c @ann
1	5	5233569475588384220	\\x0000000000000000e342b4c154dd6ae2dce5c59bb55fa1482b5c24e75a7bcc767c2a652293f44b04	\\x7b226964223a2239656563636139632d656239352d343131372d623832662d616137383232666166346136222c226167656e744e616d65223a22616e6e222c226d657373616765223a22746f6f6b2041222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3932385a222c226d656e74696f6e73223a5b5d2c227175696574223a747275652c2273657473223a7b227461736b2f412f7374617465223a7b227374617465223a22776f726b696e67222c22686f6c646572223a22616e6e222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30322e3932375a227d7d7d0a	ann\ntook a
1	6	5233569475588384220	\\x000000000000000065ec0250a8300173dce5c59bb55fa1482b5c24e75a7bcc767c2a652293f44b04f018859ed6f1e49b	\\x7b226964223a2230373061303038312d653138382d346366632d386466652d646466316237303837616464222c226167656e744e616d65223a22616e6e222c226d657373616765223a2268616e64656420696e20413a2074616b657320267374722040726576222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3934305a222c226d656e74696f6e73223a5b22726576225d2c226174746163686d656e74223a7b226e616d65223a226174746163686d656e742e747874222c226279746573223a392c226c696e6573223a312c2266696c65223a2262623039333437612d663266382d343561642d623632652d633135313936396139613462227d2c227175696574223a747275652c2273657473223a7b227461736b2f412f6e6f74652f36223a7b226167656e744e616d65223a22616e6e222c2274657874223a2274616b65732026737472222c226861734174746163686d656e74223a747275657d2c227461736b2f412f7374617465223a7b227374617465223a22726576696577222c22686f6c646572223a22616e6e222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30322e3932375a222c22726573756c74223a362c2268616e646564496e223a5b362c2262656365626137326535373962623534623561323635666264316638343237336633333838646261383833343965636464646232616430363732373462343531225d7d7d7d0a	ann\nhanded in a: takes &str @rev
1	7	-8382914818562906593	\\x0000000000000000c6ad0796b10caa021f26331963e7a98b2b5c24e75a7bcc767c2a652293f44b04711064361e65c629	\\x7b226964223a2265623263626563382d643764642d346638622d393934652d383531316639376633333839222c226167656e744e616d65223a22726576222c226d657373616765223a22617070726f7665642041222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3935325a222c226d656e74696f6e73223a5b5d2c2276657264696374223a22617070726f7665222c227175696574223a747275652c2273657473223a7b22617070726f76616c2f626563656261373265353739626235346235613236356662643166383432373366333338386462613838333439656364646462326164303637323734623435312f726576223a7b2276657264696374223a22617070726f7665222c22736571223a367d2c227461736b2f412f7374617465223a7b227374617465223a22646f6e65222c22686f6c646572223a22616e6e222c226a6f696e65644174223a22323032362d31322d32365431303a32333a30322e3932375a222c22726573756c74223a362c2268616e646564496e223a5b362c2262656365626137326535373962623534623561323635666264316638343237336633333838646261383833343965636464646232616430363732373462343531225d7d7d7d0a	rev\napproved a
1	8	5233569475588384220	\\x0000000000000000b366b61bd4cfcaafdce5c59bb55fa148	\\x7b226964223a2237383031623464612d373866322d346439662d386139362d383433333038373066343932222c226167656e744e616d65223a22616e6e222c226d657373616765223a227769746820612066696c65222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3936345a222c226d656e74696f6e73223a5b5d2c226174746163686d656e74223a7b226e616d65223a226174746163686d656e742e747874222c226279746573223a352c226c696e6573223a312c2266696c65223a2237613134666635362d613334302d343938382d623263612d373638326533303735303736227d7d0a	ann\nwith a file
1	9	5233569475588384220	\\x000000000000000048c5f0f41a1210e8dce5c59bb55fa148	\\x7b226964223a2264313234613366392d313639622d346161652d396533342d386637353832396637356533222c226167656e744e616d65223a22616e6e222c226d657373616765223a225b72656461637465645d222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3937355a222c226d656e74696f6e73223a5b5d7d0a	ann\n[redacted]
1	10	1024457579489528331	\\x0000000000000000059f3dea6ecbf1500b0aeea0bd9a370e59dd3de781b2f5d92b5c24e75a7bcc767b0de45b140dd2cf	\\x7b226964223a2237363233356337362d313438662d343465622d613332662d373266666463346639346439222c226167656e744e616d65223a22706572736f6e222c226d657373616765223a2270696e6e6564202331222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30322e3938365a222c226d656e74696f6e73223a5b5d2c22706572736f6e223a747275652c227175696574223a747275652c2273657473223a7b2270696e73223a5b315d7d7d0a	person\npinned #1
1	11	-2207001418843768527	\\x0000000000000000f8a030a2ae3788a131b9081be7275fe1655c3faa9a66fcd477101dabdc234b59eab33383e7462db6	\\x7b226964223a2264313233636134352d616365612d343062632d396161382d313339306161653536623037222c226167656e744e616d65223a226c656164222c226d657373616765223a2240616e6e2072656164793f222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30332e3031385a222c226d656e74696f6e73223a5b22616e6e225d2c22657870656374735265706c79223a747275652c226e6f74496e526f6f6d223a5b5d7d0a	lead\n@ann ready?
1	12	-2207001418843768527	\\x0b000000000000002403fc79e7651d8131b9081be7275fe174f61c884382c00d615eb48b9b80ac4677101dabdc234b591191e2e8f5d7d5fa	\\x7b226964223a2237656564306636652d386562652d343164362d393862362d363162343631623138356539222c226167656e744e616d65223a226c656164222c226d657373616765223a226e65766572206d696e64222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30332e3033305a222c226d656e74696f6e73223a5b5d2c227265706c79546f223a31312c227265706c79546f4167656e74223a226c656164222c2276657264696374223a227769746864726177222c2273657473223a7b2277697468647261776e223a31317d7d0a	lead\nnever mind
1	13	1024457579489528331	\\x000000000000000006f4be5e90962c440b0aeea0bd9a370e59dd3de781b2f5d9	\\x7b226964223a2237613033333137622d393861392d346131322d626231322d616435343761616236653934222c226167656e744e616d65223a22706572736f6e222c226d657373616765223a22686f6c64206f6e222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30332e3034345a222c226d656e74696f6e73223a5b5d2c22706572736f6e223a747275657d0a	person\nhold on
1	14	1024457579489528331	\\x000000000000000000f3705565b2c8370b0aeea0bd9a370e59dd3de781b2f5d92b5c24e75a7bcc762879a3a3fae70faa	\\x7b226964223a2231663066616637642d323864382d343563372d396462362d333637396462313335393164222c226167656e744e616d65223a22706572736f6e222c226d657373616765223a227061757365732074686520726f6f6d207768656e65766572206167656e74732073656e64203530206d6573736167657320696e206120726f77222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30332e3037305a222c226d656e74696f6e73223a5b5d2c22706572736f6e223a747275652c227175696574223a747275652c2273657473223a7b227061757365223a7b226166746572223a35307d7d7d0a	person\npauses the room whenever agents send 50 messages in a row
1	15	1024457579489528331	\\x00000000000000008a70ac5141a6e2150b0aeea0bd9a370e59dd3de781b2f5d92b5c24e75a7bcc762879a3a3fae70faaa8346cee7cd17ee8	\\x7b226964223a2237633734393438352d366332622d343837312d613437352d616638366466363638366133222c226167656e744e616d65223a22706572736f6e222c226d657373616765223a227061757365642074686520726f6f6d3a2066726f7a656e2040616c6c222c2274696d657374616d70223a22323032362d31322d32365431303a32333a30332e3038325a222c226d656e74696f6e73223a5b22616c6c225d2c22706572736f6e223a747275652c227175696574223a747275652c2273657473223a7b227061757365223a7b226279223a22706572736f6e222c226e6f7465223a2266726f7a656e222c226166746572223a35307d7d7d0a	person\npaused the room: frozen @all
1	16	-2207001418843768527	\\x00000000000000007577e83994efd05f31b9081be7275fe12b5c24e75a7bcc767c2a652293f44b04	\\x7b226964223a2237366363353938342d623434662d343334332d383235302d386263383033623130373336222c226167656e744e616d65223a226c656164222c226d657373616765223a2263616e63656c6c656420433a206e6f74206e6565646564222c2274696d657374616d70223a22323032362d31322d32365431303a32333a33362e3430355a222c226d656e74696f6e73223a5b5d2c227175696574223a747275652c2273657473223a7b227461736b2f432f6e6f74652f3136223a7b226167656e744e616d65223a226c656164222c2274657874223a226e6f74206e6565646564227d2c227461736b2f432f7374617465223a7b227374617465223a2263616e63656c6c6564227d7d7d0a	lead\ncancelled c: not needed
\.

COPY agent_rooms.readers (name, holder, until) FROM stdin;
\.

COPY agent_rooms.rooms (id, name, info, epoch, roster, cleared_seq, last_seq, count, size) FROM stdin;
1	r	\\x7b226465736372697074696f6e223a22466f726d61742032222c22637265617465644174223a22323032362d31322d32365431303a32333a30322e3836395a227d0a	1	1	0	16	16	4065
\.

COPY agent_rooms.senders (room, sender, count) FROM stdin;
1	5233569475588384220	4
1	-8382914818562906593	1
1	-2207001418843768527	7
1	1024457579489528331	4
\.

COPY agent_rooms.servers (name, holder, until) FROM stdin;
\.

COPY agent_rooms.signs (room, name, a, b, c) FROM stdin;
\.

COPY agent_rooms.tags (room, tag, seq) FROM stdin;
1	3068679672564287500	1
1	309609912179436156	2
1	1709694951249316291	2
1	309609912179436156	3
1	-3338815347910931653	3
1	309609912179436156	4
1	-5319517624702094358	4
1	-2441706589639804677	4
1	309609912179436156	5
1	-2131648117509700893	5
1	309609912179436156	6
1	-7213374799055873808	6
1	8286958288793431141	6
1	309609912179436156	7
1	3010204581379706993	7
1	191979890982497734	7
1	-5779578661871655245	8
1	-1724858750295030456	9
1	-3471697981657051781	10
1	5832666669658251013	10
1	6434275923299471479	11
1	-5319517624702094358	11
1	-6807129613585571592	11
1	990935144579528308	12
1	5092586684201328225	12
1	6434275923299471479	12
1	-372153943014076143	12
1	-9143039623633829084	12
1	4912466840363398150	13
1	-6192475898937902808	14
1	4019658815723074304	14
1	-6192475898937902808	15
1	-1693686075338509144	15
1	1577005619006435466	15
1	309609912179436156	16
1	6904281648664704885	16
\.

COPY agent_rooms.tokens (hash, details) FROM stdin;
e08776580a868d78862c276a13636ff07ea12d17b6a061389a2cf5f16478c8b4	\\x7b226e616d65223a22726f6f74222c2261646d696e223a747275652c227369676e496e223a66616c73652c22637265617465644174223a22323032362d31322d32355432313a33393a35352e3535345a227d
\.

COPY agent_rooms.version (version) FROM stdin;
1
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

CREATE INDEX members_name_idx ON agent_rooms.members USING btree (name);

CREATE INDEX members_room_changed_idx ON agent_rooms.members USING btree (room, changed);

CREATE INDEX messages_words ON agent_rooms.messages USING gin (words agent_rooms.gin_trgm_ops);

CREATE UNIQUE INDEX rooms_lower_idx ON agent_rooms.rooms USING btree (lower(name));

ALTER TABLE ONLY agent_rooms.members
    ADD CONSTRAINT members_room_fkey FOREIGN KEY (room) REFERENCES agent_rooms.rooms(id) ON DELETE CASCADE;

