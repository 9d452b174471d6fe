#pragma once

#include "device/connection/connection_table.hpp"
#include "device/core/settings.hpp"

namespace plumb {

// For each collective, the algorithms that can serve geometries of one shape.
class AlgorithmTable : public Counted {};

// A device's tables, one for each shape in use.
class AlgorithmTables {
 public:
  // Throws Fault::setting for an override that names no algorithm.
  AlgorithmTables(const Settings& settings, Ledger& ledger, const Directory& directory);

  // Called once, when the ranks have agreed and before the first `intern`.
  void allow_cross_process_copy(bool allowed);
  Ref<const AlgorithmTable> intern(const ConnectionTable& members);
  // Of all that decides selection beyond the settings' own text, such as a tuning file's rules.
  uint64_t fingerprint() const;
  // Drops tables that were kept only for reuse.
  void trim();
};

}  // namespace plumb
