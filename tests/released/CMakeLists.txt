# The files here come from release 1689e03, and never change. tests/api/released has its device API.
plumb_c_program(released_leaky ../programs/leaky.c)
plumb_script_test(released test_released.py)
