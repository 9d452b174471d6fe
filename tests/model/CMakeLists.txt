# The models do not depend on how the library is built, so one build checks them.
if(NOT CMAKE_BUILD_TYPE STREQUAL Release OR PLUMB_SANITIZE)
  return()
endif()

find_program(PLUMB_SPIN spin)
if(PLUMB_SPIN)
  plumb_script_test(model test_models.py)
  set_property(TEST model APPEND PROPERTY ENVIRONMENT SPIN=${PLUMB_SPIN} CC=${CMAKE_C_COMPILER})
else()
  message(STATUS "Leaving out the models, which need spin; configure-tools/test installs it")
endif()
