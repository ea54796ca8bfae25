#include "support.hpp"
#include "tenon/tools/model_help/model_help.hpp"

namespace tenon::test {
namespace {

std::string after_writing(std::string_view text, std::string_view content) {
  const std::optional<PartialWrite> write = as_partial_write(text, content);
  return write ? write->text : "not partial";
}

constexpr std::string_view kTwoFunctions =
    "import os\n\ndef a():\n    return 1\n\ndef b():\n    return a()\n";

TEST(PartialWrite, AFunctionReplacesItsNamesakeAndBringsItsImports) {
  EXPECT_EQ(after_writing(kTwoFunctions, "import re\ndef a():\n    return 2\n"),
            "import re\nimport os\n\ndef a():\n    return 2\n\ndef b():\n    return a()\n");
}

TEST(PartialWrite, AMethodGetsItsMarginAndKeepsItsDocstring) {
  EXPECT_EQ(after_writing("class A:\n    @x\n    def f(self):\n        \"\"\"One.\n        "
                          "Two.\"\"\"\n        return 1\n\n    n = 1\n",
                          "def f(self):\n    return 2\n"),
            "class A:\n    @x\n    def f(self):\n        \"\"\"One.\n        Two.\"\"\"\n        "
            "return 2\n\n    n = 1\n");
}

TEST(PartialWrite, CodeInAStringIsNoDefinition) {
  const std::string fixed = "def a():\n    return 2\n";
  for (const std::string quote : {"'''", R"(""")"}) {
    const std::string sample = fmt::format("S = {0}\ndef a():\n    return 1\n{0}\n", quote);
    EXPECT_EQ(after_writing("def a():\n    return 1\n" + sample, fixed), fixed + sample);
    EXPECT_EQ(after_writing(sample + "def a():\n    return 1\n", fixed), sample + fixed);
    EXPECT_TRUE(dropped_functions(sample, fixed).empty());
    EXPECT_EQ(dropped_functions(fixed, sample), std::vector<std::string>{"a"});
  }
}

TEST(PartialWrite, QuotesThatOpenNoStringHideNoFunction) {
  for (const char* line : {"x = 1  # '''", R"(x = "'''")", R"(x = '''a\'''b''')", "// '''"}) {
    const std::string text = fmt::format("{0}\ndef a():\n    return 1\n{0}\n", line);
    EXPECT_EQ(dropped_functions(text, "x = 2\n"), std::vector<std::string>{"a"}) << line;
  }
}

TEST(PartialWrite, QuotesThatOpenNoStringLeaveAFunctionReplaceable) {
  for (const char* line : {"x = 1  # '''", R"(x = "'''")", R"(x = '''a"""b''')"}) {
    EXPECT_EQ(after_writing(fmt::format("def a():\n    {}\nY = 1\n", line), "def a():\n    pass\n"),
              "def a():\n    pass\nY = 1\n")
        << line;
  }
}

TEST(PartialWrite, BracesEndAFunction) {
  EXPECT_EQ(after_writing("int f(int);\nint f(int n)\n{\n  return n;\n}\nint x = f(1);\n",
                          "long f(int n) {\n  return -n;\n}\n"),
            "int f(int);\nlong f(int n) {\n  return -n;\n}\nint x = f(1);\n");
  EXPECT_EQ(after_writing("package a\nfunc (t T) F() {\n\ta()\n}\n", "func (t T) F() {\n\tb()\n}"),
            "package a\nfunc (t T) F() {\n\tb()\n}\n");
}

TEST(PartialWrite, ANewFunctionGoesBesideItsNeighbour) {
  EXPECT_EQ(after_writing(kTwoFunctions, "def c():\n    return 3\n"),
            std::string(kTwoFunctions) + "\n\ndef c():\n    return 3\n");
  EXPECT_EQ(after_writing("int x;\nint f() {\n  a;\n}\nint z;\n",
                          "int e() {\n  b;\n}\nint f() {\n  c;\n}\nint g() {\n  d;\n}\n"),
            "int x;\nint e() {\n  b;\n}\n\nint f() {\n  c;\n}\n\nint g() {\n  d;\n}\nint z;\n");
}

TEST(PartialWrite, CommentsAreAddedAndDecoratorsAreReplaced) {
  const std::string other = "@login\ndef a():\n    pass\n";
  EXPECT_EQ(after_writing(other + "# Old\n@get(1)\ndef b():\n    pass\n",
                          "# New\n@login\n@get(2)\ndef b():\n    pass\n"),
            other + "# Old\n# New\n@login\n@get(2)\ndef b():\n    pass\n");
}

TEST(PartialWrite, AClassSaysWhichMethodIsMeant) {
  const std::string first = "class A:\n  def f(self):\n    1\nclass B:\n  def g(self):\n    2\n";
  const std::string text = first + "  def f(self):\n    3\n";
  EXPECT_EQ(after_writing(text, "class B:\n  def f(self):\n    4\n"),
            first + "  def f(self):\n    4\n");
  EXPECT_EQ(after_writing(text, "def f(self):\n  4\n"), "not partial");
  EXPECT_EQ(after_writing(text, "def h(self):\n  4\n"), "not partial");
}

TEST(PartialWrite, JavaScriptHasMethodsAndArrows) {
  const std::string arrow = "const f = (a) => {\n  x;\n};\n";
  const std::string type = "class A {\n  g(a) {\n    y;\n  }\n}\n";
  EXPECT_EQ(after_writing(arrow + type, "g(a) {\n  z;\n}\n"),
            arrow + "class A {\n  g(a) {\n    z;\n  }\n}\n");
  EXPECT_EQ(after_writing(arrow + type, "const f = () => {\n  z;\n};\n"),
            "const f = () => {\n  z;\n};\n" + type);
}

TEST(PartialWrite, ALineAtTheMarginLeavesNoOldTail) {
  EXPECT_EQ(after_writing("X = 1\ndef f():\n  a\n# b\n  c\n# End\n", "def f():\n  d\n"),
            "X = 1\ndef f():\n  d\n# End\n");
  EXPECT_EQ(after_writing("X = 1\ndef f():\n  a = \"\"\"\nb\n\"\"\"\n  c\n", "def f():\n  d\n"),
            "not partial");
  EXPECT_EQ(after_writing("int x;\nint f() {\n  a;\nend:\n  b;\n}\n", "int f() {\n  c;\n}\n"),
            "not partial");
}

TEST(PartialWrite, OtherContentIsTheWholeFile) {
  for (const char* content :
       {"import os\n\ndef a():\n    return 2\n\ndef b():\n    return a()\n",
        "def a():\n    return 1\n\ndef c():\n    return a()\n",  // A new name.
        "def a():\n    return 2\n@a.setter\ndef a(x):\n    pass\n",
        "X = 1\ndef a():\n    return 2\n", ""})
    EXPECT_EQ(after_writing(kTwoFunctions, content), "not partial") << content;
}

TEST(PartialWrite, ASlipIsRefusedUnlessTheModelMayDelete) {
  const std::vector<std::array<std::string_view, 3>> slips = {
      {"a.py", kTwoFunctions, "def a():\n    return 1\n"},
      {"a.py", kTwoFunctions, "def a():\n    return 2\nprint(a())\n"},
      {"a.py", kTwoFunctions, "X = 1\n"},
      {"a.toml", "[a]\nb = 1\nc = 2\nd = 3\ne = 4\n", "[a]\nb = 5\n"},
      {"a.md", "# A\nb\nc\nd\n```\ne\n```\n", "# A\nb\nC\nd\n"}};
  for (const auto& [name, text, content] : slips) {
    EXPECT_THROW(interpret_write(std::string(name), text, content, false), ToolError) << content;
    EXPECT_FALSE(interpret_write(std::string(name), text, content, true)) << content;
  }
  EXPECT_FALSE(
      interpret_write("a.py", "def a():\n    return 1\n", "def b():\n    return 1\n", false));
  EXPECT_FALSE(interpret_write("a.md", "Do (now):\n  a\nb\n", "Do (later):\n  a\nb\n", false));
}

TEST(PartialWrite, OnlyShortTextWithAFunctionIsShortCode) {
  EXPECT_TRUE(is_short_code(kTwoFunctions));
  EXPECT_FALSE(is_short_code("port = f(1)\nSee the guide (page 2).\n"));
  EXPECT_FALSE(is_short_code(std::string(kTwoFunctions) + std::string(3000, '#')));
}

}  // namespace
}  // namespace tenon::test
