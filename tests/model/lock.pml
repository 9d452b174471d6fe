/* The biased lock and its hand-over: device/platform/lock.hpp and lock.cpp.
 *
 * The owner's stores to its flag pass through a store buffer, which drains in order at any time, and
 * wholly at an exchange of its own or at another thread's membarrier. Two other threads take the
 * lock by exchange. The owner may earn the bias back whenever it holds the lock by exchange.
 *
 * Checked: no two threads are inside at once, and each gets through. */

#define SOUND 0
#define REVOKES_WITHOUT_BARRIER 1
#define DOES_NOT_WAIT_FOR_OWNER 2
#define OWNER_LOOKS_BEFORE_STORING 3
#define OWNER_KEEPS_FLAG_WHEN_REFUSED 4
#define BIASES_AFTER_LETTING_GO 5

#define NOBODY 0
#define OWNER 1
#define TURNS 3

c_decl { extern char *getenv(const char *); extern int atoi(const char *); }
byte variant;

byte holder = NOBODY;
bool is_biased = true;
bool owner_is_inside;
chan buffered = [2 * TURNS] of { bool };
byte inside;

inline drain() {
  do
  :: buffered ? owner_is_inside
  :: empty(buffered) -> break
  od
}

inline work() {
  inside++;
  assert(inside == 1);
  inside--
}

inline lock_by_exchange(self) {
  atomic {
    holder == NOBODY -> holder = self;
    if
    :: self == OWNER -> drain()
    :: else
    fi
  }
  if
  :: is_biased ->
    is_biased = false;
    if
    :: variant != REVOKES_WITHOUT_BARRIER -> atomic { drain() }
    :: else
    fi;
    !owner_is_inside || variant == DOES_NOT_WAIT_FOR_OWNER
  :: else
  fi
}

proctype owner() {
  byte turn;
  bool saw_bias;
  for (turn : 1 .. TURNS) {
    if
    :: variant == OWNER_LOOKS_BEFORE_STORING -> saw_bias = is_biased; buffered ! true
    :: else -> buffered ! true; saw_bias = is_biased
    fi;
    if
    :: saw_bias -> work(); buffered ! false
    :: else ->
      if
      :: variant != OWNER_KEEPS_FLAG_WHEN_REFUSED -> buffered ! false
      :: else
      fi;
      lock_by_exchange(OWNER);
      work();
      if
      :: holder = NOBODY
      :: variant != BIASES_AFTER_LETTING_GO -> is_biased = true; holder = NOBODY
      :: variant == BIASES_AFTER_LETTING_GO -> holder = NOBODY; is_biased = true
      fi
    fi
  }
}

proctype other(byte self) {
  lock_by_exchange(self);
  work();
  holder = NOBODY
}

proctype memory() {
end:
  do
  :: buffered ? owner_is_inside
  od
}

init {
  c_code { now.variant = atoi(getenv("VARIANT")); };
  atomic { run memory(); run owner(); run other(2); run other(3) }
}
