foreach(program connect_cases session_cases spawn_cases)
  plumb_c_program(${program} ${program}.c)
endforeach()
plumb_script_test(dynamic test_dynamic.py)
