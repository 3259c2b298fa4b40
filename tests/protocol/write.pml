/*
 * A model of the write protocol in guest/src/store/files/log. Each step of the model is one file operation.
 *
 * Three writers each append one message. A message is two cells long, so that it can be half written. A fourth
 * process clears the room, and a fifth deletes the room and makes it again.
 *
 * Spin tries every order of their steps, which covers a pause of any length at any step. It covers a kill too, since
 * a kill is a pause that never ends. An assertion that holds in every state also holds after a kill. And since no
 * order of steps loops for ever, a killed process cannot block the others.
 *
 * With WINDOWS, a log cannot be replaced while anyone has it open, and the removal of a slot can be refused. A paused
 * process then holds up a clear, and a killed one does not, since its files are closed. Spin shows that the processes
 * never all wait for each other. Any other refusal is repeated until it succeeds, which is the same as a pause.
 *
 * Each WITHOUT_ macro removes one safeguard, and must make the check fail.
 */

#ifdef WITHOUT_CLOSING_FIRST
#define WINDOWS
#define TWO_WRITERS
#endif

#define CLEARER 4
/* The searches for endless loops and for Windows use two writers, because with three they take minutes. */
#ifdef TWO_WRITERS
#define THIRD_WRITER skip
#else
#define THIRD_WRITER run Writer(3)
#endif

/* A log is identified by its room and its generation. A position in a log is counted in messages. */
#define LOG(room, generation) (2 * (room) + (generation))
#define CELL(half) cell[(LOG(room, opened) * 4 + end) * 2 + (half)]
#define SLOT slot[LOG(PATH, opened) * 4 + end]
#ifdef WITHOUT_HELD_DIRECTORY
#define PATH live
#else
#define PATH room
#endif

bit live;             /* Which of the two rooms, the old or the new, now has the name. */
bit generation[2];    /* What each room's generation file says. */
bit installed[2];     /* On Windows, which generation's log has the name messages.jsonl in each room. */
byte holders[2];      /* On Windows, how many processes have each room's first log open. */
byte size[4];         /* The length of each log, in cells. */
byte cell[32];
byte slot[16];
byte stored[4];       /* How many copies of each writer's message have been started in a log. */
byte linkers;         /* How many writers have tried to link. They are alike, so one order of first tries is enough. */
bit cleared_room;     /* The room that the clearer opened. */

inline write(half) {
    d_step {
        if
        :: size[LOG(room, opened)] > end * 2 + half -> assert(CELL(half) == payload)  /* Nothing is overwritten. */
        :: else ->
            assert(generation[room] == opened || room != live);                        /* Nothing follows a clear. */
            CELL(half) = payload;
            size[LOG(room, opened)]++;
            stored[payload] = stored[payload] + 1 - half;
            assert(stored[payload] == 1)                                               /* Nothing is repeated. */
        fi
    }
}

inline close_log() {
    holders[room] = holders[room] - is_holder;
    is_holder = 0
}

/*
 * Puts the cleared log in place, unless another process has done so. Other systems never refuse this, and everyone does
 * it before using the new generation, so for them it is part of the step that commits the clear.
 */
inline install() {
#ifndef WITHOUT_CLOSING_FIRST
    d_step { close_log() }
#endif
    d_step { installed[room] || holders[room] == 0 -> installed[room] = 1 }
}

proctype Writer(byte me) {
    bit room, opened, is_current, is_done, is_holder;
    byte end, payload, written;

    d_step { room = live; cleared_room = (me == CLEARER -> room : cleared_room) }
again:
    atomic {
        is_current = 0; is_done = 0; end = 0; payload = 0; written = 0;
        close_log();
#ifdef WINDOWS
        opened = installed[room];
        is_holder = !opened;
        holders[room] = holders[room] + is_holder
#else
        opened = generation[room]
#endif
    }
#ifdef WINDOWS
    if
    :: generation[room] != opened -> install(); goto again
    :: else
    fi;
#endif
    d_step { end = size[LOG(room, opened)] / 2 }

    /* Link the slot. That fails if the room has been deleted. */
    atomic {
#ifndef WINDOWS
        me == CLEARER || me <= linkers + 1;
        linkers = (me == linkers + 1 && me != CLEARER -> me : linkers);
#endif
        if
        :: PATH != live -> goto finished
#ifdef WITHOUT_EXCLUSIVE_LINK
        :: else -> SLOT = me; payload = me
#else
        :: PATH == live && SLOT == 0 -> SLOT = me; payload = me
        :: else
#endif
        fi
    }
    atomic {
        if
        :: payload == 0 && (SLOT == 0 || SLOT == me) -> goto again
        :: payload == 0 && SLOT != 0 && SLOT != me -> payload = SLOT
        :: else
        fi
    }
#ifdef WITHOUT_LATE_REMOVAL
    SLOT = 0;
#endif

    d_step {
#ifdef WITHOUT_GENERATION_CHECK
        is_current = 1
#else
        is_current = generation[PATH] == opened
#endif
    }
    d_step {
        written = size[LOG(room, opened)] - end * 2;
        written = (written > 2 -> 2 : written);
#ifndef WITHOUT_LOOK_AT_LOG
        if
        :: written > 0 && CELL(0) != payload -> is_current = 0; written = 0
        :: else
        fi
#else
        written = 0
#endif
    }
    if
    :: payload == CLEARER ->
        d_step {
            if
            :: is_current && PATH == live && generation[PATH] == 0 ->
                assert(PATH == cleared_room);                    /* A clear stays in its room, */
                assert(size[LOG(PATH, 0)] == end * 2);           /* and removes just what it counted. */
                generation[PATH] = 1
            :: else
            fi
        }
        d_step { is_done = generation[PATH] == 1 }
    :: payload != CLEARER && written < 2 && is_current ->
        if :: written == 0 -> write(0) :: else fi;
        write(1);
        is_done = 1
    :: else -> is_done = written == 2
    fi;
    atomic {
        if
        :: SLOT = 0
#ifdef WINDOWS
        :: skip
#endif
        fi;
        if
        :: is_done && payload == me -> assert(me == CLEARER || (CELL(0) == me && CELL(1) == me))
        :: else -> goto again
        fi
    }
#ifdef WINDOWS
    if
    :: me == CLEARER -> install()
    :: else
    fi;
#endif
finished:
    atomic { close_log(); room = 0; opened = 0; is_current = 0; is_done = 0; end = 0; payload = 0; written = 0 }
}

init {
    byte at;
    atomic { run Writer(1); run Writer(2); run Writer(CLEARER); THIRD_WRITER }
    d_step { live = 1; for (at : 0 .. 7) { slot[at] = 0 } }
}
