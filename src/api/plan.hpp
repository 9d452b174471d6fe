#pragma once

#include "src/api/held_geometry.hpp"
#include "src/api/side.hpp"

namespace plumb::api {

// A public Call, checked and turned into the device's. It keeps no pointer to the caller's lists.
class Plan {
 public:
  // Throws for a bad argument, before anything is sent.
  Plan(const HeldGeometry& held, const v1::Call& call);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  const Call& call() const { return call_; }
  bool calls_application() const { return user_ != nullptr; }
  // For the audit.
  CollectiveArguments arguments(const Party& party) const;
  // Throws what the caller's reduction threw, if it did, and forgets it.
  void check() {
    if (user_ && user_->failure) [[unlikely]]
      std::rethrow_exception(std::exchange(user_->failure, nullptr));
  }

 private:
  // One side of the call.
  struct Half {
    Side side;
    // One for each rank, or 1, or 0 if it means nothing here.
    int blocks = 0;
  };
  struct UserReduction {
    std::shared_ptr<const Internals::OwnReduction> own;
    std::exception_ptr failure;
  };
  // Where blocks vary.
  struct Lists {
    std::vector<Buffer> blocks[2];
    // Where each block has its own layout and type.
    std::vector<Side> sides[2];
  };
  using Fields = Internals::CallFields;

  void plan_reduction(const Fields& given);
  void plan_reduce_scatter(const Fields& given);
  void plan_gather(const Fields& given);
  void plan_scatter(const Fields& given);
  void plan_all_to_all(const Fields& given);
  void bind(const Fields& given);
  void refuse_overlap() const;
  Blocks listed(bool is_sent, const Fields& given);
  Blocks each_its_own(bool is_sent, const Fields& given);
  template <class Item>
  std::span<const Item> list_in(const Fields& given, bool is_sent) const;
  Lists& lists();
  Portion portion(bool is_sent, int block) const;

  const int rank_;
  const int size_;
  Call call_;
  Half in_;
  Half out_;
  Reduction reduction_;
  std::unique_ptr<UserReduction> user_;
  std::unique_ptr<Lists> lists_;
};

}  // namespace plumb::api
