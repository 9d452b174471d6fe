include(Fuzzing)
plumb_fuzzer(frame_fuzzer SOURCES device/transport/ofi/frame.cpp device/transport/ofi/stream.cpp
  OPTIONS -O1 RUN -runs=30000 -max_len=1024 -len_control=0)
plumb_fuzzer(pmi_fuzzer
  SOURCES device/bootstrap/pmi/wire.cpp device/bootstrap/node_map.cpp device/core/error.cpp
    device/core/text.cpp
  OPTIONS -lfmt RUN -runs=30000 -max_len=256)
