#include "src/mpi/topo/api.hpp"
#include "src/mpi/topo/common.hpp"

namespace plumb::mpi {
namespace {

// Finds the factors, largest first, whose largest and smallest are closest. Among equals it takes
// the first in dictionary order.
class BalancedFactors {
 public:
  BalancedFactors(int product, int count) : trial_(count) {
    for (int divisor = 1; divisor <= product / divisor; ++divisor) {
      if (product % divisor != 0) continue;
      divisors_.push_back(divisor);
      if (divisor != product / divisor) divisors_.push_back(product / divisor);
    }
    std::sort(divisors_.begin(), divisors_.end());
    search(0, product, product);
  }
  const std::vector<int>& best() const { return best_; }

 private:
  static bool power_reaches(int base, size_t exponent, int target) {
    int64_t power = 1;
    for (; exponent > 0 && power < target; --exponent) power *= base;
    return power >= target;
  }

  void search(size_t place, int rest, int largest) {
    if (place == trial_.size()) {
      if (trial_.front() - trial_.back() >= spread_) return;
      spread_ = trial_.front() - trial_.back();
      best_ = trial_;
      return;
    }
    const size_t left = trial_.size() - place;
    for (const int factor : divisors_) {
      if (factor > largest) break;
      if (rest % factor != 0 || !power_reaches(factor, left, rest)) continue;
      trial_[place] = factor;
      // To do better, each later factor must be at least this.
      const int least = trial_.front() - spread_ + 1;
      if (least > 1 && power_reaches(least, left - 1, rest / factor + 1)) break;
      search(place + 1, rest / factor, factor);
      // With too few primes to go round, the smallest is 1 whatever is tried.
      if (!best_.empty() && left > primes_in(rest)) break;
    }
  }

  size_t primes_in(int number) const {
    size_t primes = 0;
    for (size_t index = 1; number > 1; ++index)
      for (; number % divisors_[index] == 0; number /= divisors_[index]) ++primes;
    return primes;
  }

  std::vector<int> divisors_;
  std::vector<int> trial_;
  std::vector<int> best_;
  int spread_ = INT32_MAX;
};

}  // namespace

void api::Dims_create(int nnodes, int ndims, int* dims) {
  if (nnodes < 1) raise(MPI_ERR_DIMS, "nnodes is {}, which is not positive", nnodes);
  if (ndims < 0) raise(MPI_ERR_DIMS, "ndims is {}, which is negative", ndims);
  const std::span<int> lengths = checked_array(dims, ndims, "dims");
  int rest = nnodes, unset = 0;
  for (const int length : lengths) {
    if (length < 0) raise(MPI_ERR_DIMS, "dims holds {}, which is negative", length);
    if (length == 0)
      ++unset;
    else if (rest % length != 0)
      raise(MPI_ERR_DIMS, "nnodes is {}, which is no multiple of the lengths set in dims", nnodes);
    else
      rest /= length;
  }
  if (unset == 0) {
    if (rest != 1)
      raise(MPI_ERR_DIMS, "nnodes is {}, but dims holds {} nodes", nnodes, nnodes / rest);
    return;
  }
  // An int has at most 30 prime factors, so any further lengths are 1.
  const BalancedFactors factors(rest, std::min(unset, 31));
  size_t next = 0;
  for (int& length : lengths)
    if (length == 0) length = next < factors.best().size() ? factors.best()[next++] : 1;
}

}  // namespace plumb::mpi
