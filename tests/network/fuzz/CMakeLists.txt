# libFuzzer comes with clang, whichever compiler builds the rest.
find_program(PLUMB_CLANG NAMES clang++ clang++-14)
if(PLUMB_CLANG)
  execute_process(OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND ${PLUMB_CLANG} -print-file-name=libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a)
endif()
if(NOT IS_ABSOLUTE "${runtime}")
  message(STATUS "No libFuzzer (Debian: clang, libclang-rt-dev): the frame fuzzer is not built")
  return()
elseif(PLUMB_SANITIZE)
  return()  # it brings its own sanitizers, so the plain build has already run it
endif()

set(ofi ${PROJECT_SOURCE_DIR}/device/transport/ofi)
set(fuzzer ${PROJECT_BINARY_DIR}/tests/bin/frame_fuzzer)
add_custom_command(OUTPUT ${fuzzer} DEPFILE frame_fuzzer.d
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/tests/bin
  COMMAND ${PLUMB_CLANG} -std=c++20 -O1 -gline-tables-only -I${PROJECT_SOURCE_DIR}
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -MD -MF frame_fuzzer.d
    -include ${ofi}/frame.cpp -include ${ofi}/stream.cpp
    ${CMAKE_CURRENT_SOURCE_DIR}/frame_fuzzer.cpp -o ${fuzzer})
add_custom_target(fuzz_frames ALL DEPENDS ${fuzzer})
plumb_test(network.fuzz ${fuzzer} -seed=1 -runs=30000 -max_len=1024 -len_control=0)
