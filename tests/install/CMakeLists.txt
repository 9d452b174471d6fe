plumb_script_test(install.scripts test_scripts.py)
# A user's program cannot load a sanitized library.
if(NOT PLUMB_SANITIZE)
  plumb_script_test(install.tree test_install.py)
endif()
