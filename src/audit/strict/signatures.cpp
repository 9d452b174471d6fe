#include "src/audit/strict/signatures.hpp"

#include "src/audit/strict/footprint.hpp"

namespace plumb::audit {
namespace {

uint64_t checksum_of_start(const Buffer& data, size_t bytes) {
  std::array<std::byte, 64> start;
  const std::span<std::byte> used(start.data(), std::min(bytes, start.size()));
  if (!used.empty()) data.pack(0, used);
  return checksum_of(used);
}

}  // namespace

SignatureCheck::SignatureCheck(Device& device, CallSites& sites, Notes& notes, Verdicts& verdicts)
    : device_(device), sites_(sites), notes_(notes), verdicts_(verdicts) {
  notes.listen(Notes::message, [this](int from, std::string_view note) {
    const Head head = Notes::take<Head>(note);
    announced_.emplace(std::tuple(key_of(head.context), head.source, head.tag),
                       Announcement{from, head, std::string(note)});
  });
}

void SignatureCheck::announce(const MessageEnd& send) {
  const size_t bytes = send.buffer.bytes();
  if (bytes == 0 || !device_.directory().in_own_job(send.destination)) return;
  const Portion::Typing& typing = *send.data.typing;
  const auto rank = static_cast<int>(send.destination);
  notes_.introduce(rank, send.site);
  notes_.send(rank, Notes::message,
              Head{send.envelope.context, send.envelope.source, send.envelope.tag, bytes,
                   checksum_of_start(send.buffer, bytes), typing.signature(send.data),
                   send.data.count, send.site, typing.is_untyped(send.data)},
              typing.type_name(send.data));
}

std::vector<Subject> SignatureCheck::compare(const MessageEnd& receive, const Arrival& arrival,
                                             const Buffer& data) {
  if (arrival.bytes == 0) return {};
  notes_.read_arrived();
  const Portion::Typing& typing = *receive.data.typing;
  const bool is_cut = arrival.bytes > data.bytes();
  const uint64_t first_bytes = is_cut ? 0 : checksum_of_start(data, arrival.bytes);
  const uint64_t signature = is_cut ? 0 : typing.signature_of_start(receive.data, arrival.bytes);

  // Receives may end in any order, so of those that look alike, any that fits will do.
  auto misfit = announced_.end();
  const auto key = std::tuple(key_of(receive.envelope.context), arrival.source, arrival.tag);
  for (auto at = announced_.lower_bound(key); at != announced_.end() && at->first == key; ++at) {
    const Head& sent = at->second.head;
    if (sent.bytes != arrival.bytes || (!is_cut && sent.first_bytes != first_bytes)) continue;
    if (is_cut) return sides_of(announced_.extract(at).mapped(), receive);
    if (sent.signature == signature || sent.is_untyped != 0 || typing.is_untyped(receive.data)) {
      announced_.erase(at);
      return {};
    }
    if (misfit == announced_.end()) misfit = at;
  }
  if (misfit == announced_.end()) return {};
  verdicts_.convict(fmt::format("a message and its receive differ in type signature, on {}",
                                receive.party.label()),
                    sides_of(announced_.extract(misfit).mapped(), receive));
  return {};
}

std::vector<Subject> SignatureCheck::sides_of(const Announcement& sent,
                                              const MessageEnd& receive) const {
  return {notes_.side(sent.sender, sent.head.site,
                      fmt::format("rank {} sends {} x {}, with tag {}", sent.sender,
                                  sent.head.count, sent.type_name, sent.head.tag)),
          sites_.subject(
              receive.site, "",
              fmt::format("rank {} receives {} x {}", device_.job_view().rank(), receive.data.count,
                          receive.data.typing->type_name(receive.data)))};
}

}  // namespace plumb::audit
