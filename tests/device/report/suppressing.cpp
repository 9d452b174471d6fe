#include <gtest/gtest.h>

#include "device/core/error.hpp"
#include "src/audit/report/suppressions.hpp"

namespace plumb::audit {
namespace {

using namespace std::string_literals;

constexpr std::string_view known_kinds[] = {"communicator", "op", "error handler", "info"};

// The rules as "line kind|pattern;", or the complaint.
std::string parsed(std::string_view content) {
  try {
    std::string text;
    for (const Suppression& rule : parse_suppressions(content, "known.supp", known_kinds))
      text += fmt::format("{} {}|{};", rule.line, rule.kind, rule.pattern);
    return text;
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Suppressions, AFileReadsTheSameHoweverItWasSaved) {
  for (const std::string_view content :
       {"version 1\n\nop f\n* g*\n", "version 1\r\n\r\nop f\r\n* g*", "version 1\r\rop f\r* g*\r",
        "\xef\xbb\xbfversion 1\n \t\n  OPS\tf \n* \"g*\" # why\n\n",
        "# no version\n\nop\xc2\xa0 f\n* g*\n"})
    EXPECT_EQ(parsed(content), "3 op|f;4 *|g*;") << content;
  EXPECT_EQ(parsed("\xff\xfeo\0p\0 \0\xe9\0=\xd8\0\xde\r\0\n\0"s), "1 op|é😀;");
  EXPECT_EQ(parsed("\xfe\xff\0o\0p\0 \0f"s), "1 op|f;");
  EXPECT_EQ(parsed("error-handler a\nerror_handler b\nerror handler {lambda#1}"),
            "1 error handler|a;2 error handler|b;3 error handler|{lambda#1};");
  EXPECT_EQ(parsed(""), "");
}

TEST(Suppressions, AKindMayBeCopiedFromTheReport) {
  EXPECT_EQ(parsed("info objects f\ninfo object  g\ninfo object"),
            "1 info|f;2 info|g;3 info|object;");
}

TEST(Suppressions, ABadLineIsNamed) {
  const std::string at = "suppression file known.supp, line 2: ";
  EXPECT_EQ(parsed("op f\ncomunicator f"),
            at + "\"comunicator\" is no kind of leak; did you mean \"communicator\"?");
  EXPECT_EQ(parsed("\r\nop\r\n"),
            at + "\"op\" needs a function, file or library after it, or * for all");
  EXPECT_EQ(parsed("\nversion 3"),
            at + "it says \"version 3\", but this Plumb reads versions 1 and 2");
  EXPECT_EQ(parsed("\no\0p\0"s), at + "this is not text; save it as UTF-8");
  EXPECT_TRUE(
      parsed("\n\x1b[2Jopen_all_files").starts_with(at + "\"\\x1b[2Jopen_all_files\" is no kind"));
}

TEST(Suppressions, APatternNamesAnyPartOfAnyFrame) {
  const Subject leak{"op",
                     "MPI_Op_create",
                     "",
                     {{"/lib/libfoo.so.3", "", 1, "Foo::operator[]"},
                      {"/bin/app", "", 2, "main", "/src/app/main.c", 12}}};
  for (const char* pattern : {"*", "libfoo*", "Foo::operator[]", "main.c", "main.c:12", "ma?n",
                              "/src/*", "*/app/*.c:12", "MPI_Op_create"})
    EXPECT_TRUE((Suppression{1, "op", pattern}.matches(leak))) << pattern;
  for (const char* pattern : {"libfoo", "main.c:1", "mai", "Main", "*.h", "*:0"})
    EXPECT_FALSE((Suppression{1, "*", pattern}.matches(leak))) << pattern;
  EXPECT_FALSE((Suppression{1, "communicator", "*"}.matches(leak)));
}

bool silences(std::string_view file, const Stack& stack) {
  return parse_suppressions(file, "", known_kinds)
      .at(0)
      .matches({"op", "MPI_Op_create", "", stack});
}

TEST(Suppressions, ByLeavesTheLeaksOfALibrarysCallbacks) {
  const Frame library{"/lib/libpetsc.so", "", 1, "KSPSolve"};
  const Frame own{"/bin/app", "", 2, "monitor", "/src/main.c", 12};
  EXPECT_TRUE(silences("version 2\n* by libpetsc*", {library, own}));
  EXPECT_FALSE(silences("version 2\n* BY libpetsc*", {own, library}));
  EXPECT_TRUE(silences("version 2\n* libpetsc*", {own, library}));
  EXPECT_EQ(parsed("version 2\nop by"),
            "suppression file known.supp, line 2: \"op\" needs a function, file or library after "
            "it, or * for all");
}

TEST(Suppressions, ANameMayBeCopiedFromTheReport) {
  const Frame frame{"/lib/libfoo.so", "", 0x1f, "Grid<" + std::string(80, 'x') + ">::make"};
  for (const char* line :
       {"op Grid<>::make", "op libfoo.so+0x1f", "op Grid<>::make (libfoo.so+0x1f)"})
    EXPECT_TRUE(silences(line, {frame})) << line;
}

TEST(Suppressions, Version1MeansWhatItMeant) {
  Stack deep(20, {"/bin/app", "", 1, "inner"});
  deep.push_back({"/bin/app", "", 2, "outer"});
  EXPECT_FALSE(silences("op outer", deep));
  EXPECT_TRUE(silences("version 2\nop outer", deep));
  deep[0].is_inlined = true;
  EXPECT_TRUE(silences("op outer", deep));
  EXPECT_EQ(parsed("op by f"), "1 op|by f;");
  EXPECT_FALSE(silences("op *0x*", deep));
}

}  // namespace
}  // namespace plumb::audit
