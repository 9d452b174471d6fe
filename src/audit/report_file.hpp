#pragma once

#include "device/geometry/device.hpp"

namespace plumb::audit {

// The file that a setting names for a report. A name that ends in '/' is a folder, which gets a
// file for each job.
class ReportFile {
 public:
  // Make it at init, since the application may change its directory.
  ReportFile(Device& device, const char* setting, const char* suffix);

  bool is_wanted() const { return !path_.empty(); }
  // Says why if it fails. `what` is such as "the leak report".
  bool write(std::string_view what, std::string_view contents) const;

 private:
  const char* setting_;
  std::string path_;
  bool is_in_folder_;
};

std::string own_command_line();

}  // namespace plumb::audit
