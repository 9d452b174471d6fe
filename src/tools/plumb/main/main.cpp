#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>
#include <cstdlib>
#include <list>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumb/command.hpp"
#include "version.hpp"

namespace plumb::tool {
namespace {

// CLI::Range lets it through, since it is neither below nor above anything.
std::string reject_nan(const std::string& text) {
  return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
}

class Subcommand final : public Flags {
 public:
  Subcommand(CLI::App& program, const Registration& registration)
      : parser_(*program.add_subcommand(registration.name, registration.summary)),
        command_(registration.make()) {
    command_->declare(*this);
  }

  void add(const char* name, bool& value, const char* help) override {
    parser_.add_flag(name, value, help);
  }
  void add(const char* name, int64_t& value, int64_t least, int64_t most, const char* help,
           Need need) override {
    qualify(parser_.add_option(name, value, help), need)->check(CLI::Range(least, most));
  }
  void add(const char* name, double& value, double least, double most, const char* help) override {
    qualify(parser_.add_option(name, value, help), optional)
        ->check(reject_nan)
        ->check(CLI::Range(least, most));
  }
  void add(const char* name, std::string& value, const char* help, Need need) override {
    qualify(parser_.add_option(name, value, help), need);
  }
  void add(const char* name, std::vector<std::string>& values, const char* help,
           Need need) override {
    parser_.add_option(name, values, help)->required(need == required);
  }

  const CLI::App& parser() const { return parser_; }
  Command& command() const { return *command_; }

 private:
  static CLI::Option* qualify(CLI::Option* option, Need need) {
    return need == required ? option->required() : option->capture_default_str();
  }

  CLI::App& parser_;
  std::unique_ptr<Command> command_;
};

// Rejects the first word that `parser` could not place, with the nearest that it knows.
void reject_unknown_words(const CLI::App& parser) {
  const std::vector<std::string> unknown = parser.remaining();
  if (unknown.empty()) return;
  std::vector<std::string> known;
  for (const CLI::Option* option : parser.get_options()) known.push_back(option->get_name());
  for (const CLI::App* command : parser.get_subcommands({})) known.push_back(command->get_name());
  const std::vector<std::string_view> views(known.begin(), known.end());
  const std::string word = unknown[0].substr(0, unknown[0].find('='));
  const std::string_view guess = nearest_word(word, views);
  throw CLI::ValidationError(
      fmt::format("'{}' is not expected here; {}", printable(word),
                  guess.empty() ? "--help lists what is" : fmt::format("did you mean {}?", guess)));
}

int run_tool(int count, char** words) {
  CLI::App program("Tools for Plumb, an MPI runtime", "plumb");
  program.set_version_flag("--version", fmt::format("plumb (Plumb) {}", plumb_version));
  program.allow_extras()->require_subcommand(0, 1);
  std::list<Subcommand> subcommands;
  std::map<std::string_view, const Registration*> by_name;
  for (const Registration* one = Registration::first; one; one = one->next)
    by_name[one->name] = one;
  for (const auto& entry : by_name) subcommands.emplace_back(program, *entry.second);

  const auto reject_all_unknown_words = [&] {
    reject_unknown_words(program);
    for (const Subcommand& one : subcommands) reject_unknown_words(one.parser());
  };
  try {
    program.parse(count, words);
  } catch (const CLI::Success& done) {
    return program.exit(done);
  } catch (const CLI::RequiredError&) {
    // The flag that is missing may be there, mistyped.
    reject_all_unknown_words();
    throw;
  }
  reject_all_unknown_words();
  for (const Subcommand& one : subcommands)
    if (one.parser().parsed()) return one.command().run();
  fmt::print(stderr, "{}", program.help());
  return 2;
}

}  // namespace
}  // namespace plumb::tool

int main(int count, char** words) {
  try {
    const int status = plumb::tool::run_tool(count, words);
    if (std::fflush(stdout) != 0) plumb::fail_with_errno("cannot write the output");
    return status;
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "plumb: {}\n", plumb::printable(error.what()));
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "plumb: {}\n", error.what());
    return 1;
  }
}
