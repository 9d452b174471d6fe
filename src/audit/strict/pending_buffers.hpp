#pragma once

#include <map>

#include "src/audit/strict/footprint.hpp"
#include "src/audit/strict/verdict.hpp"
#include "src/events/checks.hpp"

namespace plumb::audit {

// The memory that pending operations use. Several may read a byte; one that writes it is alone.
class PendingBuffers {
 public:
  // One call's use of some memory, which has passed the checks.
  struct Use {
    Footprint footprint;
    bool is_written = false;
    Site site = 0;
  };
  class Hold;

  // Without `verdicts` it only shows each use to AddressSanitizer.
  PendingBuffers(CallSites& sites, Verdicts* verdicts) : sites_(sites), verdicts_(verdicts) {}

  // The use is empty if it has a mistake that is tolerated.
  Use check(Footprint footprint, bool is_written, Site site) const;
  // Null if there is nothing to hold. With `is_sealed`, the bytes must stay as they are now.
  Ref<Hold> hold(Use use, bool is_sealed);

 private:
  struct Written {
    uintptr_t end;
    const Use* use;
  };
  using ByStart = std::multimap<uintptr_t, const Use*>;

  const Use* writer_in(const Footprint& footprint) const;
  const Use* reader_in(const Footprint& footprint) const;

  CallSites& sites_;
  Verdicts* verdicts_;
  // Each run by its start.
  std::map<uintptr_t, Written> written_;
  // Each use by its lowest byte.
  ByStart read_;
};

class PendingBuffers::Hold final : public BufferHold {
 public:
  Hold(PendingBuffers& buffers, Use use);
  ~Hold() override { let_go(); }

  // From now on this part of it must stay as it is.
  void seal(Footprint part);
  void verify() const;
  void conclude() override;

 private:
  friend class PendingBuffers;
  void let_go();
  const Footprint& sealed() const { return sealed_part_ ? *sealed_part_ : use_.footprint; }

  // Null once it has let go.
  PendingBuffers* buffers_;
  Use use_;
  ByStart::iterator place_;
  std::optional<Footprint> sealed_part_;
  std::optional<uint64_t> checksum_;
};

// Several holds that end together.
struct BufferHolds final : BufferHold {
  void add(Ref<BufferHold> hold) {
    if (hold) holds.push_back(std::move(hold));
  }
  void conclude() override {
    for (const Ref<BufferHold>& hold : std::exchange(holds, {})) hold->conclude();
  }
  std::vector<Ref<BufferHold>> holds;
};

}  // namespace plumb::audit
