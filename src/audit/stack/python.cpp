#include "src/audit/stack/python.hpp"

#include <algorithm>
#include <array>
#include <memory>

// All are in Python's public API. They are null in a process without an interpreter.
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] void* PyGILState_GetThisThreadState();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void PyGILState_Release(int state);
[[gnu::weak]] void* PyThreadState_GetFrame(void* thread);
[[gnu::weak]] void* PyFrame_GetBack(void* frame);
[[gnu::weak]] void* PyFrame_GetCode(void* frame);
[[gnu::weak]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak]] void* PyUnicode_EncodeFSDefault(void* text);
[[gnu::weak]] char* PyBytes_AsString(void* bytes);
[[gnu::weak]] void PyErr_Fetch(void** type, void** value, void** traceback);
[[gnu::weak]] void PyErr_Restore(void* type, void* value, void* traceback);
[[gnu::weak]] void Py_IncRef(void* object);
[[gnu::weak]] void Py_DecRef(void* object);
}
#pragma GCC visibility pop

namespace plumb::audit {
namespace {

// Holds the interpreter's lock, and keeps aside an exception that is on its way.
class InInterpreter {
 public:
  InInterpreter() : state_(PyGILState_Ensure()) { PyErr_Fetch(&type_, &value_, &traceback_); }
  InInterpreter(const InInterpreter&) = delete;
  InInterpreter& operator=(const InInterpreter&) = delete;
  ~InInterpreter() {
    PyErr_Restore(type_, value_, traceback_);
    PyGILState_Release(state_);
  }

 private:
  int state_;
  void* type_ = nullptr;
  void* value_ = nullptr;
  void* traceback_ = nullptr;
};

struct DropReference {
  void operator()(void* object) const { Py_DecRef(object); }
};
using PythonObject = std::unique_ptr<void, DropReference>;

std::string attribute_text(void* object, const char* name) {
  const PythonObject text(PyObject_GetAttrString(object, name));
  const PythonObject bytes(text ? PyUnicode_EncodeFSDefault(text.get()) : nullptr);
  return bytes ? PyBytes_AsString(bytes.get()) : "";
}

}  // namespace

bool PythonStacks::is_in_process() { return &PyThreadState_GetFrame != nullptr; }

bool PythonStacks::runs_this_thread() {
  return is_in_process() && Py_IsInitialized() != 0 && PyGILState_GetThisThreadState();
}

PythonStacks::Id PythonStacks::current() {
  if (!runs_this_thread()) return 0;
  const InInterpreter inside;
  // To make a frame's object may collect garbage, and so call MPI. The mutex is taken after that.
  std::array<Step, most_frames> steps;
  size_t depth = 0;
  for (PythonObject frame(PyThreadState_GetFrame(PyGILState_GetThisThreadState()));
       frame && depth < steps.size(); frame.reset(PyFrame_GetBack(frame.get())))
    steps[depth++] = {0, PythonObject(PyFrame_GetCode(frame.get())).get(),
                      PyFrame_GetLineNumber(frame.get())};
  const std::lock_guard guard(mutex_);
  Id id = 0;
  for (size_t index = 0; index < depth; ++index) {
    const Id longer = extend({id, steps[index].code, steps[index].line});
    if (longer == 0) break;
    id = longer;
  }
  return id;
}

PythonStacks::Id PythonStacks::extend(const Step& step) {
  if (const auto known = ids_.find(step); known != ids_.end()) return known->second;
  if (nodes_.size() >= (step.callees == 0 ? 2 * most_nodes : most_nodes)) return 0;
  if (const auto [function, is_new] = functions_.try_emplace(step.code); is_new) {
    Py_IncRef(step.code);
    function->second = {.module = std::string(python_module),
                        .function = attribute_text(step.code, "co_name"),
                        .file = attribute_text(step.code, "co_filename")};
  }
  const auto id = static_cast<Id>(nodes_.size() + 1);
  nodes_.push_back({step, step.callees == 0 ? id : nodes_[step.callees - 1].innermost});
  return ids_[step] = id;
}

Stack PythonStacks::stack(Id id) const {
  const std::lock_guard guard(mutex_);
  Stack stack;
  for (; id != 0 && id <= nodes_.size(); id = nodes_[id - 1].step.callees) {
    const Step& step = nodes_[id - 1].step;
    stack.emplace_back(functions_.at(step.code)).line = std::max(step.line, 1);
  }
  std::reverse(stack.begin(), stack.end());
  return stack;
}

PythonStacks::Id PythonStacks::innermost(Id id) const {
  const std::lock_guard guard(mutex_);
  return id != 0 && id <= nodes_.size() ? nodes_[id - 1].innermost : 0;
}

}  // namespace plumb::audit
