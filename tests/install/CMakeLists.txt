plumb_script_test(install.scripts test_scripts.py)
# A user's program cannot load a sanitized library.
if(NOT PLUMB_SANITIZE)
  plumb_script_test(install.tree test_install.py)
endif()
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT PLUMB_SANITIZE)
  plumb_script_test(install.tutorial test_tutorial.py)
endif()
