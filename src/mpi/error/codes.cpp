#include "src/mpi/error/codes.hpp"

// With its definitions: Clang cannot link to the format_to in a libfmt that GCC built.
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>

#include "src/mpi/error/api.hpp"
#include "src/mpi/error/texts.hpp"

namespace plumb::mpi {
namespace {

// The front's MPI_ERR_LASTCODE is followed by these.
struct AddedCode {
  int error_class;
  std::string text;
  bool is_removed = false;
};
std::vector<AddedCode> added_codes;
int last_used = 0;

struct Detail {
  pthread_t thread;
  int code;
  uint64_t order;  // 0 while unused
  char text[512];
};
// Not thread-local: a library that is loaded late has little room for that.
std::array<Detail, 64> details;
uint64_t details_remembered = 0;

Detail* find_detail(int code) {
  for (Detail& detail : details)
    if (detail.order != 0 && detail.code == code && pthread_equal(detail.thread, pthread_self()))
      return &detail;
  return nullptr;
}

AddedCode* find_added(const Front& front, int code) {
  const int64_t place = code - front.err_lastcode - 1;
  if (place < 0 || place >= std::ssize(added_codes)) return nullptr;
  return added_codes[place].is_removed ? nullptr : &added_codes[place];
}

void require_error_code(const Front& front, int code) {
  if (!is_error_code(front, code))
    raise(MPI_ERR_ARG, "errorcode is {}, which is no error code", code);
}

AddedCode& require_added(const Front& front, int code, const char* argument) {
  require_error_code(front, code);
  AddedCode* added = find_added(front, code);
  if (!added)
    raise(MPI_ERR_ARG, "{} is {}, which is predefined and keeps its string", argument,
          front.from_core(code));
  return *added;
}

int add_code(const Front& front, int error_class) {
  added_codes.push_back({error_class, {}});
  return last_used_code(front);
}

void remove_code(const Front& front, AddedCode& added) {
  if (!added.text.empty()) raise(MPI_ERR_ARG, "it still has a string; remove that first");
  added.is_removed = true;
  while (!added_codes.empty() && added_codes.back().is_removed) added_codes.pop_back();
  last_used_code(front);
}

}  // namespace

bool is_error_code(const Front& front, int code) {
  const int number = front.from_core(code);
  return number >= 0 && (number <= front.err_lastcode || find_added(front, code));
}

int class_of_code(const Front& front, int code) {
  const AddedCode* added = find_added(front, code);
  return added ? added->error_class : code;
}

std::string_view text_of_code(const Front& front, int code) {
  if (const AddedCode* added = find_added(front, code)) return added->text;
  return is_error_code(front, code) ? text_of_class(code) : "unknown error code";
}

int& last_used_code(const Front& front) {
  return last_used = static_cast<int>(front.err_lastcode + std::ssize(added_codes));
}

void remember_detail(int code, std::string_view text) {
  if (!Front::is_constant(code)) return;
  Detail* detail = find_detail(code);
  if (!detail)
    detail = std::min_element(details.begin(), details.end(),
                              [](const Detail& a, const Detail& b) { return a.order < b.order; });
  *detail = {pthread_self(), code, ++details_remembered};
  text.copy(detail->text, sizeof detail->text - 1);
}

void api::Error_class(const Front& front, int errorcode, int& errorclass) {
  require_error_code(front, errorcode);
  errorclass = class_of_code(front, errorcode);
}

void api::Error_string(const Front& front, int errorcode, char& string, int& resultlen) {
  require_error_code(front, errorcode);
  const Detail* detail = find_detail(errorcode);
  char* end = fmt::format_to_n(&string, front.max_error_string - 1, "{}{}{}",
                               text_of_code(front, errorcode), detail ? ": " : "",
                               detail ? detail->text : "")
                  .out;
  *end = 0;
  resultlen = static_cast<int>(end - &string);
}

void api::Add_error_class(const Front& front, int& errorclass) {
  errorclass = add_code(front, last_used_code(front) + 1);
}

void api::Add_error_code(const Front& front, int errorclass, int& errorcode) {
  if (errorclass == MPI_SUCCESS || !is_error_code(front, errorclass) ||
      class_of_code(front, errorclass) != errorclass)
    raise(MPI_ERR_ARG, "errorclass is {}, which is no error class", errorclass);
  errorcode = add_code(front, errorclass);
}

void api::Add_error_string(const Front& front, int errorcode, std::string_view string) {
  AddedCode& added = require_added(front, errorcode, "errorcode");
  if (std::ssize(string) >= front.max_error_string)
    raise(MPI_ERR_ARG, "string has {} characters, but at most {} fit", string.size(),
          front.max_error_string - 1);
  added.text = string;
}

void api::Remove_error_class(const Front& front, int errorclass) {
  AddedCode& added = require_added(front, errorclass, "errorclass");
  if (added.error_class != errorclass)
    raise(MPI_ERR_ARG, "errorclass is {}, which is a code and no class", errorclass);
  for (const AddedCode& code : added_codes)
    if (&code != &added && !code.is_removed && code.error_class == errorclass)
      raise(MPI_ERR_ARG, "error class {} still has codes; remove those first", errorclass);
  remove_code(front, added);
}

void api::Remove_error_code(const Front& front, int errorcode) {
  AddedCode& added = require_added(front, errorcode, "errorcode");
  if (added.error_class == errorcode)
    raise(MPI_ERR_ARG, "errorcode is {}, which is a class", errorcode);
  remove_code(front, added);
}

void api::Remove_error_string(const Front& front, int errorcode) {
  require_added(front, errorcode, "errorcode").text.clear();
}

}  // namespace plumb::mpi
