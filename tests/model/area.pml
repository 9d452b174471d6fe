/* A node area's steps and its life: device/collective/area/area.cpp and areas.cpp.
 *
 * Three members take up to three steps through a ring of two frames. Each step is a broadcast from
 * member 0, a reduce to member 2 or an allreduce, so some run ahead. Members 0 and 1 meet at one
 * junction, and the last of them meets member 2 at the other. Accesses are sequentially consistent;
 * doorbell.pml covers sleeping.
 *
 * Checked: every read finds what its own step wrote, so no frame is written while it is in use, and
 * a result has all three operands. All follow one verdict. The memory is released exactly once,
 * after its last use, even if a member leaves before another has attached. */

#define SOUND 0
#define IGNORES_VACANCY 1
#define TRUSTS_ITS_OWN_ARRIVAL 2
#define COUNTS_BEFORE_WRITING 3
#define KEEPS_THE_COUNT 4
#define ENDS_BEFORE_READING 5
#define DECIDES_ALONE 6
#define COUNTS_THE_ATTACHED 7
#define LEAVES_IN_TWO_ACCESSES 8

#define MEMBERS 3
#define FRAMES 2
#define STEPS 3
#define TURN (step % FRAMES)
#define SLOT(member) slot[TURN * MEMBERS + member]
#define COUNTER(junction) counter[TURN * 2 + junction]
/* Data is its step, and a bit for each member that has contributed. */
#define DATA(members) (step * 8 + (members))

mtype = { bcast, reduce, allreduce, leave, granted, refused };

byte variant;
mtype program[STEPS + 2];

bool has_room;
mtype verdict;
byte holders, releases;
byte ended[MEMBERS], ended_by_all;
byte stamp[FRAMES], common[FRAMES], slot[FRAMES * MEMBERS], counter[FRAMES * 2];

#define USE(access) d_step { assert(releases == 0); access }
#define AWAIT(condition) d_step { condition; assert(releases == 0) }

inline await_member(other) {
  d_step {
    ended[other] + FRAMES >= step;
    assert(releases == 0);
    seen = (ended[other] < seen -> ended[other] : seen)
  }
}

inline await_vacancy() {
  if
  :: known + FRAMES >= step || variant == IGNORES_VACANCY
  :: else ->
     USE(known = (ended_by_all > known -> ended_by_all : known); seen = step - 1);
     if
     :: known + FRAMES >= step -> seen = 0
     :: else ->
        await_member(0); await_member(1); await_member(2);
        USE(known = seen; ended_by_all = seen; seen = 0)
     fi
  fi
}

/* The last to come folds the two subtrees' slots into `out`. The others go to `arrived`. */
inline meet(junction, right, out) {
  USE(seen = COUNTER(junction); COUNTER(junction)++);
  if
  :: d_step { variant == COUNTS_BEFORE_WRITING && right == me; SLOT(me) = DATA(1 << me) }
  :: else
  fi;
  if
  :: seen != 1 -> goto arrived
  :: else
  fi;
  USE(
    seen = 0;
    COUNTER(junction) = (variant == KEEPS_THE_COUNT -> COUNTER(junction) : 0);
    assert(SLOT(0) / 8 == step && SLOT(right) / 8 == step);
    out = SLOT(0) | SLOT(right))
}

proctype member(byte me) {
  byte step = 1, known, seen;
  if
  :: me == 0 ->
     d_step {
       holders = (variant == COUNTS_THE_ATTACHED -> 0 : MEMBERS);
       verdict = (has_room -> granted : refused)
     }
  :: else -> verdict != 0
  fi;
  if
  :: (variant == DECIDES_ALONE && me != 0 -> !has_room : verdict == refused) -> goto gone
  :: else -> USE(holders = holders + (variant == COUNTS_THE_ATTACHED))
  fi;

  do
  :: program[step] == leave -> break
  :: program[step] == bcast && me == 0 ->
     await_vacancy();
     USE(common[TURN] = DATA(1));
     USE(stamp[TURN] = step);
     USE(ended[me] = step; step++)
  :: d_step { program[step] == bcast && me != 0 && stamp[TURN] >= step; assert(releases == 0) }
     USE(ended[me] = (variant == ENDS_BEFORE_READING -> step : ended[me]));
     USE(assert(common[TURN] == DATA(1)));
     USE(ended[me] = step; step++)
  :: program[step] == reduce || program[step] == allreduce ->
     await_vacancy();
     USE(SLOT(me) = (variant == COUNTS_BEFORE_WRITING && me != 0 -> SLOT(me) : DATA(1 << me)));
     if
     :: me != 2 -> meet(0, 1, SLOT(0))
     :: else
     fi;
     meet(1, 2, common[TURN]);
     assert(releases == 0);
     stamp[TURN] = step;
arrived:
     seen = 0;
     if
     :: program[step] == allreduce || me == 2 ->
        AWAIT(stamp[TURN] >= step);
        /* All have arrived, and so have ended the step before. */
        USE(assert(common[TURN] == DATA(7)); known = step - 1)
     :: else -> known = (variant == TRUSTS_ITS_OWN_ARRIVAL -> step - 1 : known)
     fi;
     USE(ended[me] = step; step++)
  od;

  known = 0;
  USE(holders--; seen = holders);
  d_step {
    releases = releases + ((variant == LEAVES_IN_TWO_ACCESSES -> holders : seen) == 0);
    seen = 0
  }
gone:
  skip
}

init {
  byte step = 1;
  atomic {
    c_code { now.variant = atoi(getenv("VARIANT")); };
    do
    :: step <= STEPS -> program[step] = bcast; step++
    :: step <= STEPS -> program[step] = reduce; step++
    :: step <= STEPS -> program[step] = allreduce; step++
    :: step > 1 -> program[step] = leave; break
    od;
    if
    :: has_room = true
    :: has_room = false
    fi;
    run member(0);
    run member(1);
    run member(2)
  }
  /* Other geometries take and release areas meanwhile. */
  if
  :: variant == DECIDES_ALONE -> has_room = !has_room
  :: else
  fi;
  _nr_pr == 1;
  assert(releases == (verdict == granted))
}
