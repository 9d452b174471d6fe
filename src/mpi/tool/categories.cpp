#include <algorithm>
#include <array>
#include <numeric>

#include "src/mpi/tool/interface.hpp"

namespace plumb::mpi {
namespace {

// A category holds all the variables or events of one sort.
struct Category {
  std::string_view name;
  std::string_view description;
  enum Sort { control, performance, event } sort;

  int controls() const { return sort == control ? tool::control_count() : 0; }
  int performances() const { return sort == performance ? tool::performance_count() : 0; }
  int events() const { return sort == event ? tool::event_count() : 0; }
};

constexpr std::array categories = {
    Category{"settings", "The PLUMB_* environment variables.", Category::control},
    Category{"counts", "Live objects and messages of this process.", Category::performance},
    Category{"events", "Errors, and the lives of communicators.", Category::event},
};

template <class Body>
int with_category(int index, Body body) {
  return tool::when_initialized([&] {
    if (static_cast<size_t>(index) >= categories.size()) return MPI_T_ERR_INVALID_INDEX;
    return body(categories[index]);
  });
}

int list_members(int members, int room, int* indices) {
  const int listed = std::min(members, room);
  if (room < 0 || (listed > 0 && !indices)) return MPI_T_ERR_INVALID;
  std::iota(indices, indices + listed, 0);
  return MPI_SUCCESS;
}

}  // namespace

int api::T_category_get_num(int* num_cat) {
  return tool::when_initialized([&] { return tool::give(num_cat, int{categories.size()}); });
}

int api::T_category_get_info(int cat_index, char* name, int* name_len, char* desc, int* desc_len,
                             int* num_cvars, int* num_pvars, int* num_categories) {
  return with_category(cat_index, [&](const Category& category) {
    tool::offer_text(name, name_len, category.name);
    tool::offer_text(desc, desc_len, category.description);
    tool::offer(num_cvars, category.controls());
    tool::offer(num_pvars, category.performances());
    tool::offer(num_categories, 0);
    return MPI_SUCCESS;
  });
}

int api::T_category_get_index(const char* name, int* cat_index) {
  return tool::when_initialized([&] {
    if (!name) return MPI_T_ERR_INVALID;
    for (size_t index = 0; index < categories.size(); ++index)
      if (categories[index].name == name) return tool::give(cat_index, static_cast<int>(index));
    return MPI_T_ERR_INVALID_NAME;
  });
}

int api::T_category_get_cvars(int cat_index, int len, int* indices) {
  return with_category(cat_index, [&](const Category& category) {
    return list_members(category.controls(), len, indices);
  });
}

int api::T_category_get_pvars(int cat_index, int len, int* indices) {
  return with_category(cat_index, [&](const Category& category) {
    return list_members(category.performances(), len, indices);
  });
}

int api::T_category_get_num_events(int cat_index, int* num_events) {
  return with_category(cat_index, [&](const Category& category) {
    return tool::give(num_events, category.events());
  });
}

int api::T_category_get_events(int cat_index, int len, int* indices) {
  return with_category(cat_index, [&](const Category& category) {
    return list_members(category.events(), len, indices);
  });
}

int api::T_category_get_categories(int cat_index, int len, int* indices) {
  return with_category(cat_index, [&](const Category&) { return list_members(0, len, indices); });
}

// The categories never change.
int api::T_category_changed(int* stamp) {
  return tool::when_initialized([&] { return tool::give(stamp, 0); });
}

}  // namespace plumb::mpi
