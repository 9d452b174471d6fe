# plumb_fuzzer(<name> SOURCES <file>... [OPTIONS <flag>...] RUN <flag>...) builds the calling folder's
# <name>.cpp, with the sources (given from the project's root), into the libFuzzer program
# tests/bin/<name>, and runs it as a test. libFuzzer comes with clang, whichever compiler builds the
# rest.
function(plumb_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;OPTIONS;RUN")
  find_program(PLUMB_CLANG NAMES clang++ clang++-14)
  if(PLUMB_CLANG)
    execute_process(OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE
      COMMAND ${PLUMB_CLANG} -print-file-name=libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a)
  endif()
  if(NOT IS_ABSOLUTE "${runtime}")
    message(STATUS "No libFuzzer (Debian: clang, libclang-rt-dev): ${name} is not built")
    return()
  elseif(PLUMB_SANITIZE)
    return()  # it brings its own sanitizers, so the plain build has already run it
  endif()

  set(program ${PROJECT_BINARY_DIR}/tests/bin/${name})
  list(TRANSFORM fuzzer_SOURCES PREPEND --include=${PROJECT_SOURCE_DIR}/)
  add_custom_command(OUTPUT ${program} DEPFILE ${name}.d
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/tests/bin
    COMMAND ${PLUMB_CLANG} -std=c++20 -gline-tables-only -I${PROJECT_SOURCE_DIR}
      -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -MD -MF ${name}.d
      ${fuzzer_SOURCES} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${program} ${fuzzer_OPTIONS})
  add_custom_target(build_${name} ALL DEPENDS ${program})
  plumb_test(fuzz.${name} ${program} -seed=1 ${fuzzer_RUN})
endfunction()
