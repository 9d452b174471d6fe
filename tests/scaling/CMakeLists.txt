# Callgrind counts the instructions, and cannot run a sanitized program.
if(PLUMB_SANITIZE)
  return()
endif()
plumb_c_program(scaling_work scaling_work.c)
plumb_script_test(scaling test_scaling.py)
