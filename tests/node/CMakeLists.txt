plumb_c_program(full_node full_node.c)
plumb_script_test(node.full test_full_node.py)
if(NOT PLUMB_SANITIZE)
  # With an area at once, and no ring, so that the inbox and the cells carry the rest.
  plumb_mpi_test(valgrind.node.5 5 -x PLUMB_AREA_AFTER=0 -x PLUMB_RINGS=0 ${PLUMB_VALGRIND_COMMAND}
    $<TARGET_FILE:random_program> 7 30 1 20000)
endif()
