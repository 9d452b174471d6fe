// Whole jobs inside one process.
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "device/simulation/simulation.hpp"
#include "src/api/device_state.hpp"

namespace plumb::api {
namespace {

// What the threads of one job share.
class ThreadJob {
 public:
  explicit ThreadJob(int size) : size_(size) {}

  void all_gather(int rank, std::span<const std::byte> mine, std::span<std::byte> all) {
    std::unique_lock lock(mutex_);
    const uint64_t round = arrivals_ / size_;
    // No rank can be two rounds ahead of another.
    std::vector<std::byte>& board = boards_[round % 2];
    board.resize(all.size());
    std::ranges::copy(mine, board.data() + rank * mine.size());
    if (++arrivals_ % size_ == 0) changed_.notify_all();
    changed_.wait(lock, [&] { return arrivals_ / size_ > round || has_failed_; });
    check();
    std::ranges::copy(board, all.begin());
  }

  // Inside a catch block.
  void note_failure() {
    const std::lock_guard lock(mutex_);
    if (!has_failed_.exchange(true)) first_failure_ = std::current_exception();
    changed_.notify_all();
  }
  void check() const {
    if (has_failed_) fail(Fault::unreachable, "another rank of the job has failed");
  }
  void rethrow() const {
    if (first_failure_) std::rethrow_exception(first_failure_);
  }

 private:
  const uint64_t size_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t arrivals_ = 0;
  std::vector<std::byte> boards_[2];
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr first_failure_;
};

// Reaches no process, but ends every wait once a rank has failed.
class FailureWatch final : public Transport {
 public:
  explicit FailureWatch(const ThreadJob& job) : job_(job) {}
  std::string_view name() const override { return ""; }
  bool reaches(ProcessId) const override { return false; }
  std::unique_ptr<Link> connect(ProcessId) override { return nullptr; }
  bool poll(PacketSink&) override {
    // The helper thread would end the whole process for it.
    if (ApplicationCall::current()) job_.check();
    return false;
  }

 private:
  const ThreadJob& job_;
};

void run_thread(ThreadJob& job, int rank, int size, const Settings& settings,
                const std::function<void(v1::Device&)>& rank_main) {
  std::unique_ptr<v1::Device> device;
  try {
    auto made = std::make_unique<Internals::DeviceState>(nullptr);
    Internals::DeviceState& state = *made;
    const v1::Bootstrap bootstrap{rank, size,
                                  [&](auto mine, auto all) { job.all_gather(rank, mine, all); }};
    enter(state.holder->lock, {"run_in_threads", nullptr},
          [&] { state.start_apart(bootstrap, settings, std::make_unique<FailureWatch>(job)); });
    device = Internals::device(std::move(made));
    rank_main(*device);
    if (state.holder->device) device->finalize();
  } catch (...) {
    job.note_failure();
  }
}

Task run_simulated_rank(Internals::DeviceState& state, v1::Task program, int rank,
                        std::set<int>& unfinished) {
  unfinished.insert(rank);
  try {
    co_await program;
    unfinished.erase(rank);
    state.refuse_if_held();
  } catch (...) {
    // The other ranks go on, and this one's buffers are gone.
    state.holder->reclaim();
    throw;
  }
  co_await state.settle();
  state.holder->reclaim();
}

}  // namespace
}  // namespace plumb::api

namespace plumb::v1 {

void run_in_threads(int ranks, const std::function<void(Device&)>& rank_main,
                    const Settings& settings) {
  constexpr int most_threads = 4096;
  const plumb::Settings all = api::publicly("run_in_threads", [&] {
    if (ranks < 1 || ranks > most_threads)
      fail(Fault::invalid_argument, "a job in threads has 1 to {} ranks, not {}", most_threads,
           ranks);
    if (!rank_main) fail(Fault::invalid_argument, "the ranks' function is empty");
    // A rank that fails frees its buffers, which no other may then be writing to.
    return api::settings_with(settings).set("PLUMB_CROSS_PROCESS_COPY", "0");
  });
  api::ThreadJob job(ranks);
  std::vector<std::thread> threads;
  try {
    for (int rank = 0; rank < ranks; ++rank)
      threads.emplace_back([&, rank] { api::run_thread(job, rank, ranks, all, rank_main); });
  } catch (...) {
    job.note_failure();
  }
  for (std::thread& thread : threads) thread.join();
  job.rethrow();
}

void run_simulated(int ranks, int ranks_per_node, const std::function<Task(Device&)>& rank_main,
                   const Settings& settings) {
  api::publicly("run_simulated", [&] {
    if (ranks < 1 || ranks_per_node < 1)
      fail(Fault::invalid_argument, "there cannot be {} ranks, with {} on a node", ranks,
           ranks_per_node);
    if (!rank_main) fail(Fault::invalid_argument, "the ranks' function is empty");
    Simulation simulation(make_ref<Job>(1, ranks, std::min(ranks_per_node, ranks)), {},
                          api::settings_with(settings));
    simulation.start();
    std::vector<std::unique_ptr<Device>> devices(ranks);
    std::set<int> unfinished;
    // However the job ends, nothing may be left that points into the simulation.
    const auto end_all = [&] {
      for (const std::unique_ptr<Device>& device : devices) {
        if (!device) continue;
        api::Holder& holder = *Internals::state(*device).holder;
        holder.reclaim();
        holder.device->discard();
        holder.forget();
      }
    };
    try {
      simulation.finalize([&](SimulatedRank& rank) {
        auto made = std::make_unique<Internals::DeviceState>(nullptr);
        Internals::DeviceState& state = *made;
        OwnedGeometry world;
        OwnedGeometry self;
        rank.device().make_predefined(1, world, self);
        state.holder->simulate(rank.device());
        state.adopt(std::move(world), std::move(self));
        state.clock = [&simulation] { return simulation.network().now() / 1e9; };
        devices[rank.rank()] = Internals::device(std::move(made));
        return api::run_simulated_rank(state, rank_main(*devices[rank.rank()]), rank.rank(),
                                       unfinished);
      });
    } catch (const plumb::Error& error) {
      end_all();
      if (error.fault() != Fault::internal || unfinished.empty()) throw;
      fail(Fault::invalid_argument,
           "deadlock: the tasks of {} of {} ranks never end, first that of rank {}",
           unfinished.size(), ranks, *unfinished.begin());
    } catch (...) {
      end_all();
      throw;
    }
    end_all();
    for (const std::unique_ptr<Device>& device : devices)
      Internals::state(*device).holder->throw_deferred();
  });
}

}  // namespace plumb::v1
