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
