#include "src/mpi/file/two_phase.hpp"

#include <algorithm>

#include "device/data/layout_codec.hpp"

namespace plumb::mpi {
namespace {

// Window w belongs to aggregator w % aggregators, in round w / aggregators.
class Windows {
 public:
  static constexpr int every_aggregator = -1;
  static constexpr int64_t no_round = INT64_MAX;

  explicit Windows(const std::vector<Claim>& claims)
      : aggregators_(claims[0].aggregators), ranks_(static_cast<int>(claims.size())) {
    FileRange all{INT64_MAX, 0};
    for (const Claim& claim : claims)
      if (claim.stretch.bytes != 0)
        all = {std::min(all.start, claim.range.start), std::max(all.end, claim.range.end)};
    // Smaller windows let every aggregator share a small access.
    const size_t granule = claims[0].granule_bytes;
    const size_t share = ((all.bytes() - 1) / aggregators_ / granule + 1) * granule;
    bytes_ = static_cast<int64_t>(std::min<size_t>(claims[0].buffer_bytes, share));
  }

  size_t bytes() const { return bytes_; }
  int64_t at(int64_t position) const { return position / bytes_; }
  int64_t start_of(int64_t window) const {
    return window > INT64_MAX / bytes_ ? INT64_MAX : window * bytes_;
  }
  int64_t round_of(int64_t window) const { return window / aggregators_; }
  int64_t next_of(int aggregator, int64_t window) const {
    if (aggregator == every_aggregator) return window;
    return window + (aggregator + aggregators_ - window % aggregators_) % aggregators_;
  }

  int aggregators() const { return aggregators_; }
  // Aggregators are spread evenly over the ranks, and so over the nodes.
  int rank_of(int64_t aggregator) const {
    return static_cast<int>(aggregator * ranks_ / aggregators_);
  }
  int owner_of(int64_t window) const { return rank_of(window % aggregators_); }
  bool may_serve(int aggregator, const Claim& claim) const {
    return claim.stretch.bytes != 0 &&
           next_of(aggregator, at(claim.range.start)) <= at(claim.range.end - 1);
  }

 private:
  int aggregators_;
  int ranks_;
  int64_t bytes_ = 0;
};

// Goes through the parts of one rank's access that lie in one aggregator's windows, or in all.
// Windows that hold none of it cost nothing, however far apart its data are.
class Pieces {
 public:
  Pieces(const Windows& windows, int aggregator, int rank, Tiling tiling, Stretch stretch)
      : windows_(windows),
        aggregator_(aggregator),
        rank_(rank),
        tiling_(std::move(tiling)),
        piece_{stretch.offset, 0},
        end_(stretch.end()) {
    advance();
  }

  int rank() const { return rank_; }
  const Tiling& tiling() const { return tiling_; }
  int64_t round() const {
    return piece_.bytes == 0 ? Windows::no_round : windows_.round_of(window_);
  }
  int64_t window() const { return window_; }
  Stretch piece() const { return piece_; }

  void advance() {
    piece_ = {piece_.end(), 0};
    while (piece_.offset < end_) {
      const Stretch rest{piece_.offset, end_ - piece_.offset};
      window_ = windows_.at(tiling_.position_of(rest.offset));
      const int64_t wanted = windows_.next_of(aggregator_, window_);
      if (wanted == window_) {
        piece_.bytes = tiling_.offset_at(windows_.start_of(window_ + 1), rest) - rest.offset;
        return;
      }
      piece_.offset = tiling_.offset_at(windows_.start_of(wanted), rest);
    }
  }

 private:
  const Windows& windows_;
  int aggregator_;
  int rank_;
  Tiling tiling_;
  Stretch piece_;
  size_t end_;
  int64_t window_ = 0;
};

// An aggregator's copy of the part of one window that some rank accesses.
class Image {
 public:
  explicit Image(size_t bytes) : capacity_(bytes) {}

  void cover(const std::vector<Pieces*>& clients) {
    if (!bytes_) bytes_ = std::make_unique_for_overwrite<std::byte[]>(capacity_);
    range_ = {INT64_MAX, 0};
    for (const Pieces* client : clients) {
      const FileRange range = client->tiling().range_of(client->piece());
      range_ = {std::min(range_.start, range.start), std::max(range_.end, range.end)};
    }
  }

  Buffer place_of(const Pieces& client) const {
    return client.tiling().within(bytes_.get(), range_.start, client.piece());
  }

  void load(const PosixFile& file) {
    const auto lock = file.guard(range_.start, range_.end, false);
    // Each rank has cut its access to the file's size, so only a concurrent truncation gets here.
    if (file.read(range_.start, {bytes_.get(), range_.bytes()}) < range_.bytes())
      raise(MPI_ERR_IO, "the file became shorter during a collective read");
  }

  // Writes only bytes that some rank gave. Their sizes cannot tell whether any are missing, since
  // accesses may overlap, so each rank's are marked in a second image.
  void store(File& file, const std::vector<Pieces*>& clients) {
    if (!marks_) marks_ = std::make_unique_for_overwrite<std::byte[]>(capacity_);
    const size_t size = range_.bytes();
    std::memset(marks_.get(), 0, size);
    for (const Pieces* client : clients)
      mark(client->tiling().within(marks_.get(), range_.start, client->piece()));
    const auto lock = file.storage.guard(range_.start, range_.end, true);
    RunWriter writer(file.sieving, lock.has_value());
    for (size_t start = 0; start < size;) {
      const size_t end = next_mark(0, start);
      writer.add(range_.start + static_cast<int64_t>(start), {&bytes_[start], end - start});
      start = next_mark(1, end);
    }
    writer.finish();
  }

 private:
  static void mark(const Buffer& place) {
    std::byte ones[8192];
    std::memset(ones, 1, std::min(sizeof ones, place.bytes()));
    for (size_t offset = 0; offset < place.bytes(); offset += sizeof ones)
      place.unpack(offset, {ones, std::min(sizeof ones, place.bytes() - offset)});
  }

  size_t next_mark(int value, size_t from) const {
    const void* found = std::memchr(marks_.get() + from, value, range_.bytes() - from);
    return found ? static_cast<const std::byte*>(found) - marks_.get() : range_.bytes();
  }

  size_t capacity_;
  FileRange range_;
  std::unique_ptr<std::byte[]> bytes_;
  std::unique_ptr<std::byte[]> marks_;
};

class TwoPhase {
 public:
  TwoPhase(Team team, const Access& access, const std::vector<Claim>& claims)
      : team_(team),
        access_(access),
        claims_(claims),
        windows_(claims),
        own_(windows_, Windows::every_aggregator, team.rank(), access.view->tiling(),
             access.stretch),
        image_(windows_.bytes()) {}

  Task run(const std::vector<std::byte>& description) {
    co_await meet_clients(description);
    // Every rank takes its rounds in rising order, so none waits for one that waits for it.
    for (int64_t round = next_round(); round != Windows::no_round; round = next_round())
      co_await run_round(round);
    co_await outcome_.reach(team_);
  }

 private:
  Task meet_clients(const std::vector<std::byte>& description) {
    Batch batch(team_);
    int role = -1;
    for (int aggregator = 0; aggregator < windows_.aggregators(); ++aggregator) {
      const int rank = windows_.rank_of(aggregator);
      if (rank == team_.rank())
        role = aggregator;
      else if (windows_.may_serve(aggregator, claims_[team_.rank()]))
        batch.send(rank, {description.data(), description.size()});
    }
    std::vector<std::pair<int, std::vector<std::byte>>> received;
    for (int rank = 0; role >= 0 && rank < team_.size(); ++rank) {
      if (rank == team_.rank() || !windows_.may_serve(role, claims_[rank])) continue;
      auto& bytes = received.emplace_back(rank, claims_[rank].description_bytes).second;
      batch.receive(rank, {bytes.data(), bytes.size()});
    }
    co_await batch.finish();

    if (role >= 0)
      clients_.emplace_back(windows_, role, team_.rank(), access_.view->tiling(), access_.stretch);
    for (const auto& [rank, bytes] : received)
      clients_.emplace_back(windows_, role, rank,
                            Tiling(claims_[rank].displacement, decode_layout(bytes)),
                            claims_[rank].stretch);
  }

  int64_t next_round() const {
    int64_t round = own_.round();
    for (const Pieces& client : clients_) round = std::min(round, client.round());
    return round;
  }

  // An aggregator whose file fails goes on exchanging, so that the others reach the end too.
  Task run_round(int64_t round) {
    const bool writing = access_.direction == Direction::write;
    File& file = *access_.file;
    std::vector<Pieces*> served;
    for (Pieces& client : clients_)
      if (client.round() == round) served.push_back(&client);
    if (!served.empty()) {
      image_.cover(served);
      if (!writing) outcome_.attempt([&] { image_.load(file.storage); });
    }

    Batch batch(team_);
    const auto post = [&](bool sending, int peer, const Buffer& data) {
      if (peer == team_.rank()) return;
      sending ? batch.send(peer, data) : batch.receive(peer, data);
    };
    for (const Pieces* client : served) post(!writing, client->rank(), image_.place_of(*client));
    for (; own_.round() == round; own_.advance())
      post(writing, windows_.owner_of(own_.window()), memory_of(own_.piece()));
    if (!served.empty() && served[0]->rank() == team_.rank()) {
      const Buffer memory = memory_of(served[0]->piece());
      const Buffer place = image_.place_of(*served[0]);
      writing ? copy(memory, place) : copy(place, memory);
    }
    co_await batch.finish();

    if (writing && !served.empty()) outcome_.attempt([&] { image_.store(file, served); });
    for (Pieces* client : served) client->advance();
  }

  Buffer memory_of(Stretch piece) const {
    return access_.data.buffer.slice(piece.offset - access_.stretch.offset, piece.bytes);
  }

  Team team_;
  const Access& access_;
  const std::vector<Claim>& claims_;
  Windows windows_;
  Pieces own_;
  // Those whom this rank serves as an aggregator, itself first.
  std::vector<Pieces> clients_;
  Image image_;
  Agreement outcome_;
};

}  // namespace

Task aggregate(Team team, const Access& access, const std::vector<Claim>& claims,
               const std::vector<std::byte>& description) {
  TwoPhase two_phase(team, access, claims);
  co_await two_phase.run(description);
}

}  // namespace plumb::mpi
