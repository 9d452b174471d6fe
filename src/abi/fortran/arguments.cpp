#include "src/abi/fortran/arguments.hpp"

#include <algorithm>
#include <cstring>

namespace plumb::fortran {

std::string without_trailing_blanks(const char* text, int length) {
  while (length > 0 && text[length - 1] == ' ') --length;
  return {text, static_cast<size_t>(std::max(length, 0))};
}

std::string trimmed(const char* text, int length) {
  for (; length > 0 && *text == ' '; --length) ++text;
  return without_trailing_blanks(text, length);
}

void store_padded(const char* from, char* text, int length) {
  if (length <= 0) return;
  const size_t used = strnlen(from, length);
  std::fill(std::copy_n(from, used, text), text + length, ' ');
}

std::vector<MPI_Aint> widened(const MPI_Fint* values, int count) {
  return {values, values + std::max(count, 0)};
}

void Statuses::copy_in(MPI_Fint* target, int count) {
  copies_.resize(count);
  statuses_ = copies_.data();
  target_ = target;
  std::memcpy(statuses_, target_, copies_.size() * sizeof(MPI_Status));
}

void Statuses::copy_back() { std::memcpy(target_, statuses_, copies_.size() * sizeof(MPI_Status)); }

}  // namespace plumb::fortran
