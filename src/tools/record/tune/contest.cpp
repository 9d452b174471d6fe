#include "src/tools/record/tune/contest.hpp"

#include <cmath>
#include <cstdio>

#include "device/collective/collectives.hpp"
#include "device/collective/dispatch.hpp"
#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/data/kernels.hpp"
#include "device/geometry/creation.hpp"
#include "device/platform/futex.hpp"
#include "src/tools/record/tune/noise.hpp"

namespace plumb::record {
namespace {

constexpr size_t cache_line_bytes = 64;
constexpr int heat_rounds = 3;
constexpr int final_rounds = 15;
// A sample is the best of a few batches, each so short that most escape other work on the machine.
constexpr int batches_a_sample = 3;
constexpr double shortest_batch = 5e4;
constexpr double longest_batch = 3e5;
// About how many a point takes.
constexpr double batches_a_point = 250;

struct Entrant {
  Choice choice;
  int repeats = 1;
  std::vector<double> samples;
};

// A point's algorithms, timed on one geometry. All ranks see the same samples, and so decide alike.
class Contest {
 public:
  Contest(Geometry& geometry, const Point& point, const Tournament& tournament, double nanoseconds)
      : geometry_(geometry),
        tournament_(tournament),
        form_(tournament.is_simulated ? Operation::nonblocking : Operation::blocking),
        batch_time_(std::clamp(nanoseconds / batches_a_point, shortest_batch, longest_batch)),
        sum_(*builtin_reduction(Operator::sum, Element::float64)),
        maximum_(*builtin_reduction(Operator::max, Element::float64)) {
    const Collective collective = point.collective;
    const size_t blocks = vector_collectives.has(collective) ? 1 : geometry.size();
    const size_t element = reductions.has(collective) ? sizeof(double) : 1;
    const size_t block = std::max<size_t>(point.bytes / blocks / element, 1) * element;
    call_ = {.collective = collective, .reduction = reductions.has(collective) ? &sum_ : nullptr};
    if (collective == Collective::barrier) return;
    call_.bytes = block * blocks;
    const bool sends_one = gathers.has(collective) || allgathers.has(collective);
    const bool gets_one = scatters.has(collective) || reduce_scatters.has(collective);
    in_.resize(sends_one ? block : call_.bytes);
    out_.resize(gets_one ? block : call_.bytes);
    whole_in_ = {Buffer(in_.data(), in_.size()), block};
    whole_out_ = {Buffer(out_.data(), out_.size()), block};
  }

  Task run(Outcome& outcome) {
    std::vector<Entrant> field = entrants();
    for (Entrant& entrant : field) co_await warm_up(entrant);
    for (int round = 0; round < (tournament_.is_simulated ? 1 : heat_rounds); ++round)
      for (Entrant& entrant : field) co_await sample(entrant);
    Entrant usual = field[0];
    Entrant best = *std::min_element(field.begin(), field.end(), is_faster);
    const bool is_challenged = is_faster(best, usual);
    if (is_challenged) {
      // Afresh, as the heat's winner may owe its place to luck; in turns, as the machine may drift.
      usual.samples.clear();
      best.samples.clear();
      for (int round = 0; round < (tournament_.is_simulated ? 1 : final_rounds); ++round) {
        co_await sample(usual);
        co_await sample(best);
      }
    }
    outcome.point.ranks = geometry_.size();
    outcome.nodes = geometry_.algorithms()->shape().nodes;
    outcome.usual = usual.choice;
    outcome.best = best.choice;
    outcome.usual_time = quantile(usual.samples, 0.5);
    outcome.best_time = quantile(best.samples, 0.5);
    outcome.is_gain = is_challenged && is_above_noise(usual.samples, best.samples);
  }

 private:
  static bool is_faster(const Entrant& one, const Entrant& other) {
    return quantile(one.samples, 0.5) < quantile(other.samples, 0.5);
  }

  // The rules' own choice comes first.
  std::vector<Entrant> entrants() const {
    const Choice usual = geometry_.algorithms()->choose(call_);
    std::vector<Entrant> field{{usual}};
    for (const Algorithm* algorithm : geometry_.algorithms()->eligible(call_)) {
      // Radices from the number of ranks up are all the same.
      for (int radix = algorithm->radix == 0 ? 0 : 2; radix <= 16; radix *= 2) {
        if (algorithm != usual.algorithm ||
            std::min(radix, geometry_.size()) != std::min(usual.radix, geometry_.size()))
          field.push_back({{algorithm, radix}});
        if (radix == 0 || radix >= geometry_.size()) break;
      }
    }
    return field;
  }

  // A side that means nothing on this rank must be empty.
  void aim_at(int root) {
    const Collective collective = call_.collective;
    const bool is_root = geometry_.rank() == root;
    const bool to_root = collective == Collective::reduce || gathers.has(collective);
    const bool sends = collective != Collective::bcast && (is_root || !scatters.has(collective));
    const bool gets =
        collective == Collective::exscan ? geometry_.rank() != 0 : is_root || !to_root;
    call_.root = rooted_collectives.has(collective) ? root : 0;
    call_.in = sends ? whole_in_ : Blocks();
    call_.out = gets ? whole_out_ : Blocks();
  }

  // As an application would have. Else it would stay in the peers' caches from the call before.
  void rewrite_input() const {
    volatile std::byte* const input = call_.in.data();
    for (size_t offset = 0; offset < call_.in.bytes(); offset += cache_line_bytes)
      input[offset] = std::byte{0};
  }

  Task warm_up(Entrant& entrant) {
    if (tournament_.is_simulated) {
      entrant.repeats = std::min(geometry_.size(), 4);
      co_return;
    }
    co_await sample(entrant);
    const double time = std::max(entrant.samples[0], 1.0);
    entrant.repeats = static_cast<int>(std::clamp(batch_time_ / time, 2.0, 1e4));
    entrant.samples.clear();
  }

  Task sample(Entrant& entrant) {
    double best = HUGE_VAL;
    for (int batch = 0; batch < (tournament_.is_simulated ? 1 : batches_a_sample); ++batch) {
      double time = 0;
      co_await time_batch(entrant, time);
      best = std::min(best, time);
    }
    entrant.samples.push_back(best);
  }

  // The slowest rank's time a call. The root moves on, or its calls would overlap one another.
  Task time_batch(const Entrant& entrant, double& time) {
    Operation control(geometry_, form_);
    co_await barrier(Team(control));
    const double start = tournament_.clock();
    for (int repeat = 0; repeat < entrant.repeats; ++repeat) {
      aim_at(repeat % geometry_.size());
      rewrite_input();
      Operation operation(geometry_, form_);
      co_await run_collective(Team(operation), call_, entrant.choice);
      operation.check();
    }
    time = (tournament_.clock() - start) / entrant.repeats;
    Operation agreement(geometry_, form_);
    co_await all_reduce(Team(agreement), &time, &time, 1, maximum_);
  }

  Geometry& geometry_;
  const Tournament& tournament_;
  Operation::Form form_;
  double batch_time_;
  Reduction sum_;
  Reduction maximum_;
  std::vector<std::byte> in_;
  std::vector<std::byte> out_;
  Blocks whole_in_;
  Blocks whole_out_;
  Call call_;
};

}  // namespace

Interval<size_t> size_class_of(size_t bytes) {
  const auto top_of = [](int power) { return static_cast<size_t>(std::ldexp(M_SQRT2, power)); };
  int power = 3;
  while (power < 62 && bytes > top_of(power)) ++power;
  return {power == 3 ? 0 : top_of(power - 1) + 1, top_of(power)};
}

std::string Point::encode() const {
  return fmt::format("{},{},{}", name_of(collective), ranks, bytes);
}

Point Point::decode(const std::string& word) {
  char name[32] = "";
  Point point{};
  const int found =
      std::sscanf(word.c_str(), "%31[a-z_],%9d,%10zu", name, &point.ranks, &point.bytes);
  const std::optional<Collective> collective = collective_named(name);
  if (found != 3 || point.ranks < 1 || !collective ||
      static_cast<size_t>(*collective) >= tabled_collectives)
    fail(Fault::invalid_argument, "\"{}\" is not COLLECTIVE,RANKS,BYTES", printable(word));
  point.collective = *collective;
  return point;
}

std::string Outcome::encode() const {
  return fmt::format("outcome {} {} {} {} {} {} {:d}", point.encode(), nodes, usual.name(),
                     best.name(), usual_time, best_time, is_gain);
}

std::optional<Outcome> Outcome::decode(const char* line) {
  // A launcher may put a label before it.
  const char* start = std::strstr(line, "outcome ");
  char words[3][64];
  Outcome outcome{};
  int gain = 0;
  if (!start ||
      std::sscanf(start, "outcome %63s %9d %63s %63s %lf %lf %1d", words[0], &outcome.nodes,
                  words[1], words[2], &outcome.usual_time, &outcome.best_time, &gain) != 7)
    return std::nullopt;
  outcome.point = Point::decode(words[0]);
  outcome.usual = parse_choice(outcome.point.collective, words[1]);
  outcome.best = parse_choice(outcome.point.collective, words[2]);
  outcome.is_gain = gain != 0;
  return outcome;
}

Task hold(Geometry& world, const Tournament& tournament) {
  const int64_t start = now_nanoseconds();
  size_t points_left = tournament.points.size();
  for (const Point& point : tournament.points) {
    // The first is measured whatever the budget.
    const int64_t spent = points_left == tournament.points.size() ? 0 : now_nanoseconds() - start;
    double time_left = tournament.budget_nanoseconds - static_cast<double>(spent);
    Operation operation(world, Operation::nonblocking);
    co_await broadcast(Team(operation), Buffer::of(time_left), 0);
    if (time_left <= 0) break;
    const double share = time_left / static_cast<double>(points_left--);
    const RankMap ranks(std::min(point.ranks, world.size()), 0);
    OwnedGeometry geometry;
    co_await create(world, world.members().select(ranks), geometry);
    if (!geometry) continue;
    Contest contest(*geometry, point, tournament, share);
    Outcome outcome{point};
    co_await contest.run(outcome);
    if (world.rank() == 0) tournament.report(outcome);
  }
}

}  // namespace plumb::record
