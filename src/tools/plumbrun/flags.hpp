#pragma once

#include "src/tools/plumbrun/options.hpp"

// plumbrun's flags, in the spellings of Open MPI 4, Open MPI 5 and Hydra.
namespace plumb::launch {

// What is being read, beside the options themselves.
struct Reading {
  Options options;
  // As with mpirun, a variable that the command line gives the first program goes to all.
  bool is_for_all = true;
  std::string application_file;
  // Folders in which to look for the present program first.
  std::string path;
  // For the programs that name none of their own.
  std::string directory_for_all;
  std::string path_for_all;
};

// One use of a flag.
struct Use {
  Reading& reading;
  Options& options;
  std::string_view flag;
  Words values;
  // What mpirun will be given for it.
  Words for_mpirun;

  [[noreturn]] void reject(std::string_view wanted) const;
  int number(std::string_view text, int least, int most) const;
  int number(int least, int most) const { return number(values[0], least, most); }
  void set(std::string_view setting, std::string_view value) const;
  // Reads another flag, which this one stands for.
  void expand(const Words& words) const;
  void needs_mpirun() const { options.beyond_srun = flag; }
  void remark(std::string_view what, std::string_view advice) const;
};

struct Flag {
  // Spellings, separated by '|'. Each may be written with one dash or two.
  std::string_view names;
  // A word for each value. A value in brackets is optional, and follows '='.
  std::string_view values;
  // How mpirun is given the flag; empty if it is not.
  std::string_view mpirun;
  // Null for a flag that has no meaning here. Its `help` then says what to do instead.
  void (*apply)(Use&);
  // Empty for a flag that --help leaves out.
  std::string_view help;
};
// In `Flag::mpirun`: as the user spelled it.
constexpr std::string_view as_given = "*";

std::span<const Flag> general_flags();
std::span<const Flag> placement_flags();
std::span<const Flag> output_flags();
std::span<const Flag> inert_flags();

}  // namespace plumb::launch
