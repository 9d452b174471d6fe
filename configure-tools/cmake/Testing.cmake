# How tests are declared. Each function is called from the CMakeLists.txt of a folder of tests.
set(PLUMB_VALGRIND_COMMAND ${PLUMB_VALGRIND} -q --leak-check=full --show-leak-kinds=all
  --errors-for-leak-kinds=all --error-exitcode=99)

# The fronts beside Open MPI's.
set(PLUMB_OTHER_ABIS mpich standard)
set(PLUMB_OTHER_LIBRARIES mpich mpi_abi)

# plumb_test(<name> <command>...) adds a test with a time limit and the build's paths in its
# environment: BUILD_DIR, SOURCE_DIR, and SANITIZE (empty in a plain build).
function(plumb_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment BUILD_DIR=${PROJECT_BINARY_DIR} SOURCE_DIR=${PROJECT_SOURCE_DIR}
    SANITIZE=${PLUMB_SANITIZE} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
    PYTHONDONTWRITEBYTECODE=1 RC_PARAMS=seed=20261225)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
  if(name MATCHES 2gib)
    set_tests_properties(${name} PROPERTIES LABELS 2gib)
  endif()
endfunction()

# Builds the calling folder's .cpp files into <target>.
function(plumb_test_program target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  plumb_sources(sources ${folder})
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# plumb_device_suite(<area>) makes device_<area>_tests, a GoogleTest program on the device alone.
function(plumb_device_suite area)
  plumb_test_program(device_${area}_tests)
  target_link_libraries(device_${area}_tests PRIVATE plumb_device GTest::gtest_main rapidcheck)
  plumb_test(device.${area} device_${area}_tests --gtest_brief=1)
endfunction()

# plumb_mpi_test(<name> <ranks> <command>...) runs a command under plumbrun.
function(plumb_mpi_test name ranks)
  if(CMAKE_CROSSCOMPILING)
    list(TRANSFORM ARGN PREPEND "${CMAKE_CROSSCOMPILING_EMULATOR};" REGEX "^\\$<TARGET_FILE:")
  endif()
  plumb_test(${name} plumbrun -n ${ranks} ${ARGN})
endfunction()

# plumb_mpi_suite(<area> RANKS <n>... [VALGRIND <n>...] [FILTER <filter>] [ABIS <abi>...]) makes
# mpi_<area>_tests, a GoogleTest program that runs on every rank, and runs it at each size. Under
# Valgrind, with the filter, it must leave 0 bytes. That is on the first ABI, by default Open MPI's.
# On the others, unless sanitized, it runs at the last size and under Valgrind.
function(plumb_mpi_suite area)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" FILTER "RANKS;VALGRIND;ABIS")
  if(NOT suite_ABIS)
    set(suite_ABIS openmpi ${PLUMB_OTHER_ABIS})
  endif()
  if(suite_FILTER)
    set(suite_FILTER --gtest_filter=${suite_FILTER})
  endif()
  set(is_first TRUE)
  foreach(abi IN LISTS suite_ABIS)
    set(target ${abi}_${area}_tests)
    set(name ${area}.${abi})
    if(is_first)
      set(target mpi_${area}_tests)
      set(name ${area})
    elseif(PLUMB_SANITIZE)
      break()
    else()
      list(GET suite_RANKS -1 suite_RANKS)
    endif()
    plumb_test_program(${target})
    target_link_libraries(${target} PRIVATE plumb_test_main_${abi})
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ${is_first})
    foreach(ranks IN LISTS suite_RANKS)
      plumb_mpi_test(mpi.${name}.${ranks} ${ranks} $<TARGET_FILE:${target}>)
    endforeach()
    if(NOT PLUMB_SANITIZE)
      foreach(ranks IN LISTS suite_VALGRIND)
        plumb_mpi_test(valgrind.${name}.${ranks} ${ranks} ${PLUMB_VALGRIND_COMMAND}
          $<TARGET_FILE:${target}> ${suite_FILTER})
      endforeach()
    endif()
    set(is_first FALSE)
  endforeach()
endfunction()

# plumb_c_program(<name> <source>... [ABI <abi>]) builds an MPI program as tests/bin/<name>.
function(plumb_c_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" ABI "")
  if(NOT program_ABI)
    set(program_ABI openmpi)
  endif()
  add_executable(${name} ${program_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE plumb_on_${program_ABI} Threads::Threads m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# plumb_script_test(<name> <file>) runs a unittest script, which uses tests/support/harness.py.
function(plumb_script_test name file)
  plumb_test(${name} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${ARGN})
endfunction()
