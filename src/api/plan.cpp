#include "src/api/plan.hpp"

#include "src/api/combinations.hpp"

namespace plumb::api {
namespace {

constexpr const char* input = "the input";
constexpr const char* output = "the output";

constexpr std::string_view element_names[element_kinds] = {"int8",
                                                           "uint8",
                                                           "int16",
                                                           "uint16",
                                                           "int32",
                                                           "uint32",
                                                           "int64",
                                                           "uint64",
                                                           "int128",
                                                           "float16",
                                                           "float32",
                                                           "float64",
                                                           "long_double",
                                                           "float128",
                                                           "complex_float16",
                                                           "complex_float32",
                                                           "complex_float64",
                                                           "complex_long_double",
                                                           "complex_float128",
                                                           "int16_int32",
                                                           "int32_int32",
                                                           "int64_int32",
                                                           "float32_int32",
                                                           "float64_int32",
                                                           "long_double_int32",
                                                           "float32_float32",
                                                           "float64_float64"};

std::string type_name(size_t element, size_t bytes) {
  if (element < element_kinds) return std::string(element_names[element]);
  return bytes == 1 ? "byte" : fmt::format("a type of {} bytes", bytes);
}

constexpr Portion::Typing element_typing{
    .signature = [](const Portion& portion) -> uint64_t {
      return portion.bytes() == 0 ? 0 : portion.bytes() << 8 | portion.type_number;
    },
    .is_untyped =
        [](const Portion& portion) {
          return static_cast<size_t>(portion.type_number) >= element_kinds;
        },
    .type_name =
        [](const Portion& portion) {
          return type_name(portion.type_number, portion.element_bytes);
        }};

}  // namespace

Plan::Plan(const HeldGeometry& held, const v1::Call& call)
    : rank_(held.geometry->rank()), size_(held.geometry->size()) {
  const std::optional<Fields>& fields = Internals::fields(call);
  if (!fields) return;
  const Fields& given = *fields;
  call_.collective = static_cast<Collective>(given.collective);
  if (rooted_collectives.has(call_.collective)) held.check_rank(call_.root = given.root, "root");
  switch (call_.collective) {
    using enum Collective;
    case bcast:
      out_ = {{given.out, "the data"}, 1};
      call_.out = out_.side.buffer;
      call_.bytes = call_.out.bytes();
      return;
    case reduce:
    case allreduce:
    case scan:
    case exscan: plan_reduction(given); return;
    case reduce_scatter:
    case reduce_scatter_block: plan_reduce_scatter(given); return;
    case gather:
    case gatherv:
    case allgather:
    case allgatherv: plan_gather(given); return;
    case scatter:
    case scatterv: plan_scatter(given); return;
    default: plan_all_to_all(given);
  }
}

template <class Item>
std::span<const Item> Plan::list_in(const Fields& given, bool is_sent) const {
  const auto& lists = given.lists.value();
  const size_t length = is_sent ? lists.sent_count : lists.received_count;
  if (length != static_cast<size_t>(size_))
    fail(Fault::invalid_argument, "a list has {} entries, but the geometry has {} ranks", length,
         size_);
  return {static_cast<const Item*>(is_sent ? lists.sent : lists.received), length};
}

void Plan::refuse_overlap() const {
  if (!call_.in_place && call_.in.is_contiguous() && call_.out.is_contiguous() &&
      overlap(call_.in, call_.out))
    fail(Fault::invalid_argument, "the input and the output overlap");
}

void Plan::bind(const Fields& given) {
  const Side& side = in_.side;
  const auto element = static_cast<size_t>(side.element);
  if (out_.blocks != 0 && out_.side.bytes() != 0 &&
      (out_.side.element != side.element || out_.side.element_bytes != side.element_bytes))
      [[unlikely]]
    fail(Fault::invalid_argument, "the input's elements are {}, but the output's are {}",
         type_name(element, side.element_bytes),
         type_name(static_cast<size_t>(out_.side.element), out_.side.element_bytes));
  call_.reduction = &reduction_;
  if (const auto& own = Internals::own(given.reduction)) [[unlikely]] {
    if (own->element_bytes != side.element_bytes)
      fail(Fault::invalid_argument,
           "the reduction is for elements of {} bytes, but the input's have {}", own->element_bytes,
           side.element_bytes);
    user_ = std::make_unique<UserReduction>(UserReduction{own});
    const auto run = [](const void* left, const void* right, void* out, size_t count,
                        const void* state) {
      auto& user = *static_cast<UserReduction*>(const_cast<void*>(state));
      try {
        user.own->kernel(displace(left, 0), displace(right, 0), displace(out, 0), count);
      } catch (...) {
        if (!user.failure) user.failure = std::make_exception_ptr(callback_error("the reduction"));
      }
    };
    reduction_ = {run, user_.get(), side.element_bytes, Operator::user,
                  own->order == v1::Reduction::commutative};
    return;
  }
  const auto how = static_cast<size_t>(Internals::how(given.reduction));
  if (how >= std::size(combinations)) [[unlikely]]
    fail(Fault::invalid_argument, "{} is no Combine", how);
  const Operator op = combinations[how].op;
  reduction_ = {nullptr, nullptr, side.element_bytes, op};
  if (element < element_kinds) [[likely]]
    reduction_.kernel = kernel_for(how, element);
  else if (side.element_bytes == 1 && (op == Operator::bitwise_and || op == Operator::bitwise_or ||
                                       op == Operator::bitwise_xor))
    reduction_.kernel = kernel_for(how, static_cast<size_t>(Element::uint8));
  if (!reduction_.kernel) [[unlikely]]
    fail(Fault::invalid_argument, "{} has no meaning for {}", combinations[how].name,
         type_name(element, side.element_bytes));
}

void Plan::plan_reduction(const Fields& given) {
  in_ = {{given.in, input}, 1};
  call_.in = in_.side.buffer;
  call_.bytes = call_.in.bytes();
  if (call_.collective == Collective::reduce
          ? rank_ == call_.root
          : call_.collective != Collective::exscan || rank_ != 0) {
    out_ = {{given.out, output}, 1};
    call_.out = out_.side.first(call_.bytes, output);
    call_.in_place = call_.in.data() == call_.out.data();
    refuse_overlap();
  }
  bind(given);
}

void Plan::plan_reduce_scatter(const Fields& given) {
  in_ = {{given.in, input}, size_};
  out_ = {{given.out, output}, 1};
  const Side& in = in_.side;
  if (call_.collective == Collective::reduce_scatter_block) {
    if (in.count() % size_ != 0)
      fail(Fault::invalid_argument,
           "the input has {} elements, which {} ranks cannot share equally", in.count(), size_);
    call_.in = {in.buffer, in.bytes() / size_};
  } else {
    std::vector<Buffer>& blocks = lists().blocks[0];
    size_t total = 0;
    for (const size_t count : list_in<size_t>(given, true)) {
      check_block({total, count}, in.count(), blocks.size(), input);
      blocks.push_back(in.buffer.slice(total * in.element_bytes, count * in.element_bytes));
      total += count;
    }
    call_.in = {in.buffer.cut_to(total * in.element_bytes), blocks.data()};
  }
  call_.bytes = call_.in.bytes();
  call_.out = out_.side.first(call_.in[rank_].bytes(), output);
  call_.in_place = call_.in.data() == call_.out.data();
  refuse_overlap();
  bind(given);
}

void Plan::plan_gather(const Fields& given) {
  const bool varies =
      call_.collective == Collective::gatherv || call_.collective == Collective::allgatherv;
  in_ = {{given.in, input}, 1};
  call_.in = in_.side.buffer;
  if (!varies) call_.bytes = call_.in.bytes() * size_;
  if (gathers.has(call_.collective) && rank_ != call_.root) return;
  out_ = {{given.out, output}, size_};
  if (!varies) {
    call_.out = {out_.side.first(call_.bytes, output), call_.in.bytes()};
    return;
  }
  call_.out = listed(false, given);
  if (call_.out[rank_].bytes() != call_.in.bytes())
    fail(Fault::invalid_argument, "the input has {} bytes, but this rank's block has {}",
         call_.in.bytes(), call_.out[rank_].bytes());
  for (int rank = 0; rank < size_ && call_.collective == Collective::allgatherv; ++rank)
    call_.bytes += call_.out[rank].bytes();
}

void Plan::plan_scatter(const Fields& given) {
  const bool varies = call_.collective == Collective::scatterv;
  out_ = {{given.out, output}, 1};
  call_.out = out_.side.buffer;
  if (!varies) call_.bytes = call_.out.bytes() * size_;
  if (rank_ != call_.root) return;
  in_ = {{given.in, input}, size_};
  call_.in =
      varies ? listed(true, given) : Blocks(in_.side.first(call_.bytes, input), call_.out.bytes());
  call_.out = out_.side.first(call_.in[rank_].bytes(), output);
}

void Plan::plan_all_to_all(const Fields& given) {
  in_ = {{given.in, input}, size_};
  out_ = {{given.out, output}, size_};
  call_.in_place = given.is_in_place;
  if (call_.collective != Collective::alltoall) {
    const auto list =
        call_.collective == Collective::alltoallv ? &Plan::listed : &Plan::each_its_own;
    call_.in = (this->*list)(true, given);
    call_.out = (this->*list)(false, given);
    return;
  }
  if (in_.side.count() % size_ != 0)
    fail(Fault::invalid_argument, "the input has {} elements, which {} ranks cannot share equally",
         in_.side.count(), size_);
  call_.bytes = in_.side.bytes();
  call_.in = {in_.side.buffer, call_.bytes / size_};
  call_.out = {out_.side.first(call_.bytes, output), call_.bytes / size_};
  refuse_overlap();
}

Plan::Lists& Plan::lists() {
  if (!lists_) lists_ = std::make_unique<Lists>();
  return *lists_;
}

Blocks Plan::listed(bool is_sent, const Fields& given) {
  const Side& side = (is_sent ? in_ : out_).side;
  std::vector<Buffer>& blocks = lists().blocks[is_sent ? 0 : 1];
  blocks.reserve(size_);
  for (const v1::Block& block : list_in<v1::Block>(given, is_sent)) {
    check_block(block, side.count(), blocks.size(), is_sent ? input : output);
    blocks.push_back(block.count == 0 ? Buffer()
                                      : side.buffer.slice(block.offset * side.element_bytes,
                                                          block.count * side.element_bytes));
  }
  return {{}, blocks.data()};
}

Blocks Plan::each_its_own(bool is_sent, const Fields& given) {
  std::vector<Buffer>& blocks = lists().blocks[is_sent ? 0 : 1];
  std::vector<Side>& sides = lists().sides[is_sent ? 0 : 1];
  for (int rank = 0; rank < size_; ++rank) {
    sides.push_back(is_sent ? Side(list_in<v1::Input>(given, true)[rank].region(), "an input")
                            : Side(list_in<v1::Output>(given, false)[rank].region(), "an output"));
    blocks.push_back(sides.back().buffer);
  }
  return {{}, blocks.data()};
}

Portion Plan::portion(bool is_sent, int block) const {
  const Half& half = is_sent ? in_ : out_;
  if (half.blocks == 0) return {};
  const Blocks& data = is_sent ? call_.in : call_.out;
  const Side& side =
      call_.collective == Collective::alltoallw ? lists_->sides[is_sent ? 0 : 1][block] : half.side;
  const bool is_cut = half.blocks > 1 || data.bytes() == 0;
  const size_t bytes = is_cut ? data[block].bytes() : data.bytes();
  return {.typing = &element_typing,
          .count = static_cast<int64_t>(bytes / side.element_bytes),
          .element_bytes = side.element_bytes,
          .type_number = static_cast<int>(side.element),
          .layout = side.layout.get()};
}

CollectiveArguments Plan::arguments(const Party& party) const {
  std::string_view op_name;
  for (const Combination& combination : combinations)
    if (combination.op == reduction_.op) op_name = combination.name;
  return {.party = party,
          .call = call_,
          .blocks_sent = in_.blocks,
          .blocks_received = out_.blocks,
          .op_name = op_name,
          .plan = this,
          .portion_of = [](const void* plan, bool is_sent, int block) {
            return static_cast<const Plan*>(plan)->portion(is_sent, block);
          }};
}

}  // namespace plumb::api
