#pragma once

#include <vector>

#include "device/data/layout.hpp"

namespace plumb {

// Appends a layout's description: a few bytes for each entry of its tree, shared parts once.
void encode_layout(const Layout& layout, std::vector<std::byte>& into);

// The reverse, for exactly the bytes of one description. Sizes and bounds are computed afresh, so
// the result is consistent whatever the bytes were. Throws Fault::protocol if they are malformed.
Ref<const Layout> decode_layout(std::span<const std::byte> bytes);

}  // namespace plumb
