#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "device/core/error.hpp"
#include "device/platform/clock.hpp"
#include "device/simulation/life_cycle.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/plumb/settings.hpp"

namespace plumb::tool {
namespace {

// Ranks' state is touched in no order, so with small pages much of the time goes to page walks.
void grow_heap_in_huge_pages(size_t bytes) {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  const auto block = std::make_unique_for_overwrite<std::byte[]>(bytes);
  const size_t into_page = reinterpret_cast<uintptr_t>(block.get()) % sysconf(_SC_PAGESIZE);
  madvise(displace(block.get(), -static_cast<int64_t>(into_page)), bytes, MADV_HUGEPAGE);
}

class Simulate : public Command, LifeCycleObserver {
  // The peak for each rank, with room to spare, at the largest sizes.
  static constexpr int64_t bytes_per_rank = 14 << 10;
  static constexpr double gibibyte = 1 << 30;

  void declare(Flags& flags) override {
    flags.add("--ranks", ranks_, 1, 1 << 24, "Ranks in the job", Flags::required);
    flags.add("--ranks-per-node", ranks_per_node_, 1, 1 << 24, "Ranks on each node");
    flags.add("--latency", model_.latency_between_nodes, 0, 1e9, "Nanoseconds between nodes");
    flags.add("--bandwidth", model_.bytes_per_nanosecond_between_nodes, 1e-6, 1e6,
              "GB/s from a rank to other nodes");
    flags.add("--node-latency", model_.latency_on_node, 0, 1e9, "Nanoseconds within a node");
    flags.add("--node-bandwidth", model_.bytes_per_nanosecond_on_node, 1e-6, 1e6,
              "GB/s from a rank within its node");
  }

  int run() override {
    const int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (ranks_ * bytes_per_rank > memory)
      fail(Fault::exhausted, "{} ranks need about {:.1f} GiB, and this machine has {:.1f}", ranks_,
           ranks_ * bytes_per_rank / gibibyte, memory / gibibyte);
    grow_heap_in_huge_pages(ranks_ * bytes_per_rank);
    remark_on_unknown_settings();
    const Settings settings = Settings::from_environment();
    const int ranks = static_cast<int>(ranks_);
    const int per_node = static_cast<int>(std::min(ranks_per_node_, ranks_));
    const int columns = grid_columns(ranks);
    fmt::print("Simulated: {} ranks, {} to a node, split into {} x {} rows and columns\n", ranks,
               per_node, (ranks + columns - 1) / columns, columns);
    print_row("phase", "messages", "rounds", "modelled us", "sent B/rank", "state B/rank");
    simulate_life_cycle(make_ref<Job>(1, ranks, per_node), model_, settings, *this);

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("Every rank's ledger is at zero. The simulation took {:.1f} s and {:.2f} GiB.\n",
               seconds(), usage.ru_maxrss * 1024 / gibibyte);
    return 0;
  }

  void running(std::string_view phase, uint64_t messages) override {
    if (seconds() < last_told_ + (on_terminal_ ? 0.25 : 5)) return;
    last_told_ = seconds();
    fmt::print(stderr, "{}: {} messages after {:.0f} s{}", phase, messages, last_told_,
               on_terminal_ ? "\033[K\r" : "\n");
  }

  void ended(const PhaseCost& cost) override {
    if (on_terminal_) std::fputs("\033[K", stderr);
    print_row(cost.name, cost.messages, cost.rounds,
              fmt::format("{:.1f}", cost.modelled_nanoseconds / 1000), cost.bytes_sent / ranks_,
              cost.bytes_held / ranks_);
  }

  template <class... Cells>
  static void print_row(const Cells&... cells) {
    fmt::print("{:<10} {:>12} {:>7} {:>12} {:>12} {:>13}\n", cells...);
    std::fflush(stdout);
  }
  double seconds() const { return static_cast<double>(now_nanoseconds() - started_) / 1e9; }

  int64_t ranks_ = 0;
  int64_t ranks_per_node_ = 64;
  NetworkModel model_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  int64_t started_ = now_nanoseconds();
  double last_told_ = 0;
};

const Registration simulate_command("simulate", "Run a job of any size on a simulated network",
                                    make_command<Simulate>);

}  // namespace
}  // namespace plumb::tool
