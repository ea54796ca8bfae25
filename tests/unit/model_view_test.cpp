// The pure parts of what a model sees: plain output, pages as Markdown, and placeholders.
#include <gtest/gtest.h>

#include "tenon/core/plain_output.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/support/lost_lines.hpp"
#include "tenon/tools/web/html_markdown.hpp"

namespace tenon {
namespace {

using TextPairs = std::initializer_list<std::pair<const char*, const char*>>;

TEST(PlainOutput, KeepsWhatWouldStayOnTheScreenHoweverItArrives) {
  for (const auto& [written, shown] : TextPairs{
           {"\x1b[1;31mred\x1b(B\x1b[m\n", "red\n"},
           {"a\n1%\r50%\r100%\nb\n", "a\n100%\nb\n"},
           {"1%\r100%\r", "100%"},
           {"a\r\nb\r\n", "a\r\nb\r\n"},
           {"1%\x1b[2K\x1b[1Gdone\n", "done\n"},
           {"top\na 1\nb 1\n\x1b[2Aa 2\nb 2\n", "top\na 2\nb 2\n"},
           {"top\nold\n\x1b[2K\x1b[1A\x1b[2K\x1b[Gnew\n", "top\nnew\n"},
           {"one\ntwo\n\x1b[2Abar\x1b[2Bend\n", "bar\ntwo\nend\n"},
           {"wait |\b/\b中\b\b done", "wait done"},
           {"\x1b]8;;http://a\x1b\\link\x1b]8;;\a.", "link."},
           {"a\x1b]never ended\nb", "a]never ended\nb"},
       }) {
    EXPECT_EQ(PlainOutput::of(written), shown);
    PlainOutput output;
    std::string pieces;
    for (const char byte : std::string_view(written)) pieces += output.add({&byte, 1});
    EXPECT_EQ(pieces + output.finish(), shown);
  }
}

TEST(HtmlMarkdown, KeepsTheContentAndItsStructure) {
  for (const auto& [html, markdown] : TextPairs{
           {"<title>A &amp; B</title><h2>C<a href=#c>¶</a></h2>", "Title: A & B\n\n## C"},
           {"<p>a\n <b>b </b><i>c</i><br>d<p>e", "a **b** *c*\nd\n\ne"},
           {"<ul><li>a<ol start=3><li>b<li><p>c</ol><li>d</ul>", "- a\n  3. b\n  4. c\n- d"},
           {"<pre><code class='language-py'>if a &lt; b:\n    <b>```</b>\n</code></pre>",
            "````py\nif a < b:\n    ```\n````"},
           {"<table><tr><th>a<th>b<tr><td>1|2<td><code>x</code></table>",
            "| a | b |\n|---|---|\n| 1\\|2 | `x` |"},
           {"<table><tr><td rowspan=2>a<td>b<tr><td>c</table>", "| a | b |\n|---|---|\n| a | c |"},
           {"<script src='a'/><h3><button>Why?</button></h3>1<sup>3</sup>5 <math "
            "alttext='a/b'>ab</math>",
            "### Why?\n\n1<sup>3</sup>5 $a/b$"},
           {"<meta http-equiv=Refresh content='0; URL=/new'>",
            "This page leads on to http://site.test/new"},
           {"<table><tr><td><h1>a</h1><td>b</table>", "# a\n\nb"},
           {"<blockquote><p>a<p>b</blockquote>", "> a\n> \n> b"},
           {"<a href='../x y'>a</a> <a href='javascript:b()'>b</a>",
            "[a](http://site.test/x%20y) b"},
           {"<img alt=a src=/a.png><img alt='' src=b.png><img src='data:image/png;base64,AA'>",
            "![a](http://site.test/a.png)"},
           {"<nav>x</nav><div role=navigation>x</div><p hidden>x<p style='display: none'>x</p>"
            "<style>x</style><template>x</template><!--x--><main><aside>a</aside></main><footer>x",
            "a"},
           {"<form><my-tag>a</my-tag></form><div role=tabpanel hidden>b</div>", "a\n\nb"},
       })
    EXPECT_EQ(html_to_markdown(html, "http://site.test/docs/page"), markdown);
}

TEST(HtmlMarkdown, DeepContentBecomesPlainText) {
  for (const char* opening : {"<div>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<x-y>"}) {
    const std::string html = join(std::vector<std::string>(2000, opening), "") + "needle";
    EXPECT_TRUE(contains(html_to_markdown(html, "http://site.test/"), "needle"));
  }
}

TEST(Placeholders, AreFoundInEnglishAndChineseButOrdinaryCommentsAreNot) {
  const std::string before = join(std::vector<std::string>(20, "code"), "\n");
  for (const char* line : {"# rest unchanged",
                           "Rest unchanged.",
                           "The rest of the document is unchanged.",
                           "其余内容保持不变。",
                           "_(rest unchanged)_",
                           "> rest unchanged",
                           "<rest unchanged>",
                           "# 保留原有代码",
                           "# 其余同前",
                           "# 略",
                           "# ... 其他 ...",
                           "# existing code",
                           "{/* existing JSX */}",
                           "# remaining functions identical",
                           "# [146 more lines]",
                           "// ... existing code ...",
                           "/* Rest of the file remains the same */",
                           "<!-- other sections as before -->",
                           "# (remaining 147 lines omitted)",
                           "-- unchanged",
                           "... rest of code here",
                           "{/* existing components */ ...}",
                           "// ...",
                           "# Keep existing functions",
                           "pass  # previous implementation unchanged",
                           "[rest of the document]",
                           "# omitted for brevity",
                           "# 其余不变",
                           "// 其他代码保持不变",
                           "# ...省略...",
                           "<!-- 以下内容同上 -->",
                           "（其余部分略）",
                           "// ... 原有代码 ...",
                           "# 此处省略一百行",
                           "# 其餘代碼不變"})
    EXPECT_EQ(find_placeholder(before, line), line);
  for (const char* line : {"# Returns the input unchanged if it is valid",
                           "first, *rest = items",
                           "# the rest of the string is the name",
                           "...",
                           "// REST API client",
                           "# Other modules import this",
                           "print('rest unchanged')",
                           "# 如果输入为空则返回值保持不变",
                           "# 处理其他情况",
                           "// Loading...",
                           "f(...rest)",
                           "...rest,",
                           "*rest,",
                           "[dependencies]",
                           "[first, ...rest] = lines;",
                           "...rest } = props;",
                           "...rest: string[]",
                           "(first, ...rest)",
                           "#include \"rest/config.h\"",
                           "#define UNCHANGED 0",
                           "## REST API routes",
                           "// REST client config",
                           "'No changes',",
                           "'Loading more content...',",
                           "* Fixed truncated output",
                           "# Skip the rest of the file",
                           "'内容不能相同',",
                           "# 不变量",
                           "# 文件未修改",
                           "return rest",
                           "# More tests"})
    EXPECT_EQ(find_placeholder(before, line), "");
  EXPECT_EQ(find_placeholder(before, before + "\n# rest unchanged"), "");
  EXPECT_EQ(find_placeholder(before + "\n# rest unchanged", "# rest unchanged"), "");
}

}  // namespace
}  // namespace tenon
