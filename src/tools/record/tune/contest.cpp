#include "src/tools/record/tune/contest.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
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
  // "NAME" or "NAME:RADIX".
  std::string algorithm;
  int repeats = 1;
  std::vector<double> samples;
};

// A collective on doubles, or on bytes where nothing is reduced, with buffers of its own.
class Workload {
 public:
  Workload(const Point& point, int ranks) : collective_(point.collective) {
    using enum v1::Collective;
    const auto is = [&](auto... kinds) { return ((collective_ == kinds) || ...); };
    const size_t blocks = is(barrier, bcast, reduce, allreduce, scan, exscan) ? 1 : ranks;
    const bool reduces = is(reduce, allreduce, scan, exscan, reduce_scatter, reduce_scatter_block);
    element_ = reduces ? v1::Element::float64 : v1::Element::opaque;
    const size_t each = std::max<size_t>(point.bytes / blocks / size_of(element_), 1);
    const size_t block = is(barrier) ? 0 : each * size_of(element_);
    in_.resize(is(bcast) ? 0 : is(gather, allgather, allgatherv) ? block : block * blocks);
    out_.resize(is(scatter, reduce_scatter, reduce_scatter_block) ? block : block * blocks);
    counts_.assign(blocks, each);
    for (size_t index = 0; index < blocks; ++index) blocks_.push_back({index * each, each});
  }

  v1::Call call(int root) {
    using v1::Call;
    const v1::Input in(in_.data(), in_.size() / size_of(element_), element_);
    const v1::Output out(out_.data(), out_.size() / size_of(element_), element_);
    constexpr v1::Combine sum = v1::Combine::sum;
    switch (collective_) {
      using enum v1::Collective;
      case bcast: return Call::broadcast(out, root);
      case reduce: return Call::reduce(in, out, sum, root);
      case allreduce: return Call::all_reduce(in, out, sum);
      case reduce_scatter: return Call::reduce_scatter(in, out, counts_, sum);
      case reduce_scatter_block: return Call::reduce_scatter(in, out, sum);
      case scan: return Call::scan(in, out, sum);
      case exscan: return Call::exclusive_scan(in, out, sum);
      case gather: return Call::gather(in, out, root);
      case scatter: return Call::scatter(in, out, root);
      case allgather: return Call::all_gather(in, out);
      case allgatherv: return Call::all_gather(in, out, blocks_);
      case alltoall: return Call::all_to_all(in, out);
      case barrier: return Call::barrier();
      default: fail(Fault::invalid_argument, "{} cannot be tuned", name_of(collective_));
    }
  }

  // As an application would have. Else it would stay in the peers' caches from the call before.
  void rewrite_input() {
    volatile std::byte* const input = in_.data();
    for (size_t offset = 0; offset < in_.size(); offset += cache_line_bytes)
      input[offset] = std::byte{0};
  }

 private:
  v1::Collective collective_;
  v1::Element element_;
  std::vector<std::byte> in_;
  std::vector<std::byte> out_;
  std::vector<size_t> counts_;
  std::vector<v1::Block> blocks_;
};

// A point's algorithms, timed on one geometry. All ranks see the same samples, and so decide alike.
class Contest {
 public:
  Contest(v1::Device& device, v1::Geometry& geometry, const Point& point, const TuningPlan& plan,
          double nanoseconds)
      : device_(device),
        geometry_(geometry),
        collective_(point.collective),
        plan_(plan),
        batch_time_(std::clamp(nanoseconds / batches_a_point, shortest_batch, longest_batch)),
        workload_(point, geometry.size()) {}

  v1::Task run(Outcome& outcome) {
    std::vector<Entrant> field = entrants();
    for (Entrant& entrant : field) co_await warm_up(entrant);
    for (int round = 0; round < (plan_.is_simulated ? 1 : heat_rounds); ++round)
      for (Entrant& entrant : field) co_await sample(entrant);
    Entrant usual = field[0];
    Entrant best = *std::min_element(field.begin(), field.end(), is_faster);
    const bool is_challenged = is_faster(best, usual);
    if (is_challenged) {
      // Afresh, as the heat's winner may owe its place to luck; in turns, as the machine may drift.
      usual.samples.clear();
      best.samples.clear();
      for (int round = 0; round < (plan_.is_simulated ? 1 : final_rounds); ++round) {
        co_await sample(usual);
        co_await sample(best);
      }
    }
    outcome.point.ranks = geometry_.size();
    outcome.nodes = geometry_.algorithms().shape().nodes;
    outcome.usual = usual.algorithm;
    outcome.best = best.algorithm;
    outcome.usual_time = quantile(usual.samples, 0.5);
    outcome.best_time = quantile(best.samples, 0.5);
    outcome.is_gain = is_challenged && is_above_noise(usual.samples, best.samples);
  }

 private:
  static bool is_faster(const Entrant& one, const Entrant& other) {
    return quantile(one.samples, 0.5) < quantile(other.samples, 0.5);
  }

  // The rules' own choice comes first.
  std::vector<Entrant> entrants() {
    const int ranks = geometry_.size();
    const v1::AlgorithmTable table = geometry_.algorithms();
    v1::Query query = geometry_.query(workload_.call(0));
    query.is_blocking = !plan_.is_simulated;
    const std::string usual = table.choice(query).algorithm;
    const size_t colon = usual.find(':');
    const int usual_radix = colon == std::string::npos ? 0 : std::stoi(usual.substr(colon + 1));
    std::vector<Entrant> field{{usual}};
    for (const v1::Algorithm& algorithm : table.eligible(query)) {
      // Radices from the number of ranks up are all the same.
      for (int radix = algorithm.radix == 0 ? 0 : 2; radix <= 16; radix *= 2) {
        if (algorithm.name != usual.substr(0, colon) ||
            std::min(radix, ranks) != std::min(usual_radix, ranks))
          field.push_back({radix == 0 ? std::string(algorithm.name)
                                      : fmt::format("{}:{}", algorithm.name, radix)});
        if (radix == 0 || radix >= ranks) break;
      }
    }
    return field;
  }

  v1::Task warm_up(Entrant& entrant) {
    if (plan_.is_simulated) {
      entrant.repeats = std::min(geometry_.size(), 4);
      co_return;
    }
    co_await sample(entrant);
    const double time = std::max(entrant.samples[0], 1.0);
    entrant.repeats = static_cast<int>(std::clamp(batch_time_ / time, 2.0, 1e4));
    entrant.samples.clear();
  }

  v1::Task sample(Entrant& entrant) {
    double best = HUGE_VAL;
    for (int batch = 0; batch < (plan_.is_simulated ? 1 : batches_a_sample); ++batch) {
      double time = 0;
      co_await time_batch(entrant, time);
      best = std::min(best, time);
    }
    entrant.samples.push_back(best);
  }

  // The slowest rank's time a call. The root moves on, or its calls would overlap one another.
  v1::Task time_batch(const Entrant& entrant, double& time) {
    const int ranks = geometry_.size();
    v1::Request request = geometry_.start(v1::Call::barrier());
    co_await request;
    geometry_.pin(collective_, entrant.algorithm);
    const double start = device_.time();
    for (int repeat = 0; repeat < entrant.repeats; ++repeat) {
      workload_.rewrite_input();
      if (plan_.is_simulated) {
        request = geometry_.start(workload_.call(repeat % ranks));
        co_await request;
      } else {
        geometry_.run(workload_.call(repeat % ranks));
      }
    }
    time = (device_.time() - start) * 1e9 / entrant.repeats;
    geometry_.pin(collective_, "");
    request = geometry_.start(
        v1::Call::all_reduce(v1::Input::of(time), v1::Output::of(time), v1::Combine::maximum));
    co_await request;
  }

  v1::Device& device_;
  v1::Geometry& geometry_;
  v1::Collective collective_;
  const TuningPlan& plan_;
  double batch_time_;
  Workload workload_;
};

}  // namespace

v1::Range size_class_of(size_t bytes) {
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
  const std::optional<v1::Collective> collective = v1::collective_named(name);
  if (found != 3 || point.ranks < 1 || !collective)
    fail(Fault::invalid_argument, "\"{}\" is not COLLECTIVE,RANKS,BYTES", printable(word));
  point.collective = *collective;
  return point;
}

std::string Outcome::encode() const {
  return fmt::format("outcome {} {} {} {} {} {} {:d}", point.encode(), nodes, usual, best,
                     usual_time, best_time, is_gain);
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
  outcome.usual = words[1];
  outcome.best = words[2];
  outcome.is_gain = gain != 0;
  return outcome;
}

v1::Task measure_points(v1::Device& device, const TuningPlan& plan) {
  v1::Geometry& world = device.world();
  const auto start = std::chrono::steady_clock::now();
  size_t points_left = plan.points.size();
  for (const Point& point : plan.points) {
    const std::chrono::duration<double, std::nano> spent = std::chrono::steady_clock::now() - start;
    // The first is measured whatever the budget.
    double time_left =
        plan.budget_nanoseconds - (points_left == plan.points.size() ? 0 : spent.count());
    v1::Request agreement = world.start(v1::Call::broadcast(v1::Output::of(time_left), 0));
    co_await agreement;
    if (time_left <= 0) break;
    const double share = time_left / static_cast<double>(points_left--);
    v1::Creation creation =
        world.start_create(v1::Ranks::range(0, std::min(point.ranks, world.size())));
    std::optional<v1::Geometry> geometry = co_await creation;
    if (!geometry) continue;
    Contest contest(device, *geometry, point, plan, share);
    Outcome outcome{point};
    co_await contest.run(outcome);
    if (world.rank() == 0) plan.report(outcome);
  }
}

}  // namespace plumb::record
