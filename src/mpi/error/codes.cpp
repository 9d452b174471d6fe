#include "src/mpi/error/codes.hpp"

// With its definitions: Clang cannot link to the format_to in a libfmt that GCC built.
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>

#include "src/mpi/error/api.hpp"

namespace plumb::mpi {
namespace {

// By code, as Open MPI 5 numbers them.
constexpr const char* class_texts[] = {
    "MPI_SUCCESS: no errors",
    "MPI_ERR_BUFFER: invalid buffer pointer",
    "MPI_ERR_COUNT: invalid count argument",
    "MPI_ERR_TYPE: invalid datatype",
    "MPI_ERR_TAG: invalid tag",
    "MPI_ERR_COMM: invalid communicator",
    "MPI_ERR_RANK: invalid rank",
    "MPI_ERR_REQUEST: invalid request",
    "MPI_ERR_ROOT: invalid root",
    "MPI_ERR_GROUP: invalid group",
    "MPI_ERR_OP: invalid reduce operation",
    "MPI_ERR_TOPOLOGY: invalid communicator topology",
    "MPI_ERR_DIMS: invalid topology dimension",
    "MPI_ERR_ARG: invalid argument",
    "MPI_ERR_UNKNOWN: unknown error",
    "MPI_ERR_TRUNCATE: message truncated",
    "MPI_ERR_OTHER: error of no other class",
    "MPI_ERR_INTERN: internal error",
    "MPI_ERR_IN_STATUS: error code is in the status",
    "MPI_ERR_PENDING: pending request",
    "MPI_ERR_ACCESS: permission denied",
    "MPI_ERR_AMODE: invalid access mode",
    "MPI_ERR_ASSERT: invalid assertion",
    "MPI_ERR_BAD_FILE: invalid file name",
    "MPI_ERR_BASE: invalid base address",
    "MPI_ERR_CONVERSION: data conversion failed",
    "MPI_ERR_DISP: invalid displacement",
    "MPI_ERR_DUP_DATAREP: data representation already defined",
    "MPI_ERR_FILE_EXISTS: file exists",
    "MPI_ERR_FILE_IN_USE: file in use",
    "MPI_ERR_FILE: invalid file",
    "MPI_ERR_INFO_KEY: invalid info key",
    "MPI_ERR_INFO_NOKEY: no such info key",
    "MPI_ERR_INFO_VALUE: invalid info value",
    "MPI_ERR_INFO: invalid info object",
    "MPI_ERR_IO: input or output error",
    "MPI_ERR_KEYVAL: invalid attribute key",
    "MPI_ERR_LOCKTYPE: invalid lock type",
    "MPI_ERR_NAME: no such service name",
    "MPI_ERR_NO_MEM: out of memory",
    "MPI_ERR_NOT_SAME: arguments differ between processes",
    "MPI_ERR_NO_SPACE: no space left on device",
    "MPI_ERR_NO_SUCH_FILE: no such file or directory",
    "MPI_ERR_PORT: invalid port",
    "MPI_ERR_QUOTA: quota exceeded",
    "MPI_ERR_READ_ONLY: file is read-only",
    "MPI_ERR_RMA_CONFLICT: conflicting accesses to a window",
    "MPI_ERR_RMA_SYNC: wrong synchronization of one-sided calls",
    "MPI_ERR_SERVICE: invalid service name",
    "MPI_ERR_SIZE: invalid size",
    "MPI_ERR_SPAWN: could not start processes",
    "MPI_ERR_UNSUPPORTED_DATAREP: unsupported data representation",
    "MPI_ERR_UNSUPPORTED_OPERATION: unsupported operation",
    "MPI_ERR_WIN: invalid window",
    "MPI_T_ERR_MEMORY: out of memory",
    "MPI_T_ERR_NOT_INITIALIZED: tool interface not initialized",
    "MPI_T_ERR_CANNOT_INIT: tool interface cannot be initialized",
    "MPI_T_ERR_INVALID_INDEX: invalid index",
    "MPI_T_ERR_INVALID_ITEM: invalid item",
    "MPI_T_ERR_INVALID_HANDLE: invalid handle",
    "MPI_T_ERR_OUT_OF_HANDLES: no more handles",
    "MPI_T_ERR_OUT_OF_SESSIONS: no more sessions",
    "MPI_T_ERR_INVALID_SESSION: invalid session",
    "MPI_T_ERR_CVAR_SET_NOT_NOW: variable cannot be set now",
    "MPI_T_ERR_CVAR_SET_NEVER: variable cannot be set",
    "MPI_T_ERR_PVAR_NO_STARTSTOP: variable cannot be started or stopped",
    "MPI_T_ERR_PVAR_NO_WRITE: variable cannot be written or reset",
    "MPI_T_ERR_PVAR_NO_ATOMIC: variable cannot be read and reset atomically",
    "MPI_ERR_RMA_RANGE: target memory is outside the window",
    "MPI_ERR_RMA_ATTACH: memory cannot be attached",
    "MPI_ERR_RMA_FLAVOR: wrong flavor of window",
    "MPI_ERR_RMA_SHARED: memory cannot be shared",
    "MPI_T_ERR_INVALID: invalid use of the tool interface",
    "MPI_T_ERR_INVALID_NAME: invalid name",
    "MPI_ERR_PROC_ABORTED: a peer has aborted",
    "MPI_ERR_PROC_FAILED: a peer has failed",
    "MPI_ERR_PROC_FAILED_PENDING: a possible sender has failed",
    "MPI_ERR_REVOKED: communicator revoked",
    "MPI_ERR_SESSION: invalid session",
    "MPI_ERR_VALUE_TOO_LARGE: value too large to store",
};
static_assert(std::size(class_texts) == MPI_ERR_SESSION + 2);

struct AddedCode {
  int error_class;
  std::string text;
};
constexpr int first_added_code = MPI_ERR_LASTCODE + 1;
std::vector<AddedCode> added_codes;

struct Detail {
  pthread_t thread;
  int code;
  uint64_t order;  // 0 while unused
  char text[MPI_MAX_ERROR_STRING];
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

void require_error_code(int code) {
  if (!is_error_code(code)) raise(MPI_ERR_ARG, "errorcode is {}, which is no error code", code);
}

int next_code() { return first_added_code + static_cast<int>(added_codes.size()); }

int add_code(int error_class) {
  const int code = next_code();
  added_codes.push_back({error_class, {}});
  return code;
}

}  // namespace

bool is_error_code(int code) { return code >= 0 && code < next_code(); }

int class_of_code(int code) {
  return code < first_added_code ? code : added_codes[code - first_added_code].error_class;
}

std::string_view text_of_code(int code) {
  if (code < 0 || code >= next_code()) return "unknown error code";
  if (code >= first_added_code) return added_codes[code - first_added_code].text;
  return code < std::ssize(class_texts) ? class_texts[code] : "reserved error class";
}

int& last_used_code() {
  static int code = MPI_ERR_LASTCODE;
  return code;
}

void remember_detail(int code, std::string_view text) {
  if (code == MPI_SUCCESS || code >= first_added_code) return;
  Detail* detail = find_detail(code);
  if (!detail)
    detail = std::min_element(details.begin(), details.end(),
                              [](const Detail& a, const Detail& b) { return a.order < b.order; });
  *detail = {pthread_self(), code, ++details_remembered};
  text.copy(detail->text, sizeof detail->text - 1);
}

void api::Error_class(int errorcode, int& errorclass) {
  require_error_code(errorcode);
  errorclass = class_of_code(errorcode);
}

void api::Error_string(int errorcode, char& string, int& resultlen) {
  require_error_code(errorcode);
  const Detail* detail = find_detail(errorcode);
  char* end = fmt::format_to_n(&string, MPI_MAX_ERROR_STRING - 1, "{}{}{}", text_of_code(errorcode),
                               detail ? ": " : "", detail ? detail->text : "")
                  .out;
  *end = 0;
  resultlen = static_cast<int>(end - &string);
}

void api::Add_error_class(int& errorclass) {
  errorclass = last_used_code() = add_code(next_code());
}

void api::Add_error_code(int errorclass, int& errorcode) {
  if (errorclass == MPI_SUCCESS || !is_error_code(errorclass) ||
      class_of_code(errorclass) != errorclass)
    raise(MPI_ERR_ARG, "errorclass is {}, which is no error class", errorclass);
  errorcode = last_used_code() = add_code(errorclass);
}

void api::Add_error_string(int errorcode, std::string_view string) {
  require_error_code(errorcode);
  if (errorcode < first_added_code)
    raise(MPI_ERR_ARG, "errorcode is {}, which is predefined and keeps its string", errorcode);
  if (string.size() >= MPI_MAX_ERROR_STRING)
    raise(MPI_ERR_ARG, "string has {} characters, but at most {} fit", string.size(),
          MPI_MAX_ERROR_STRING - 1);
  added_codes[errorcode - first_added_code].text = string;
}

}  // namespace plumb::mpi
