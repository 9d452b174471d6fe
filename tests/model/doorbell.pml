/* Knocks, watched rings and the doorbell: device/transport/shm/shared_memory.cpp,
 * device/transport/doorbell.hpp and Progress::Wait::sleep.
 *
 * Two senders compete for one watched place. A sender's stamp stays in its store buffer for any
 * time, so the loads of `watched` and `armed` that follow may go ahead of it. A read-modify-write
 * empties the buffer.
 *
 * Checked: the receiver gets every packet. A sleep's time limit ends it only when nothing else can
 * happen, and the next poll must then find a packet, so a lost one is an error and not an endless
 * loop. */

#define SOUND 0
#define NO_KNOCK 1
#define NO_SWEEP 2
#define SLEEPS_FOR_GOOD 3

#define SENDERS 2
#define PACKETS 2
#define NOBODY SENDERS
#define BIT(ring) (1 << (ring))
#define READY(ring) (published[ring] > taken[ring])

byte variant;

byte buffered[SENDERS];
byte published[SENDERS];
bool watched[SENDERS];
byte knocks;
bool armed;

byte taken[SENDERS];
byte place = NOBODY;
byte due, ever_watched;
bool moved;

inline empty_buffer() {
  published[me] = published[me] + buffered[me];
  buffered[me] = 0
}

proctype store_buffer(byte me) {
end:
  do
  :: d_step { buffered[me] > 0; buffered[me]--; published[me]++ }
  od
}

proctype sender(byte me) {
  byte sent;
  do
  :: d_step { sent < PACKETS; sent++; buffered[me]++ }
     if
     :: !watched[me] && variant != NO_KNOCK -> d_step { empty_buffer(); knocks = knocks | BIT(me) }
     :: else
     fi;
     if
     :: armed -> d_step { empty_buffer(); armed = false }
     :: else
     fi
  :: sent == PACKETS -> break
  od
}

inline watch(ring) {
  if
  :: place != ring && place != NOBODY ->
     d_step { watched[place] = false; due = due | BIT(place) }
  :: else
  fi;
  d_step { place = ring; ever_watched = ever_watched | BIT(ring); watched[ring] = true }
}

inline watch_if(condition, ring) {
  if
  :: condition -> watch(ring)
  :: else
  fi
}

inline drain(ring) {
  moved = moved || READY(ring);
  taken[ring] = published[ring]
}

inline drain_if_due(ring) {
  d_step {
    if
    :: due & BIT(ring) -> drain(ring); due = due & ~BIT(ring)
    :: else
    fi
  }
}

proctype receiver() {
  byte heard;
  bool timed_out;
  do
  :: taken[0] + taken[1] == SENDERS * PACKETS -> break
  :: else ->
     d_step { heard = knocks; knocks = 0 }
     watch_if(heard & BIT(0), 0);
     watch_if(heard & BIT(1), 1);
     /* Only the sweep before a sleep: the occasional one merely finds a packet sooner. */
     if
     :: armed && variant != NO_SWEEP ->
        watch_if(ever_watched & BIT(0) && READY(0), 0);
        watch_if(ever_watched & BIT(1) && READY(1), 1)
     :: else
     fi;
     d_step {
       heard = 0;
       if
       :: place != NOBODY -> drain(place)
       :: else
       fi
     }
     drain_if_due(0);
     drain_if_due(1);
     if
     :: d_step { moved; moved = false; timed_out = false }
     :: d_step { !moved && !armed; armed = true }
     :: !moved && armed ->
        assert(!timed_out);
        if
        :: !armed
        :: timeout && variant != SLEEPS_FOR_GOOD -> timed_out = true
        fi
     fi
  od
}

init {
  atomic {
    c_code { now.variant = atoi(getenv("VARIANT")); };
    run receiver();
    run store_buffer(0);
    run store_buffer(1);
    run sender(0);
    run sender(1)
  }
}
