#include "src/mpi/check/checks.hpp"

#include "src/audit/failure/failure.hpp"
#include "src/mpi/runtime/chapter.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

class ChecksLife final : public ChapterOf<ChecksLife> {
 public:
  ~ChecksLife() override { active_checks = nullptr; }
  ChecksLife() { active_checks = runtime().instance.audit->checks(); }
};

const Datatype& type_in(const Portion& portion) {
  return static_cast<const Datatype&>(*portion.type);
}

// Bytes that end inside a scalar have a signature that no type has.
SignatureHash signature_of_start(const Datatype& type, size_t bytes) {
  if (bytes == 0) return {};
  const Datatype& unit = type.scalar() ? *type.scalar() : type;
  SignatureHash hash = unit.signature(bytes / unit.size());
  bytes %= unit.size();
  if (bytes != 0 && type.scalar()) return hash.followed_by(SignatureHash::of_entry(UINT64_MAX));
  for (const Datatype::Part& part : type.parts()) {
    const size_t taken = std::min<size_t>(bytes, part.count * part.type->size());
    hash = hash.followed_by(signature_of_start(*part.type, taken));
    bytes -= taken;
  }
  return hash;
}

constexpr Portion::Typing datatype_typing{
    .signature =
        [](const Portion& portion) { return type_in(portion).signature(portion.count).value(); },
    .is_untyped =
        [](const Portion& portion) {
          return type_in(portion).basic() == &resolve<Datatype>(MPI_PACKED, "datatype");
        },
    .type_name =
        [](const Portion& portion) {
          const Datatype& type = type_in(portion);
          if (!type.name().empty()) return std::string(type.name());
          if (type.scalar())
            return fmt::format("a derived type of {} {}", type.scalars(), type.scalar()->name());
          return fmt::format("a mixed type of {} bytes", type.size());
        },
    .signature_of_start =
        [](const Portion& portion, size_t bytes) {
          return signature_of_start(type_in(portion), bytes).value();
        }};

}  // namespace

constinit Checks* active_checks = nullptr;

std::unique_ptr<Chapter> open_checks() { return std::make_unique<ChecksLife>(); }

Portion portion_of(Datatype& type, int64_t count) {
  const bool has_gaps = !Buffer(nullptr, count, type.layout()).is_contiguous();
  return {.typing = &datatype_typing,
          .count = count,
          .element_bytes = type.size(),
          .type = Ref<const Counted>(&type),
          .layout = has_gaps ? &type.layout() : nullptr};
}

void check::thread_level(int level) {
  if (level == MPI_THREAD_SERIALIZED)
    active_checks->limit_threads(Checks::Threads::one_at_a_time, "MPI_THREAD_SERIALIZED");
  else if (level != MPI_THREAD_MULTIPLE)
    active_checks->limit_threads(Checks::Threads::only_this, level == MPI_THREAD_SINGLE
                                                                 ? "MPI_THREAD_SINGLE"
                                                                 : "MPI_THREAD_FUNNELED");
}

void check::note_posting(const void* return_address) {
  audit::note_side_of_error("the receive was posted", return_address);
}

}  // namespace plumb::mpi
