/* The inbox and the rings that pairs earn: device/transport/shm/inbox.hpp and shared_memory.cpp.
 *
 * Two senders share two slots and one ring. The first may open the ring before any packet, and
 * closes it when it is recalled. The second may open it too, or stop for ever with a slot claimed.
 * Accesses are sequentially consistent, and the receiver never sleeps: ring.pml and doorbell.pml
 * cover those. Payload cells are left out.
 *
 * Checked: each packet arrives once and in its sender's order, whatever the other sender does. A
 * sender that waits for room is woken, with no time limit. */

#define SOUND 0
#define CLAIMS_WITHOUT_SWAP 1
#define PUSHES_WITHOUT_SWAP 2
#define KEEPS_STACK_ORDER 3
#define FREES_BEFORE_READING 4
#define WAITS_FOR_CLAIMED_SLOTS 5
#define READS_RING_BEFORE_NOTICE 6
#define CLOSES_WITHOUT_DRAINING 7
#define KEEPS_OLD_CELLS 8
#define CLEARS_FLAG_LAST 9
#define LOOKS_ONLY_BEFORE_ASKING 10

#define SLOTS 2
#define PACKETS(sender) (sender == 0 -> 3 : 1)
#define NOBODY 2
#define BIT(n) (1 << (n))
#define ALL_SLOTS (BIT(SLOTS) - 1)
/* A slot holds a packet's number, from 1, or one of these. */
#define OPENED 8
#define CLOSED 9

byte variant;

byte used_slots;
/* Slots count from 1 in these two. */
byte latest, earlier[SLOTS];
byte content[SLOTS], sender_of[SLOTS];
byte waiters;
bool has_waiters;
bool armed[2];

byte ring_holder = NOBODY;
byte cell[4];
/* Stands for the notice in the sender's own inbox. */
bool recalled;

byte sent[2], got[2];
bool ended[2];
byte ring_writer = NOBODY, read_at;

/* Leaves `slot` 0 if there is no room. */
inline claim() {
  do
  :: d_step { used_slots == ALL_SLOTS; slot = 0 }
     if
     :: d_step { !(waiters & BIT(me)); waiters = waiters | BIT(me) }
        has_waiters = true;
        if
        :: variant == LOOKS_ONLY_BEFORE_ASKING -> break
        :: else
        fi
     :: else -> break
     fi
  :: d_step {
       used_slots != ALL_SLOTS;
       slot = (used_slots & 1 -> 2 : 1);
       used_slots = used_slots | (variant == CLAIMS_WITHOUT_SWAP -> 0 : BIT(slot - 1))
     }
     if
     :: variant == CLAIMS_WITHOUT_SWAP -> used_slots = used_slots | BIT(slot - 1)
     :: else
     fi;
     break
  od;
  skip
}

inline post(what) {
  d_step { content[slot - 1] = what; sender_of[slot - 1] = me; earlier[slot - 1] = latest }
  /* The compare-and-swap is repeated until the link is right. */
  d_step {
    earlier[slot - 1] = (variant == PUSHES_WITHOUT_SWAP -> earlier[slot - 1] : latest);
    latest = slot;
    slot = 0
  }
}

proctype sender(byte me) {
  byte slot, write_at;
  bool has_ring, may_sleep;
  do
  :: sent[me] == PACKETS(me) -> break
  :: d_step {
       sent[me] < PACKETS(me) && has_ring;
       sent[me]++; cell[write_at] = sent[me]; write_at++
     }
  :: d_step { sent[me] < PACKETS(me) && !armed[me] && ring_holder == NOBODY; ring_holder = me }
     claim();
     if
     :: slot != 0 -> post(OPENED); d_step { has_ring = true; write_at = 0 }
     :: else -> ring_holder = NOBODY
     fi
  :: d_step { me == 0 && recalled; recalled = false }
     if
     :: has_ring ->
        claim();
        if
        :: slot != 0 -> post(CLOSED); has_ring = false
        :: else -> recalled = true
        fi
     :: else
     fi
  :: sent[me] < PACKETS(me) && !has_ring ->
     claim();
     if
     :: slot != 0 && me == 1 -> break
     :: d_step { slot != 0; sent[me]++; armed[me] = false; may_sleep = false }
        post(sent[me])
     :: d_step { slot == 0 && !may_sleep; armed[me] = true; may_sleep = true }
     :: slot == 0 && may_sleep ->
        !armed[me];
        may_sleep = armed[me]
     fi
  od;
  ended[me] = true
}

inline deliver(from, number) {
  assert(from < NOBODY && number == got[from] + 1);
  got[from]++
}

inline take_from_ring(from) {
  deliver(from, cell[read_at]);
  read_at++
}

inline heed(from, what) {
  if
  :: what == OPENED -> ring_writer = from
  :: what == CLOSED ->
     do
     :: cell[read_at] != 0 && variant != CLOSES_WITHOUT_DRAINING -> take_from_ring(from)
     :: else -> break
     od;
     if
     :: variant != KEEPS_OLD_CELLS -> cell[0] = 0; cell[1] = 0; cell[2] = 0
     :: else
     fi;
     read_at = 0; ring_writer = NOBODY; ring_holder = NOBODY
  :: else -> deliver(from, what)
  fi
}

inline wake_waiters() {
  if
  :: has_waiters ->
     has_waiters = (variant == CLEARS_FLAG_LAST);
     d_step { heard = waiters; waiters = 0 }
     d_step {
       armed[0] = armed[0] && !(heard & BIT(0));
       armed[1] = armed[1] && !(heard & BIT(1));
       heard = 0;
       has_waiters = has_waiters && variant != CLEARS_FLAG_LAST
     }
  :: else
  fi
}

#define STACKED (BIT(latest - 1) | (earlier[latest - 1] != 0 -> BIT(earlier[latest - 1] - 1) : 0))

proctype receiver() {
  byte oldest, next, popped, heard;
  bool has_recalled;
  do
  :: ended[0] && ended[1] && got[0] == sent[0] && got[1] == sent[1] -> break
  :: d_step {
       latest != 0 && (variant != WAITS_FOR_CLAIMED_SLOTS || used_slots == STACKED);
       if
       :: earlier[latest - 1] != 0 && variant != KEEPS_STACK_ORDER ->
          oldest = earlier[latest - 1]; earlier[oldest - 1] = latest; earlier[latest - 1] = 0
       :: else -> oldest = latest
       fi;
       used_slots = used_slots & ~(variant == FREES_BEFORE_READING -> BIT(oldest - 1) : 0);
       latest = 0
     }
     do
     :: d_step {
          oldest != 0;
          heed(sender_of[oldest - 1], content[oldest - 1]);
          popped = popped | BIT(oldest - 1);
          next = earlier[oldest - 1];
          content[oldest - 1] = 0; sender_of[oldest - 1] = 0; earlier[oldest - 1] = 0;
          oldest = next; next = 0
        }
     :: d_step { oldest == 0; used_slots = used_slots & ~popped; popped = 0 }
        break
     od;
     wake_waiters()
  :: d_step { ring_writer != NOBODY && cell[read_at] != 0; take_from_ring(ring_writer) }
  :: d_step {
       variant == READS_RING_BEFORE_NOTICE && ring_holder != NOBODY && cell[read_at] != 0;
       take_from_ring(ring_holder)
     }
  :: d_step { ring_writer == 0 && !has_recalled; recalled = true; has_recalled = true }
  od
}

init {
  atomic {
    c_code { now.variant = atoi(getenv("VARIANT")); };
    run receiver();
    run sender(0);
    run sender(1)
  }
}
