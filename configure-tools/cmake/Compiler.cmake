# Language level, warnings, sanitizers and output folders for every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-g1" CACHE STRING "" FORCE)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plumb)

option(PLUMB_WERROR "Make warnings errors" ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;$<$<BOOL:${PLUMB_WERROR}>:-Werror>>")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 reports each of these falsely: on a coroutine's own operator new, on std::string
  # concatenation, and on unity builds' anonymous namespaces.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-mismatched-new-delete;-Wno-restrict;-Wno-subobject-linkage>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  # On the path of a small message, `rep stos` and wide loads of fields that were just stored one by
  # one each cost as much as dozens of instructions.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-plt;-fno-tree-slp-vectorize>")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-mstringop-strategy=libcall>")
  endif()
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Valgrind 3.19 cannot read Clang's DWARF 5.
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fdebug-default-version=4>")
endif()
if(PLUMB_SANITIZE STREQUAL thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Windows use fences between processes, which ThreadSanitizer neither models nor needs to.
  add_compile_options(-Wno-tsan)
endif()
if(PLUMB_SANITIZE)
  # To use a null pointer faults anyway, and the checks for it are a quarter of the compile time.
  add_compile_options(-fsanitize=${PLUMB_SANITIZE} -fno-sanitize=null -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${PLUMB_SANITIZE})
endif()

# The sanitized builds parse the standard library's commonest headers once. GCC takes whichever form
# suits a unit, and the other builds still show a missing #include.
if(PLUMB_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  block()
    set(header ${PROJECT_BINARY_DIR}/precompiled.hpp)
    set(names algorithm array atomic chrono coroutine functional list map memory mutex optional set
      span sstream string thread tuple unordered_map vector)
    list(TRANSFORM names REPLACE ".+" "#include <\\0>\n")
    list(JOIN names "" text)
    file(CONFIGURE OUTPUT ${header} CONTENT "${text}")
    file(MAKE_DIRECTORY ${header}.gch)
    foreach(form PIC PIE)
      if(NOT EXISTS ${header}.gch/${form})
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -std=gnu++20 -g1 -f${form}
          -fvisibility-inlines-hidden -fsanitize=${PLUMB_SANITIZE} -x c++-header ${header}
          -o ${header}.gch/${form} COMMAND_ERROR_IS_FATAL ANY)
      endif()
    endforeach()
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--include=${header}>)
  endblock()
endif()
