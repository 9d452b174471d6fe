/* Copies between processes: the rendezvous of device/message/rendezvous.cpp, and a direct
 * collective of device/collective/node/direct.cpp. The kernel may refuse any copy.
 *
 * Checked: no rank returns while a peer can still touch its memory; the message arrives whole; all
 * ranks of the collective agree on whether to do it again with messages; and nobody waits for good.
 */

#define SOUND 0
#define RELEASES_BEFORE_READING 1
#define IGNORES_SENDERS_WRITE 2
#define FORGETS_FAILED_WRITE 3
#define CLOSES_WITHOUT_WAITING 4
#define HIDES_REFUSAL 5

byte variant;

mtype = { offer, ask_write, ask_stream, written, write_failed, fragment, release };
chan to_sender = [3] of { mtype };
chan to_receiver = [3] of { mtype };
bool sending = true, receiving = true;
bool has_head, has_tail;

proctype sender() {
  bool failed;
  to_receiver ! offer;
  do
  :: to_sender ? ask_write ->
     assert(receiving);
     if
     :: has_tail = true; to_receiver ! written
     :: failed = variant != FORGETS_FAILED_WRITE; to_receiver ! write_failed
     fi
  :: to_sender ? ask_stream -> to_receiver ! fragment; break
  :: to_sender ? release ->
     if
     :: !failed -> break
     :: else
     fi
  od;
  sending = false
}

inline read_own_part() {
  assert(sending);
  has_head = true;
  has_tail = has_tail || !shared;
  whole = true
}

proctype receiver() {
  bool shared, whole;
  to_receiver ? offer;
  if
  :: shared = true; to_sender ! ask_write
  :: skip
  fi;
  if
  :: variant == RELEASES_BEFORE_READING && !shared -> to_sender ! release; read_own_part()
  :: variant != RELEASES_BEFORE_READING -> read_own_part(); to_sender ! release
  :: assert(sending)  /* the read fails */
  fi;
  if
  :: shared && variant != IGNORES_SENDERS_WRITE ->
     if
     :: to_receiver ? written
     :: to_receiver ? write_failed -> whole = false
     fi
  :: else
  fi;
  if
  :: !whole -> to_sender ! ask_stream; to_receiver ? fragment; has_head = true; has_tail = true
  :: else
  fi;
  assert(has_head && has_tail);
  receiving = false
}

#define RANKS 3
#define ALL ((1 << RANKS) - 1)
#define AHEAD(distance) ((me + distance) % RANKS)
#define SELF (1 << me)

/* For each rank, a bit for each peer whose offer, or whose closing news, has been sent to it. */
byte offers[RANKS], news[RANKS];
/* What those messages say, with a bit for each rank that says it. */
byte unusable, refused;
byte in_call, returned, fell_back;

#define TELL_PEERS(inbox) \
  inbox[AHEAD(1)] = inbox[AHEAD(1)] | SELF; inbox[AHEAD(2)] = inbox[AHEAD(2)] | SELF

inline copy_with(peer) {
  if
  :: refused & SELF
  :: else ->
     atomic {
       assert(in_call & (1 << peer));
       if
       :: refused = refused | SELF
       :: skip
       fi
     }
  fi
}

proctype rank(byte me) {
  bool works;
  atomic {
    in_call = in_call | SELF;
    if
    :: unusable = unusable | SELF
    :: skip
    fi
  }
  TELL_PEERS(offers);
  d_step { (offers[me] | SELF) == ALL; works = unusable == 0 }
  if
  :: works ->
     copy_with(AHEAD(1));
     copy_with(AHEAD(2));
     TELL_PEERS(news);
     d_step {
       (news[me] | SELF) == ALL || variant == CLOSES_WITHOUT_WAITING;
       works = (refused & (variant == HIDES_REFUSAL -> SELF : ALL)) == 0
     }
  :: else
  fi;
  d_step {
    in_call = in_call & ~SELF;
    returned = returned | SELF;
    fell_back = fell_back | (works -> 0 : SELF);
    assert(variant == CLOSES_WITHOUT_WAITING || fell_back == 0 || fell_back == returned)
  }
}

init {
  atomic {
    c_code { now.variant = atoi(getenv("VARIANT")); };
    if
    :: run sender(); run receiver()
    :: run rank(0); run rank(1); run rank(2)
    fi
  }
}
