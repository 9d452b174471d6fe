#pragma once

#include <random>

#include "device/collective/reference/rehearsal.hpp"

namespace plumb::test {

struct Attempt {
  Trial trial;
  Choice choice;
};

// `each` trials of every algorithm in the table, for every collective that it serves. Sizes go
// in turn through the `lengths` of vectors or of `blocks`; all else is drawn from the seed.
inline std::vector<Attempt> sweep(const AlgorithmTable& table, const std::vector<size_t>& lengths,
                                  const std::vector<size_t>& blocks, size_t each, uint32_t seed) {
  std::mt19937 random(seed);
  const int ranks = table.shape().ranks;
  std::vector<Attempt> attempts;
  for (size_t index = 0; index < tabled_collectives; ++index) {
    const auto collective = static_cast<Collective>(index);
    const std::vector<size_t>& elements = vector_collectives.has(collective) ? lengths : blocks;
    std::vector<const Algorithm*> all = table.always_works(collective);
    for (const Algorithm* algorithm : table.must_query(collective)) all.push_back(algorithm);
    for (const Algorithm* algorithm : all) {
      for (size_t round = 0; round < each; ++round) {
        const int roots[] = {0, ranks - 1, 1 % ranks, static_cast<int>(random() % ranks)};
        const int radices[] = {algorithm->radix, 2, 3, 7};
        Trial trial{.collective = collective,
                    .elements = elements[round % elements.size()],
                    .element_bytes = 2 + random() % 2,
                    .root = roots[random() % 4],
                    .in_place = random() % 2 == 0 && !(algorithm->needs & need::separate_buffers),
                    .gaps = static_cast<Gaps>(random() % 4 % 3),
                    .seed = static_cast<uint32_t>(random())};
        // The strictest arithmetic that the metadata promises to get right.
        if (!(algorithm->needs & need::commutative_op)) trial.arithmetic = Arithmetic::ordered;
        if (algorithm->reproducible && random() % 4 != 0) trial.arithmetic = Arithmetic::bracketed;
        const int radix = algorithm->radix ? radices[random() % 4] : 0;
        attempts.push_back({trial, {algorithm, radix}});
      }
    }
  }
  return attempts;
}

}  // namespace plumb::test
