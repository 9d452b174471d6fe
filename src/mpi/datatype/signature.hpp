#pragma once

#include <cstdint>

namespace plumb::mpi {

// A hash of a sequence of predefined types. Equal sequences hash alike however they were grouped:
// it is a polynomial in a prime field, with one coefficient for each entry.
class SignatureHash {
 public:
  // Of the empty sequence.
  SignatureHash() = default;
  static SignatureHash of_entry(uint64_t identity);

  SignatureHash followed_by(const SignatureHash& next) const;
  // Takes time logarithmic in the count.
  SignatureHash repeated(uint64_t count) const;

  uint64_t value() const { return value_; }
  bool operator==(const SignatureHash& other) const = default;

 private:
  uint64_t value_ = 0;
  // The base, raised to the sequence's length.
  uint64_t power_ = 1;
};

}  // namespace plumb::mpi
