# seed.body is what lies between the header and the checksum of a recording of recorded_calls.c.
include(Fuzzing)
plumb_fuzzer(collection_fuzzer
  SOURCES src/audit/record/collection.cpp src/audit/record/describe.cpp src/audit/record/entry.cpp
    device/collective/call.cpp device/core/error.cpp device/core/text.cpp device/data/layout.cpp
    device/data/layout_codec.cpp device/data/pattern.cpp
  OPTIONS -lfmt
  RUN -runs=3000 -max_len=2048 -seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/seed.body)
