// Control variables: the settings that users may set, under their own names.

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "device/core/error.hpp"
#include "src/mpi/base/library.hpp"
#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/tool/interface.hpp"

namespace plumb::mpi {
namespace {

constexpr int longest_text_value = PATH_MAX;

const Setting* control_at(int index) {
  for (const Setting& setting : settings_table())
    if (setting.scope != Setting::internal && index-- == 0) return &setting;
  return nullptr;
}

std::vector<std::string_view> choices_of(const Setting& setting) {
  std::vector<std::string_view> choices;
  for (size_t start = 0; start < setting.range.size(); start += choices.back().size() + 1)
    choices.push_back(setting.range.substr(start, setting.range.find('|', start) - start));
  return choices;
}

// A choice's row is its enumeration.
ToolHandle enumeration_of(const Setting& setting) {
  if (setting.type != Setting::choice) return ToolHandle();
  return reinterpret_cast<ToolHandle>(const_cast<Setting*>(&setting));
}

DatatypeHandle datatype_of(const Setting& setting) {
  if (setting.type == Setting::text) return MPI_CHAR;
  if (setting.type != Setting::integer) return MPI_INT;
  const std::string_view most = setting.range.substr(setting.range.find("..") + 2);
  int value = 0;
  const auto [end, error] = std::from_chars(most.begin(), most.end(), value);
  return error == std::errc() && end == most.end() ? MPI_INT : MPI_COUNT;
}

void read_control(const Setting& setting, void* into) {
  Settings settings;
  const char* given = std::getenv(std::string(setting.name).c_str());
  if (current_runtime)
    settings = current_runtime->settings;
  else if (given && *given)
    settings.set(setting.name, given);

  const std::string& text = settings.text(setting.name);
  if (setting.type == Setting::text) {
    int room = longest_text_value;
    tool::offer_text(static_cast<char*>(into), &room, text);
  } else if (setting.type == Setting::choice) {
    const std::vector<std::string_view> choices = choices_of(setting);
    *static_cast<int*>(into) = std::find(choices.begin(), choices.end(), text) - choices.begin();
  } else if (setting.type == Setting::flag && text == setting.range) {
    *static_cast<int*>(into) = 2;
  } else if (datatype_of(setting) == MPI_INT) {
    *static_cast<int*>(into) = static_cast<int>(settings.integer(setting.name));
  } else {
    *static_cast<int64_t*>(into) = settings.integer(setting.name);
  }
}

std::string written_text(const Setting& setting, const void* from) {
  const auto* text = static_cast<const char*>(from);
  if (setting.type == Setting::text) return {text, strnlen(text, longest_text_value - 1)};
  if (datatype_of(setting) == MPI_COUNT) return std::to_string(*static_cast<const int64_t*>(from));
  const int value = *static_cast<const int*>(from);
  if (setting.type == Setting::flag && value == 2 && !setting.range.empty())
    return std::string(setting.range);
  if (setting.type != Setting::choice) return std::to_string(value);
  const std::vector<std::string_view> choices = choices_of(setting);
  return std::string(static_cast<size_t>(value) < choices.size() ? choices[value] : "");
}

template <class Body>
int with_control(ToolHandle handle, const void* buffer, Body body) {
  return tool::when_initialized([&] {
    const auto found = tool::state().controls.find(handle);
    if (found == tool::state().controls.end()) return MPI_T_ERR_INVALID_HANDLE;
    if (!buffer) return MPI_T_ERR_INVALID;
    try {
      return body(*control_at(found->second));
    } catch (const Error&) {
      return MPI_T_ERR_INVALID;
    }
  });
}

template <class Body>
int with_enumeration(ToolHandle enumeration, Body body) {
  return tool::when_initialized([&] {
    for (const Setting& setting : settings_table())
      if (enumeration && enumeration_of(setting) == enumeration) return body(setting);
    return MPI_T_ERR_INVALID_HANDLE;
  });
}

}  // namespace

int tool::control_count() {
  int count = 0;
  for (const Setting& setting : settings_table()) count += setting.scope != Setting::internal;
  return count;
}

int api::T_enum_get_info(ToolHandle enumtype, int* num, char* name, int* name_len) {
  return with_enumeration(enumtype, [&](const Setting& setting) {
    tool::offer(num, static_cast<int>(choices_of(setting).size()));
    tool::offer_text(name, name_len, setting.name);
    return MPI_SUCCESS;
  });
}

int api::T_enum_get_item(ToolHandle enumtype, int index, int* value, char* name, int* name_len) {
  return with_enumeration(enumtype, [&](const Setting& setting) {
    const std::vector<std::string_view> choices = choices_of(setting);
    if (static_cast<size_t>(index) >= choices.size()) return MPI_T_ERR_INVALID_ITEM;
    tool::offer(value, index);
    tool::offer_text(name, name_len, choices[index]);
    return MPI_SUCCESS;
  });
}

int api::T_cvar_get_num(int* num_cvar) {
  return tool::when_initialized([&] { return tool::give(num_cvar, tool::control_count()); });
}

int api::T_cvar_get_info(int cvar_index, char* name, int* name_len, int* verbosity,
                         DatatypeHandle* datatype, ToolHandle* enumtype, char* desc, int* desc_len,
                         int* bind, int* scope) {
  return tool::when_initialized([&] {
    const Setting* setting = control_at(cvar_index);
    if (!setting) return MPI_T_ERR_INVALID_INDEX;
    tool::offer_text(name, name_len, setting->name);
    tool::offer<int>(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    tool::offer(datatype, datatype_of(*setting));
    tool::offer(enumtype, enumeration_of(*setting));
    tool::offer_text(desc, desc_len, setting->help);
    tool::offer<int>(bind, MPI_T_BIND_NO_OBJECT);
    tool::offer<int>(scope,
                     setting->scope == Setting::job ? MPI_T_SCOPE_ALL_EQ : MPI_T_SCOPE_LOCAL);
    return MPI_SUCCESS;
  });
}

int api::T_cvar_get_index(const char* name, int* cvar_index) {
  return tool::when_initialized([&] {
    if (!name) return MPI_T_ERR_INVALID;
    for (int index = 0; const Setting* setting = control_at(index); ++index)
      if (setting->name == name) return tool::give(cvar_index, index);
    return MPI_T_ERR_INVALID_NAME;
  });
}

int api::T_cvar_handle_alloc(int cvar_index, void* /*obj_handle*/, ToolHandle* handle, int* count) {
  return tool::when_initialized([&] {
    const Setting* setting = control_at(cvar_index);
    if (!setting) return MPI_T_ERR_INVALID_INDEX;
    if (!handle) return MPI_T_ERR_INVALID;
    const auto made = tool::state().new_handle();
    tool::state().controls[made] = cvar_index;
    tool::offer(count, setting->type == Setting::text ? longest_text_value : 1);
    return tool::give(handle, made);
  });
}

int api::T_cvar_handle_free(ToolHandle* handle) {
  return tool::when_initialized([&] {
    if (!handle || tool::state().controls.erase(*handle) == 0) return MPI_T_ERR_INVALID_HANDLE;
    return tool::give(handle, ToolHandle());
  });
}

int api::T_cvar_read(ToolHandle handle, void* buf) {
  return with_control(handle, buf, [&](const Setting& setting) {
    read_control(setting, buf);
    return MPI_SUCCESS;
  });
}

// Settings are read once, from the environment, when MPI starts.
int api::T_cvar_write(ToolHandle handle, const void* buf) {
  return with_control(handle, buf, [&](const Setting& setting) {
    if (library().running) return MPI_T_ERR_CVAR_SET_NOT_NOW;
    const std::string text = written_text(setting, buf);
    Settings().set(setting.name, text);
    if (setenv(std::string(setting.name).c_str(), text.c_str(), 1) != 0) return MPI_T_ERR_MEMORY;
    return MPI_SUCCESS;
  });
}

}  // namespace plumb::mpi
