#include "src/mpi/datatype/signature.hpp"

namespace plumb::mpi {
namespace {

constexpr uint64_t signature_prime = (uint64_t{1} << 61) - 1;
constexpr uint64_t signature_base = 0x1e3779b97f4a7c15;

// left * right + addend, for operands below the prime.
uint64_t multiply_add_in_field(uint64_t left, uint64_t right, uint64_t addend) {
  const __uint128_t wide = static_cast<__uint128_t>(left) * right + addend;
  const auto folded = static_cast<uint64_t>((wide & signature_prime) + (wide >> 61));
  return folded >= signature_prime ? folded - signature_prime : folded;
}

}  // namespace

SignatureHash SignatureHash::of_entry(uint64_t identity) {
  SignatureHash result;
  result.value_ = identity % (signature_prime - 1) + 1;
  result.power_ = signature_base;
  return result;
}

SignatureHash SignatureHash::followed_by(const SignatureHash& next) const {
  SignatureHash result;
  result.value_ = multiply_add_in_field(value_, next.power_, next.value_);
  result.power_ = multiply_add_in_field(power_, next.power_, 0);
  return result;
}

SignatureHash SignatureHash::repeated(uint64_t count) const {
  SignatureHash result;
  for (SignatureHash doubled = *this; count != 0; count >>= 1) {
    if ((count & 1) != 0) result = result.followed_by(doubled);
    doubled = doubled.followed_by(doubled);
  }
  return result;
}

}  // namespace plumb::mpi
