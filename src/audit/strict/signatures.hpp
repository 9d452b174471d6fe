#pragma once

#include "src/audit/strict/notes.hpp"
#include "src/audit/strict/verdict.hpp"

namespace plumb::audit {

// Compares each message's type signature with its receive's. The message itself stays as it is,
// since the other end may be one that is not checked. A note goes ahead of it, and the two are
// paired by envelope, size and first bytes.
class SignatureCheck {
 public:
  SignatureCheck(Device& device, CallSites& sites, Notes& notes, Verdicts& verdicts);

  void announce(const MessageEnd& send);
  // `data` is where the message now lies. For one that was too long it gives both sides of that
  // error, which is the client's to raise.
  std::vector<Subject> compare(const MessageEnd& receive, const Arrival& arrival,
                               const Buffer& data);

 private:
  struct Head {
    ContextId context;
    int32_t source;
    int32_t tag;
    uint64_t bytes;
    uint64_t first_bytes;
    uint64_t signature;
    int64_t count;
    Site site;
    uint32_t is_untyped;
  };
  struct Announcement {
    int sender;
    Head head;
    std::string type_name;
  };

  std::vector<Subject> sides_of(const Announcement& sent, const MessageEnd& receive) const;

  Device& device_;
  CallSites& sites_;
  Notes& notes_;
  Verdicts& verdicts_;
  // By context, source and tag, in the order of arrival.
  std::multimap<std::tuple<ContextKey, int, int>, Announcement> announced_;
};

}  // namespace plumb::audit
