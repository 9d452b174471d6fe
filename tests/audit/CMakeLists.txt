add_library(audit_helper SHARED helper.c)
set_target_properties(audit_helper PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(audit_helper PRIVATE mpi plumb_mpi_header)

foreach(program leaks mismatches hangs)
  plumb_c_program(audit_${program} ${program}.c)
endforeach()
target_link_libraries(audit_leaks PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(audit_leaks audit_helper)

# Optimised, so that the report has to undo inlining and unrolling.
plumb_c_program(audit_leaky ../programs/leaky.c)
target_compile_options(audit_leaky PRIVATE -O3)
plumb_c_program(audit_leaky_stripped ../programs/leaky.c)
target_link_options(audit_leaky_stripped PRIVATE -s)
plumb_c_program(audit_misbehave ../programs/misbehave.c)

if(NOT TARGET plumb_symbols)
  message(STATUS "The audit's end-to-end tests need libdw")
  return()
endif()
foreach(part leaks mismatches hangs)
  plumb_script_test(audit.${part} test_${part}.py)
endforeach()
