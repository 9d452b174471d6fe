/* Sleep and wake-up: device/transport/doorbell.hpp, device/progress/watch.hpp, Area::wake and
 * Progress::Wait::sleep.
 *
 * A rank waits for a packet in its inbox, one in a ring, and a counter in an area that moves twice.
 * A plain store stays in its writer's store buffer for any time, so the load of `armed` or of
 * `wants_waking` that follows may go ahead of it. A read-modify-write empties the buffer.
 *
 * Checked: the rank sees all three. A sleep needs its time limit only if a writer looked while its
 * store was still in the buffer, which is why the first sleep after arming is short. */

#define SOUND 0
#define SLEEPS_WITHOUT_POLLING 1
#define RINGS_BEFORE_POSTING 2
#define NEVER_ASKS 3
#define ASKS_ONLY_ONCE 4
#define SLEEPS_FOR_GOOD 5

#define INBOX 0
#define RING 1
#define COUNTER 2
#define TARGET(source) (source == COUNTER -> 2 : 1)
#define READY(source) (!seen[source] && published[source] == TARGET(source))

byte variant;

byte buffered[3], published[3];
bool armed, wants_waking;
/* The writer's latest look went ahead of its store. */
bool looked_early[3];
bool seen[3];

inline empty_buffer(source) {
  published[source] = published[source] + buffered[source];
  buffered[source] = 0
}

inline ring(source) {
  if
  :: armed -> d_step { empty_buffer(source); armed = false }
  :: d_step { !armed; looked_early[source] = buffered[source] > 0 }
  fi
}

proctype store_buffers() {
end:
  do
  :: d_step { buffered[RING] > 0; buffered[RING]--; published[RING]++ }
  :: d_step { buffered[COUNTER] > 0; buffered[COUNTER]--; published[COUNTER]++ }
  od
}

proctype inbox_sender() {
  if
  :: variant == RINGS_BEFORE_POSTING -> ring(INBOX); published[INBOX]++
  :: else -> published[INBOX]++; ring(INBOX)
  fi
}

proctype ring_sender() {
  buffered[RING]++;
  ring(RING)
}

proctype area_member() {
  byte moves;
  do
  :: d_step { moves < TARGET(COUNTER); moves++; buffered[COUNTER]++ }
     if
     :: wants_waking -> d_step { empty_buffer(COUNTER); wants_waking = false }
        ring(COUNTER)
     :: d_step { !wants_waking; looked_early[COUNTER] = buffered[COUNTER] > 0 }
     fi
  :: moves == TARGET(COUNTER) -> break
  od
}

inline poll(source) {
  d_step { moved = moved || READY(source); seen[source] = seen[source] || READY(source) }
}

#define EXCUSED(source) (!READY(source) || looked_early[source])

proctype waiter() {
  bool moved, may_sleep, has_asked;
  do
  :: seen[INBOX] && seen[RING] && seen[COUNTER] -> break
  :: else ->
     poll(INBOX); poll(RING); poll(COUNTER);
     if
     :: d_step { moved; moved = false; may_sleep = false }
     :: !moved && (!armed || !may_sleep) ->
        armed = true;
        d_step {
          wants_waking = wants_waking || (!seen[COUNTER] && variant != NEVER_ASKS &&
                                          !(variant == ASKS_ONLY_ONCE && has_asked));
          has_asked = true;
          may_sleep = true
        }
        if
        :: variant == SLEEPS_WITHOUT_POLLING -> goto sleep
        :: else
        fi
     :: else ->
sleep:  if
        :: !armed -> may_sleep = false
        :: timeout && variant != SLEEPS_FOR_GOOD ->
           assert(EXCUSED(INBOX) && EXCUSED(RING) && EXCUSED(COUNTER))
        fi
     fi
  od
}

init {
  atomic {
    c_code { now.variant = atoi(getenv("VARIANT")); };
    run waiter();
    run store_buffers();
    run inbox_sender();
    run ring_sender();
    run area_member()
  }
}
