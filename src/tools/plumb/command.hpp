#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// A subcommand of `plumb` is one file in this folder:
//
//   class Greet : public Command {
//     void declare(Flags& flags) override { flags.add("--name", name_, "Whom to greet"); }
//     int run() override { ... }
//     std::string name_ = "world";
//   };
//   const Registration greet("greet", "Say hello", make_command<Greet>);
namespace plumb::tool {

// Binds command-line words to variables, whose values on entry are the defaults. A name without
// dashes is a positional argument.
class Flags {
 public:
  enum Need { optional, required };
  virtual void add(const char* name, bool& value, const char* help) = 0;
  virtual void add(const char* name, int64_t& value, int64_t least, int64_t most, const char* help,
                   Need need = optional) = 0;
  virtual void add(const char* name, double& value, double least, double most,
                   const char* help) = 0;
  virtual void add(const char* name, std::string& value, const char* help,
                   Need need = optional) = 0;
  virtual void add(const char* name, std::vector<std::string>& values, const char* help,
                   Need need = optional) = 0;

 protected:
  ~Flags() = default;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Flags& flags) = 0;
  // Returns the exit status. An exception is printed, and gives status 1.
  virtual int run() = 0;
};

template <class Derived>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Derived>();
}

// Adds a subcommand, from a static initialiser.
struct Registration {
  Registration(const char* name, const char* summary, std::unique_ptr<Command> (*make)()) noexcept
      : name(name), summary(summary), make(make), next(first) {
    first = this;
  }
  static inline const Registration* first = nullptr;
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
  const Registration* next;
};

}  // namespace plumb::tool
