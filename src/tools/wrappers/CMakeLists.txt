# Writes bin/<name>, and its usual MPI names in lib/plumb/bin, where they shadow nothing until a
# user asks for it. The environment variable <variable> overrides <compiler>.
function(plumb_wrapper name aliases language variable compiler libraries)
  string(PREPEND include_folders "'${PLUMB_MPI_INCLUDE}' '${PLUMB_MPI_INCLUDE}/openmpi' ")
  string(STRIP "${include_folders}" include_folders)
  configure_file(wrapper.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
    WORLD_EXECUTE)
  plumb_aliases(${name} ${aliases})
endfunction()

function(plumb_aliases name)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bin)
  foreach(alias IN LISTS ARGN)
    file(CREATE_LINK ../../../bin/${name} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bin/${alias} SYMBOLIC)
  endforeach()
endfunction()

plumb_aliases(plumbrun mpiexec mpirun)
set(abis "openmpi, mpich or standard")
plumb_wrapper(plumbcc mpicc C PLUMB_CC cc "mpi")
plumb_wrapper(plumbcxx "mpicxx;mpic++;mpiCC" C++ PLUMB_CXX c++ "mpi_cxx mpi")

# The `mpi` and `mpi_f08` modules are Open MPI's, and call Plumb's libmpi_mpifh. The program must
# name that library itself, or the modules' own search would find Open MPI's.
set(system /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
file(GLOB module_folders ${system}/fortran/gfortran-mod-*/openmpi)
find_path(PLUMB_MPI_MODULES mpi.mod NO_DEFAULT_PATH PATHS ${module_folders})
find_path(PLUMB_MPI_MODULE_LIBRARIES libmpi_usempif08.so NO_DEFAULT_PATH
  PATHS ${system}/openmpi/lib/fortran/gfortran ${system})
set(abis openmpi)
set(libraries "mpi_mpifh mpi")
if(PLUMB_MPI_MODULES AND PLUMB_MPI_MODULE_LIBRARIES)
  set(include_folders "'${PLUMB_MPI_MODULES}'")
  set(library_folders "'${PLUMB_MPI_MODULE_LIBRARIES}'")
  set(link_flags "'-Wl,--no-as-needed'")
  string(PREPEND libraries "mpi_usempif08 mpi_usempi_ignore_tkr ")
endif()
plumb_wrapper(plumbfort "mpifort;mpif90;mpif77" Fortran PLUMB_FC gfortran "${libraries}")
