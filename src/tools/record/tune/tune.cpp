#include <fcntl.h>

#include <tuple>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/file_descriptor.hpp"
#include "device/platform/topology.hpp"
#include "device/platform/whole_file.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/plumb/settings.hpp"
#include "src/tools/record/child.hpp"
#include "src/tools/record/inputs.hpp"
#include "src/tools/record/progress_bar.hpp"
#include "src/tools/record/tune/contest.hpp"

namespace plumb::record {
namespace {

// They fit on a command line.
constexpr size_t most_points = 2000;
constexpr int all_ranks = 999999999;

// One algorithm serves the other unsized collectives at every size, so no one size can decide.
bool is_tunable(v1::Collective collective) {
  using enum v1::Collective;
  return static_cast<size_t>(collective) < v1::collective_count && collective != gatherv &&
         collective != scatterv && collective != alltoallv && collective != alltoallw;
}

// Joins neighbouring size classes that have one winner, each under a comment with its evidence.
std::string rules_text(std::vector<Outcome> gains) {
  const auto place = [](const Outcome& one) {
    return std::tuple(one.point.collective, one.point.ranks, one.point.bytes);
  };
  std::sort(gains.begin(), gains.end(),
            [&](const Outcome& one, const Outcome& other) { return place(one) < place(other); });
  std::string text;
  for (size_t index = 0; index < gains.size();) {
    const Outcome& first = gains[index];
    const auto only = [](int count) {
      return v1::Range{static_cast<size_t>(count), static_cast<size_t>(count)};
    };
    v1::Rule rule{first.point.collective, first.best, size_class_of(first.point.bytes),
                  only(first.point.ranks), only(first.nodes)};
    text += "\n";
    for (; index < gains.size(); ++index) {
      const Outcome& next = gains[index];
      const v1::Range sizes = size_class_of(next.point.bytes);
      if (next.point.collective != first.point.collective ||
          next.point.ranks != first.point.ranks || next.best != first.best ||
          sizes.least > rule.bytes.most + 1)
        break;
      rule.bytes.most = sizes.most;
      text += fmt::format("# At {}: {:.2f} us, against {:.2f} us for {}.\n",
                          describe_size(next.point.bytes), next.best_time / 1000,
                          next.usual_time / 1000, next.usual);
    }
    if (first.point.collective == v1::Collective::barrier) rule.bytes = {};
    text += tuning_text(rule);
  }
  return text;
}

class Tune : public tool::Command {
  void declare(tool::Flags& flags) override {
    flags.add("inputs", inputs_, "Collections whose calls to tune for, in place of the grid");
    flags.add("-o,--output", output_, "Tuning file to write");
    flags.add("-n,--ranks", ranks_, 2, 1 << 16, "Ranks to start on this machine");
    flags.add("--launcher", launcher_,
              "Start the ranks with this instead, such as 'srun --mpi=pmix -n 128'");
    flags.add("--simulate", ranks_per_node_, 0, 1 << 16,
              "Use the simulated network's times, with this many ranks on each node");
    flags.add("--seconds", seconds_, 0.01, 1e7, "Time budget");
    flags.add("--collective", collective_, "Tune only this one, such as allreduce");
    flags.add("--max-bytes", most_bytes_, 8, 1 << 30, "Leave out larger calls");
    flags.add("--measure", measured_, "Internal: be a rank of another tune");
  }

  int run() override {
    // An override would hide what the rules choose.
    for (const Setting& setting : settings_table())
      if (v1::collective_named(setting.name.substr(setting.name.find('_') + 1)))
        unsetenv(std::string(setting.name).c_str());
    const Settings settings = Settings::from_environment();
    if (!measured_.empty()) return measure_as_rank();
    tool::remark_on_unknown_settings();
    if (!launcher_.empty() && ranks_per_node_ != 0)
      fail(Fault::invalid_argument, "--simulate starts no process, so it takes no --launcher");
    const std::vector<v1::Rule> earlier = v1::read_tuning_file(settings.text("PLUMB_TUNING"));
    points_ = inputs_.empty() ? grid() : recorded_points();
    if (points_.empty()) fail(Fault::invalid_argument, "no call is left to tune for");
    require_replaceable(output_);

    if (ranks_per_node_ != 0)
      measure_on_simulator();
    else
      measure_on_processes();
    bar_.clear();
    std::string text = v1::tuning_preamble() + rules_text(gains_);
    if (!earlier.empty()) text += "\n# The rules that this tuning started from.\n";
    for (const v1::Rule& rule : earlier) text += "\n" + tuning_text(rule);
    replace_file(output_, text);
    fmt::print("Wrote {}: measured {} of {} calls{}, and found a clear gain for {}\n",
               printable(output_), done_, points_.size(),
               done_ < points_.size() ? " before the time was up" : "", gains_.size());
    return 0;
  }

  bool is_wanted(v1::Collective collective) const {
    if (collective_.empty()) return is_tunable(collective);
    const std::optional<v1::Collective> only = v1::collective_named(collective_);
    if (!only || !is_tunable(*only))
      fail(Fault::invalid_argument,
           "\"{}\" cannot be tuned: name barrier, or a collective that is chosen by size",
           printable(collective_));
    return collective == only;
  }

  // Coarse to fine, so that a short budget still spans the sizes.
  std::vector<Point> grid() const {
    std::vector<Point> points;
    if (is_wanted(v1::Collective::barrier))
      points.push_back({v1::Collective::barrier, all_ranks, 0});
    for (const int first_power : {3, 5, 4, 6})
      for (int power = first_power; int64_t{1} << power <= most_bytes_; power += 4)
        for (size_t index = 1; index < v1::collective_count; ++index)
          if (const auto collective = static_cast<v1::Collective>(index); is_wanted(collective))
            points.push_back({collective, all_ranks, size_t{1} << power});
    return points;
  }

  // The costliest call of each size class, and the costliest classes first.
  std::vector<Point> recorded_points() const {
    struct Group {
      Tally all;
      uint64_t heaviest = 0;
      Point point;
    };
    std::map<std::tuple<v1::Collective, int, size_t>, Group> groups;
    const Collection collection = read_collections(inputs_);
    for (const Item& item : collection.items()) {
      const auto* call = std::get_if<RecordedCall>(&item.entry);
      if (!call || !call->has_choice() ||
          !is_wanted(static_cast<v1::Collective>(call->collective)) ||
          call->members.shape.ranks == 1 || call->bytes > static_cast<uint64_t>(most_bytes_))
        continue;
      const int ranks = std::min(call->members.shape.ranks,
                                 launcher_.empty() ? static_cast<int>(ranks_) : all_ranks);
      const auto collective = static_cast<v1::Collective>(call->collective);
      Group& group = groups[{collective, ranks, size_class_of(call->bytes).most}];
      group.all += item.tally;
      if (item.tally.nanoseconds < group.heaviest) continue;
      group.heaviest = item.tally.nanoseconds;
      group.point = {collective, ranks, call->bytes};
    }
    std::multimap<uint64_t, Point, std::greater<>> by_time;
    for (const auto& [key, group] : groups) by_time.emplace(group.all.nanoseconds, group.point);
    std::vector<Point> points;
    for (const auto& [time, point] : by_time)
      if (points.size() < most_points) points.push_back(point);
    return points;
  }

  void note(const Outcome& outcome) {
    if (outcome.is_gain) gains_.push_back(outcome);
    const double spent = static_cast<double>(now_nanoseconds() - started_) / 1e9 / seconds_;
    bar_.show(std::max(static_cast<double>(++done_) / static_cast<double>(points_.size()), spent),
              fmt::format("{} of {}", name_of(outcome.point.collective),
                          describe_size(outcome.point.bytes)));
  }

  void measure_on_simulator() {
    const int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (ranks_ * 4 * std::max(most_bytes_, 1024 * ranks_) > memory)
      fail(Fault::exhausted, "{} simulated ranks do not fit in memory with --max-bytes {}", ranks_,
           most_bytes_);
    const TuningPlan plan{points_, seconds_ * 1e9, true,
                          [this](const Outcome& outcome) { note(outcome); }};
    v1::run_simulated(static_cast<int>(ranks_), static_cast<int>(ranks_per_node_),
                      [&](v1::Device& device) { return measure_points(device, plan); });
  }

  void measure_on_processes() {
    std::vector<std::string> words = plumbrun_words(ranks_);
    if (!launcher_.empty()) words = {"/bin/sh", "-c", launcher_ + " \"$@\"", "sh"};
    words.insert(words.end(),
                 {own_program(), "tune", "--seconds", fmt::format("{}", seconds_), "--measure"});
    for (const Point& point : points_) words.push_back(point.encode());
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail_with_errno("cannot make a pipe");
    const std::unique_ptr<FILE, int (*)(FILE*)> lines(fdopen(ends[0], "r"), std::fclose);
    Child job(words, FileDescriptor(ends[1]).get());
    for (char line[512]; lines && std::fgets(line, sizeof line, lines.get());)
      if (const std::optional<Outcome> outcome = Outcome::decode(line)) note(*outcome);
    const std::string failure = job.wait(60).value_or("did not end");
    if (!failure.empty() || done_ == 0)
      fail(Fault::system, "the job {}, so {} is not written",
           failure.empty() ? "measured nothing" : failure, printable(output_));
  }

  int measure_as_rank() const {
    TuningPlan plan{{}, seconds_ * 1e9, false, [](const Outcome& outcome) {
                      fmt::print("{}\n", outcome.encode());
                      std::fflush(stdout);
                    }};
    for (const std::string& word : measured_) plan.points.push_back(Point::decode(word));
    v1::Device device;
    try {
      if (device.world().size() == 1)
        fail(Fault::invalid_argument, "the launcher started a job of one rank");
      device.run(measure_points(device, plan));
      device.finalize();
    } catch (const std::exception& error) {
      device.abort(1, error.what());
    }
    return 0;
  }

  std::vector<std::string> inputs_;
  std::string output_ = "tuning.toml";
  int64_t ranks_ = std::max(usable_processor_count(), 2);
  std::string launcher_;
  int64_t ranks_per_node_ = 0;
  double seconds_ = 60;
  std::string collective_;
  int64_t most_bytes_ = 16 << 20;
  std::vector<std::string> measured_;

  std::vector<Point> points_;
  std::vector<Outcome> gains_;
  size_t done_ = 0;
  int64_t started_ = now_nanoseconds();
  ProgressBar bar_;
};

const tool::Registration tune_command("tune", "Time the algorithms, and write a tuning file",
                                      tool::make_command<Tune>);

}  // namespace
}  // namespace plumb::record
