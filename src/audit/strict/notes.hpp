#pragma once

#include <cstring>
#include <set>

#include "src/audit/mailbox.hpp"
#include "src/audit/parties.hpp"
#include "src/audit/stack/call_sites.hpp"
#include "src/events/checks.hpp"

namespace plumb::audit {

// What the strict checks of two ranks tell each other. Notes arrive in order, and each names sites
// of its sender, whose stacks go ahead of it the first time.
class Notes {
 public:
  enum Kind : char { stack, message, accesses, kinds };
  using Reader = std::function<void(int from, std::string_view note)>;

  Notes(Device& device, CallSites& sites);

  void listen(Kind kind, Reader reader) { readers_[kind] = std::move(reader); }
  void read_arrived() { mailbox_.read_arrived(); }

  // Comes before a note to `rank` that names the site.
  void introduce(int rank, Site site);
  template <class Head>
  void send(int rank, Kind kind, const Head& head, std::string_view rest) {
    static_assert(std::has_unique_object_representations_v<Head>);
    std::string note(1, kind);
    mailbox_.send(
        rank,
        std::move(note.append(reinterpret_cast<const char*>(&head), sizeof head).append(rest)));
  }
  template <class Head>
  static Head take(std::string_view& note) {
    Head head;
    std::memcpy(&head, note.data(), sizeof head);
    note.remove_prefix(sizeof head);
    return head;
  }

  // A side of a mistake, at a site that `rank` has introduced.
  Subject side(int rank, Site site, std::string detail) const;

 private:
  CallSites& sites_;
  Mailbox mailbox_;
  std::array<Reader, kinds> readers_;
  std::set<std::pair<int, Site>> introduced_;
  // Encoded. Most peers have the same few, so each is kept once.
  std::set<std::string, std::less<>> stacks_;
  std::map<std::pair<int, Site>, const std::string*> peers_sites_;
};

}  // namespace plumb::audit
