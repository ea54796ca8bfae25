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

TEST(PartialWrite, BracesEndAFunction) {
  EXPECT_EQ(after_writing("int f(int);\nint f(int n)\n{\n  return n;\n}\nint x = f(1);\n",
                          "long f(int n) {\n  return -n;\n}\n"),
            "int f(int);\nlong f(int n) {\n  return -n;\n}\nint x = f(1);\n");
  EXPECT_EQ(after_writing("package a\nfunc (t T) F() {\n\ta()\n}\n", "func (t T) F() {\n\tb()\n}"),
            "package a\nfunc (t T) F() {\n\tb()\n}\n");
}

TEST(PartialWrite, OtherContentIsTheWholeFile) {
  for (const char* content : {"import os\n\ndef a():\n    return 2\n\ndef b():\n    return a()\n",
                              "def a():\n    return 1\n",  // It deletes b.
                              "def c():\n    return 1\n", "X = 1\ndef a():\n    return 2\n", ""})
    EXPECT_EQ(after_writing(kTwoFunctions, content), "not partial") << content;
  EXPECT_EQ(after_writing("def f(a):\n  1\ndef f(b):\n  2\n", "def f(a):\n  3\n"), "not partial");
}

TEST(PartialWrite, OnlyShortTextWithAFunctionIsShortCode) {
  EXPECT_TRUE(is_short_code(kTwoFunctions));
  EXPECT_FALSE(is_short_code("port = f(1)\nSee the guide (page 2).\n"));
  EXPECT_FALSE(is_short_code(std::string(kTwoFunctions) + std::string(3000, '#')));
}

}  // namespace
}  // namespace tenon::test
