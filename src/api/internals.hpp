#pragma once

#include "device/core/settings.hpp"
#include "plumb/device.hpp"

// This folder implements include/plumb: it checks arguments, turns them into the device's terms,
// and turns the device's errors into public ones.
namespace plumb::v1 {

struct Internals {
  using DeviceState = Device::State;
  using GeometryState = Geometry::State;
  using RequestState = Request::State;
  using TableState = AlgorithmTable::State;
  using CallFields = Call::Fields;
  using TransferFields = Transfer::Fields;
  using TransferHalf = Transfer::Half;
  using TransferKind = Transfer::Kind;
  using OwnReduction = Reduction::Own;

  // Empty for a barrier.
  static const std::optional<CallFields>& fields(const Call& call) { return call.fields_; }
  static Collective collective(const Call& call) {
    return call.fields_ ? call.fields_->collective : Collective::barrier;
  }
  static std::string_view algorithm(const Call& call) { return call.algorithm_; }
  static const TransferFields& fields(const Transfer& transfer) { return transfer.fields_; }
  static Combine how(const Reduction& reduction) { return reduction.how_; }
  static const std::shared_ptr<const OwnReduction>& own(const Reduction& reduction) {
    return reduction.own_;
  }
  static const auto& values(const Settings& settings) { return settings.values_; }
  static const auto& list(const Ranks& ranks) { return ranks.list_; }
  static const auto& range(const Ranks& ranks) { return ranks.range_; }

  static RequestState*& state(Request& request) { return request.state_; }
  static std::unique_ptr<GeometryState>& state(Geometry& geometry) { return geometry.state_; }
  [[gnu::visibility("hidden")]] static Geometry geometry(std::unique_ptr<GeometryState> state);
  [[gnu::visibility("hidden")]] static std::unique_ptr<Device> device(
      std::unique_ptr<DeviceState> state);
  static DeviceState& state(Device& device) { return *device.state_; }
  static AlgorithmTable table(std::shared_ptr<const TableState> state) {
    return AlgorithmTable(std::move(state));
  }
};

}  // namespace plumb::v1

namespace plumb::api {

using v1::Internals;
using HeldGeometry = Internals::GeometryState;
using Pending = Internals::RequestState;

// `base`, with those on top.
Settings settings_with(const v1::Settings& given, Settings base = Settings::from_environment());

}  // namespace plumb::api
