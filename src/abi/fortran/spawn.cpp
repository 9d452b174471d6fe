// Commands and their arguments matter only at the root, and are not read elsewhere.

#include <deque>

#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {
namespace {

// Owns the C strings made from arrays of Fortran strings.
class StringLists {
 public:
  char* string(const char* text, int length) {
    return strings_.emplace_back(trimmed(text, length)).data();
  }

  // Every `step`th element up to the first blank one, as a list that ends with a null pointer.
  char** arguments(const char* first, int length, size_t step) {
    std::vector<char*>& list = lists_.emplace_back();
    for (char* word; *(word = string(first, length)) != '\0'; first += step * length)
      list.push_back(word);
    list.push_back(nullptr);
    return list.data();
  }

 private:
  std::deque<std::string> strings_;
  std::deque<std::vector<char*>> lists_;
};

int* error_codes_of(MPI_Fint* codes) {
  return is_errcodes_ignore(codes) ? MPI_ERRCODES_IGNORE : codes;
}

}  // namespace

extern "C" {

void plumb_mpi_comm_spawn(const char* command, const char* argv, const MPI_Fint* maxprocs,
                          const MPI_Fint* info, const MPI_Fint* root, const MPI_Fint* comm,
                          MPI_Fint* intercomm, MPI_Fint* array_of_errcodes, MPI_Fint* ierror,
                          int command_length, int argv_length) {
  const bool is_root = shape_of(comm).rank == *root;
  const bool has_arguments = is_root && !is_argv_null(argv);
  StringLists strings;
  finish(ierror,
         PMPI_Comm_spawn(strings.string(command, is_root ? command_length : 0),
                         has_arguments ? strings.arguments(argv, argv_length, 1) : MPI_ARGV_NULL,
                         *maxprocs, is_root ? Info::to_c(*info) : MPI_INFO_NULL, *root,
                         Comm::to_c(*comm), HandleResult<Comm>(intercomm, Access::write),
                         error_codes_of(array_of_errcodes)));
}
PLUMB_FORTRAN_NAMES(mpi_comm_spawn, MPI_COMM_SPAWN, MPI_Comm_spawn)

// array_of_argv(i, j) is the jth argument of the ith command.
void plumb_mpi_comm_spawn_multiple(const MPI_Fint* count, const char* array_of_commands,
                                   const char* array_of_argv, const MPI_Fint* array_of_maxprocs,
                                   MPI_Fint* array_of_info, const MPI_Fint* root,
                                   const MPI_Fint* comm, MPI_Fint* intercomm,
                                   MPI_Fint* array_of_errcodes, MPI_Fint* ierror,
                                   int command_length, int argv_length) {
  const int known = shape_of(comm).rank == *root ? *count : 0;
  StringLists strings;
  std::vector<char*> commands;
  std::vector<char**> arguments;
  for (ptrdiff_t index = 0; index < known; ++index) {
    commands.push_back(strings.string(array_of_commands + index * command_length, command_length));
    if (!is_argvs_null(array_of_argv))
      arguments.push_back(
          strings.arguments(array_of_argv + index * argv_length, argv_length, known));
  }
  finish(ierror, PMPI_Comm_spawn_multiple(
                     *count, commands.data(), arguments.empty() ? MPI_ARGVS_NULL : arguments.data(),
                     array_of_maxprocs, HandleArray<Info>(array_of_info, known, Access::update),
                     *root, Comm::to_c(*comm), HandleResult<Comm>(intercomm, Access::write),
                     error_codes_of(array_of_errcodes)));
}
PLUMB_FORTRAN_NAMES(mpi_comm_spawn_multiple, MPI_COMM_SPAWN_MULTIPLE, MPI_Comm_spawn_multiple)
}
}  // namespace plumb::fortran
