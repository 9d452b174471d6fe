#include <algorithm>

#include "device/collective/collectives.hpp"
#include "device/data/layout_codec.hpp"
#include "src/mpi/file/two_phase.hpp"

namespace plumb::mpi {
namespace {

// Runs this long are moved faster by their own rank than through another. Ranks on one node share
// its page cache, so they save only system calls; several nodes also contend for the file's
// stripes.
size_t long_run_bytes(const Access& access) {
  if (access.file->hints.nodes > 1) return 1 << 20;
  return access.direction == Direction::write ? 32 << 10 : 4 << 10;
}

// Aggregation moves only bytes that are in the file's representation. This gives an access such a
// buffer in place of the application's.
class ConvertedData {
 public:
  static constexpr size_t max_bytes = 64 << 20;

  explicit ConvertedData(Access& access)
      : direction_(access.direction),
        original_(access.data),
        converter_(access.view->representation().converter(original_)),
        bytes_(std::make_unique_for_overwrite<std::byte[]>(access.stretch.bytes)) {
    if (direction_ == Direction::write) converter_->encode({bytes_.get(), access.stretch.bytes});
    access.data.buffer = {bytes_.get(), access.stretch.bytes};
    access.needs_conversion = false;
  }

  // Takes the bytes moved in the file, and returns those of the application's data.
  size_t finish(size_t moved) {
    if (direction_ == Direction::read) converter_->decode({bytes_.get(), moved});
    return converter_->native_bytes();
  }

 private:
  Direction direction_;
  UserData original_;
  std::unique_ptr<Converter> converter_;
  std::unique_ptr<std::byte[]> bytes_;
};

// Cuts an ascending read, and its claim, to what the file holds.
void stop_at_end_of_file(Access& access, Claim& claim) {
  const Tiling& tiling = access.view->tiling();
  Stretch& stretch = access.stretch;
  stretch.bytes = tiling.offset_at(access.file->storage.size(), stretch) - stretch.offset;
  access.data.buffer = access.data.buffer.slice(0, stretch.bytes);
  claim.stretch = stretch;
  if (stretch.bytes != 0) claim.range = tiling.range_of(stretch);
}

// Fills in the rank's own part of its claim.
void fill_claim(const Access& access, Claim& claim, std::vector<std::byte>& description) {
  const Tiling& tiling = access.view->tiling();
  if (access.file->is_atomic || access.needs_conversion || !tiling.is_ascending(access.stretch)) {
    claim.can_aggregate = 0;
    return;
  }
  encode_layout(tiling.tile(), description);
  claim.stretch = access.stretch;
  claim.range = tiling.range_of(access.stretch);
  claim.displacement = tiling.displacement();
  claim.description_bytes = description.size();
  claim.run_bytes = tiling.run_bytes();
}

bool is_worth_aggregating(const std::vector<Claim>& claims, size_t long_run) {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  bool has_short_runs = false;
  for (const Claim& claim : claims) {
    if (claim.can_aggregate == 0) return false;
    if (claim.stretch.bytes == 0) continue;
    ranges.emplace_back(claim.range.start, claim.range.end);
    has_short_runs |= claim.range.bytes() > claim.stretch.bytes && claim.run_bytes < long_run;
  }
  if (ranges.empty() || claims[0].aggregation == Aggregation::never) return false;
  if (claims[0].aggregation == Aggregation::always) return true;
  if (!has_short_runs) return false;
  std::sort(ranges.begin(), ranges.end());
  for (size_t index = 1; index < ranges.size(); ++index)
    if (ranges[index].first < ranges[index - 1].second) return true;
  return false;
}

}  // namespace

Task access_collectively(Access access, Agreement checks, Operation::Form form, size_t& moved) {
  File& file = *access.file;
  const File::Busy busy(file);
  Operation operation(file.geometry(), form);
  const Team team(operation);

  Claim claim;
  const AggregationPlan plan = file.hints.aggregation_plan();
  claim.buffer_bytes = plan.buffer_bytes;
  claim.granule_bytes = plan.granule_bytes;
  claim.aggregators = plan.aggregators;
  claim.aggregation = access.direction == Direction::read ? file.hints.reads : file.hints.writes;
  claim.can_aggregate = team.size() > 1 ? 1 : 0;
  std::vector<std::byte> description;
  std::optional<ConvertedData> converted;
  if (access.needs_conversion && access.stretch.bytes != 0 &&
      access.stretch.bytes <= ConvertedData::max_bytes)
    checks.attempt([&] { converted.emplace(access); });
  if (access.stretch.bytes != 0 && team.size() > 1)
    checks.attempt([&] { fill_claim(access, claim, description); });
  std::vector<Claim> claims(team.size());
  const Buffer all_claims(claims.data(), claims.size() * sizeof claim);
  co_await all_gather(team, Buffer::of(claim), all_claims);
  const size_t long_run = long_run_bytes(access);
  bool aggregates = is_worth_aggregating(claims, long_run);
  if (aggregates && access.direction == Direction::read) {
    // Only now have all ranks come, and so finished the writes that may have lengthened the file.
    if (claim.stretch.bytes != 0) checks.attempt([&] { stop_at_end_of_file(access, claim); });
    co_await all_gather(team, Buffer::of(claim), all_claims);
    aggregates = is_worth_aggregating(claims, long_run);
  }

  if (aggregates) {
    access.stretch = claim.stretch;
    co_await aggregate(team, access, claims, description);
    operation.check();
    moved = access.stretch.bytes;
  } else {
    checks.attempt([&] { moved = access_independently(access); });
  }
  checks.throw_own_failure();
  if (converted) moved = converted->finish(moved);
}

}  // namespace plumb::mpi
