#pragma once

#include "src/audit/mailbox.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Joins the nodes' hang reports into one. A node offers its report to rank 0, and then to the last
// rank. Either takes it only while it waits itself; if neither does, the node prints its own.
class HangCollector {
 public:
  HangCollector(Device& device, bool is_one_node);

  void submit(Findings findings, int64_t now);
  // Call it regularly while this rank waits.
  void tick(int64_t now, int64_t waiting_since);
  // This rank no longer waits, so it prints whatever it holds.
  void flush();

 private:
  void take(int from, std::string_view note);
  void offer(int rank, int64_t now);
  void print(Findings& findings) const;

  Device& device_;
  int job_size_;
  int64_t seconds_;
  bool ends_job_;
  bool is_one_node_;
  Mailbox offers_;
  Mailbox receipts_;
  int64_t waiting_since_ = 0;

  Findings offered_;
  int offered_to_ = 0;
  int64_t receipt_due_ = 0;

  Findings taken_;
  int64_t print_due_ = 0;
};

}  // namespace plumb::audit
