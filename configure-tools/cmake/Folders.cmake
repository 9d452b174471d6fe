# plumb_sources(<variable> <folder>...) lists what to compile for the .cpp files of each folder,
# given from the project's root. With PLUMB_UNITY a folder is one translation unit, which keeps a
# clean build and clang-tidy within their time budgets; file-local names must then differ within
# a folder.
function(plumb_sources variable)
  set(result "")
  foreach(folder IN LISTS ARGN)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
      ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    if(files AND PLUMB_UNITY)
      list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"\n")
      list(JOIN files "" text)
      string(REPLACE "/" "_" name ${folder})
      file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/unity/${name}.cpp CONTENT "${text}")
      list(APPEND result ${PROJECT_BINARY_DIR}/unity/${name}.cpp)
    else()
      list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
      list(APPEND result ${files})
    endif()
  endforeach()
  set(${variable} ${result} PARENT_SCOPE)
endfunction()

# plumb_tree_sources(<variable> <folder>) does the same for a folder and all below it, except
# those with a CMakeLists.txt of their own.
function(plumb_tree_sources variable root)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/${root}/*.cpp)
  list(TRANSFORM files REPLACE "/[^/]+$" "")
  list(REMOVE_DUPLICATES files)
  set(folders "")
  foreach(folder IN LISTS files)
    if(folder STREQUAL root OR NOT EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
      list(APPEND folders ${folder})
    endif()
  endforeach()
  plumb_sources(result ${folders})
  set(${variable} ${result} PARENT_SCOPE)
endfunction()

# Adds each folder that matches a pattern and has a CMakeLists.txt.
function(plumb_add_subdirectories)
  foreach(pattern IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${pattern}/CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder})
    endforeach()
  endforeach()
endfunction()
