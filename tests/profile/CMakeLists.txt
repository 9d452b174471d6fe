plumb_test_program(profile_merging)
target_link_libraries(profile_merging PRIVATE plumb_report GTest::gtest_main)
plumb_test(profile.merging profile_merging --gtest_brief=1)

foreach(program late_rank late habits)
  plumb_c_program(profile_${program} ${program}.c)
endforeach()
plumb_c_program(profile_standard_late late.c ABI standard)
plumb_c_program(profile_counted counted.c wrapper.c)
foreach(abi IN LISTS PLUMB_OTHER_ABIS)
  plumb_c_program(profile_${abi}_counted counted.c wrapper.c ABI ${abi})
endforeach()

if(NOT TARGET plumb_symbols)
  return()
endif()
plumb_script_test(profile.node test_profile.py)
# These run programs that cannot load a sanitized library, or the same code again.
if(NOT PLUMB_SANITIZE)
  foreach(part languages page hosts)
    plumb_script_test(profile.${part} test_${part}.py)
  endforeach()
  set_tests_properties(profile.hosts PROPERTIES SKIP_RETURN_CODE 77)
endif()
# The ThreadSanitizer build makes only the targets whose names hold "thread".
add_custom_target(profile_threads DEPENDS profile_habits plumb_symbols)
plumb_mpi_test(profile.threads 2 --profile $<TARGET_FILE:profile_habits> threads)
set_tests_properties(profile.threads PROPERTIES
  PASS_REGULAR_EXPRESSION " 4000 +15.62 KiB +15.62 KiB  MPI_Sendrecv "
  FAIL_REGULAR_EXPRESSION "Sanitizer|plumbrun: ")
