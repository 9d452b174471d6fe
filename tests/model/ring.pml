/* The ring of device/transport/shm/ring.hpp, on a processor that reorders plain accesses.
 *
 * The writer's plain stores reach memory in any order, and the reader's plain loads happen in any
 * order. Only a release or an acquire holds them back. Counters are narrow, so that they wrap, and
 * the writer sends packets of any length for ever.
 *
 * Checked: each packet is read once, in order and whole, and the two ends never both wait.
 * inbox.pml covers how a ring is opened, closed and used again. */

#define SOUND 0
#define RELAXED_STAMP_STORE 1
#define RELAXED_STAMP_LOAD 2
#define RELAXED_CONSUMED_STORE 3
#define PAYLOAD_WRAPS 4
#define SLEEPS_FOR_GOOD 5

#define CELLS 2
#define DATA 4    /* in cache lines, as are lengths; a length of 0 stands for an inline payload */
#define LONGEST 2

#define CELL_COUNT(n) ((n) & (2 * CELLS - 1))
#define LINE_COUNT(n) ((n) & (2 * DATA - 1))
#define CELL(count) ((count) % CELLS)
#define STAMP(count) CELL_COUNT(count + 1)
#define TO_END(count) (DATA - (count) % DATA)
#define START_OF(count, lines) \
  LINE_COUNT(count + (lines > TO_END(count) && variant != PAYLOAD_WRAPS -> TO_END(count) : 0))
#define HAS_ROOM(cells, lines) \
  (CELL_COUNT(w_cells - cells) < CELLS && LINE_COUNT(w_end - lines) <= DATA)
/* A packet's accesses, as bits: one for its cell's fields, and one for each line of its payload. */
#define ACCESSES(lines) ((2 << lines) - 1)

byte variant;

byte stamp[CELLS];
byte length[CELLS];
/* In place of contents, the stamp of the packet that wrote them, plus one. A load wipes them. */
byte fields[CELLS];
byte data[DATA];
byte consumed_cells, consumed_lines;
bool writer_waits;
bool rung;

byte w_cells, w_lines, w_seen_cells, w_seen_lines, w_length, w_start, w_end, w_stores;
byte r_cells, r_lines, r_length, r_start, r_loads;

inline store_line(line) {
  w_stores & (2 << line);
  assert(w_start % DATA + line < DATA);
  data[w_start % DATA + line] = STAMP(w_cells) + 1;
  w_stores = w_stores & ~(2 << line)
}

proctype writer() {
  bool published;
  do
  :: atomic {
       select(w_length : 0 .. LONGEST);
       w_start = START_OF(w_lines, w_length);
       w_end = LINE_COUNT(w_start + w_length)
     }
     do
     :: HAS_ROOM(w_seen_cells, w_seen_lines) -> break
     :: else ->
        d_step { rung = false; w_seen_cells = consumed_cells }
        w_seen_lines = consumed_lines;
        if
        :: HAS_ROOM(w_seen_cells, w_seen_lines)
        :: else ->
           writer_waits = true;
           /* The reader may have emptied the ring already, so the sleep needs its time limit. */
           rung || (timeout && variant != SLEEPS_FOR_GOOD &&
                    HAS_ROOM(consumed_cells, consumed_lines))
        fi
     od;
     w_stores = ACCESSES(w_length);
     do
     :: d_step {
          w_stores & 1;
          length[CELL(w_cells)] = w_length;
          fields[CELL(w_cells)] = STAMP(w_cells) + 1;
          w_stores = w_stores & ~1
        }
     :: d_step { store_line(0) }
     :: d_step { store_line(1) }
     :: d_step {
          !published && (w_stores == 0 || variant == RELAXED_STAMP_STORE);
          stamp[CELL(w_cells)] = STAMP(w_cells);
          published = true
        }
     :: published && w_stores == 0 -> break
     od;
     atomic {
       w_cells = CELL_COUNT(w_cells + 1);
       w_lines = w_end;
       published = false; w_length = 0; w_start = 0
     }
  od
}

inline load_line(line) {
  r_loads & (2 << line);
  assert(data[r_start % DATA + line] == STAMP(r_cells) + 1);
  data[r_start % DATA + line] = 0;
  r_loads = r_loads & ~(2 << line)
}

proctype reader() {
  byte early;
  bool popped;
  do
  :: /* Without the acquire, the fields may be loaded before the stamp is. */
     early = (variant == RELAXED_STAMP_LOAD -> fields[CELL(r_cells)] : 0);
     stamp[CELL(r_cells)] == STAMP(r_cells);
     d_step {
       assert((variant == RELAXED_STAMP_LOAD -> early : fields[CELL(r_cells)]) ==
              STAMP(r_cells) + 1);
       r_length = length[CELL(r_cells)];
       fields[CELL(r_cells)] = 0;
       length[CELL(r_cells)] = 0;
       r_start = START_OF(r_lines, r_length);
       r_lines = LINE_COUNT(r_start + r_length);
       r_loads = ACCESSES(r_length) & ~1
     }
     do
     :: d_step { load_line(0) }
     :: d_step { load_line(1) }
     :: d_step {
          consumed_lines != r_lines && (r_loads == 0 || variant == RELAXED_CONSUMED_STORE);
          consumed_lines = r_lines
        }
     :: d_step {
          !popped && consumed_lines == r_lines && (r_loads == 0 || variant == RELAXED_CONSUMED_STORE);
          consumed_cells = CELL_COUNT(r_cells + 1);
          popped = true
        }
     :: popped && r_loads == 0 -> break
     od;
     atomic { r_cells = CELL_COUNT(r_cells + 1); popped = false; r_length = 0; r_start = 0 }
     if
     :: writer_waits -> writer_waits = false; rung = true
     :: skip  /* it is clear, or this load went ahead of the store to `consumed` */
     fi
  od
}

init {
  atomic {
    c_code { now.variant = atoi(getenv("VARIANT")); };
    run writer();
    run reader()
  }
}
