// The compiled part of fmt. Debian ships it only as a shared library, which would load libstdc++
// into plumbrun and add a millisecond to the start of every job.
#include <fmt/format-inl.h>

namespace fmt::detail {

template char decimal_point_impl<char>(locale_ref);
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);

}  // namespace fmt::detail
