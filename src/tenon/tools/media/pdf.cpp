#include "tenon/tools/media/pdf.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "tenon/core/make_error.hpp"
#include "tenon/core/text.hpp"
#include "tenon/tools/media/image_scaling.hpp"

namespace tenon {
namespace {

class Poppler {
 public:
  Poppler(ToolEnvironment& env, std::string_view bytes, std::stop_token stop)
      : env_(env), input_(memory_file(bytes)), stop_(std::move(stop)) {}

  std::size_t count_pages() const {
    constexpr std::string_view kField = "\nPages:";
    const std::string facts = "\n" + run({"pdfinfo", "-"});
    const std::size_t at = facts.rfind(kField);  // A title before it may have the same words.
    return at == std::string::npos ? 0 : std::strtoul(&facts[at + kField.size()], nullptr, 10);
  }

  /// A form feed ends each page.
  std::string text(std::size_t first, std::size_t last) const {
    return run({"pdftotext", "-layout", "-enc", "UTF-8", "-f", std::to_string(first), "-l",
                std::to_string(last), "-", "-"});
  }

  std::string picture(std::size_t page) const {
    return run({"pdftoppm", "-png", "-singlefile", "-scale-to", std::to_string(kMaxImageSide), "-f",
                std::to_string(page), "-"});
  }

 private:
  static constexpr std::chrono::seconds kMaxTime{60};
  static constexpr std::size_t kMaxOutput = 32'000'000;

  std::string run(std::vector<std::string> argv) const {
    const auto program = env_.sandbox.find_own_program(argv.front());
    if (!program)
      throw tool_error("Reading a PDF needs {}. Ask the user to install the package poppler-utils.",
                       argv.front());
    argv.front() = *program;
    seek_to(input_.get(), 0);
    const Fd errors = memory_file();
    std::string output;
    const CommandEnd end = env_.sandbox.run_program(
        {argv, {&env_.areas.workspace(), {"."}}}, {false, {}, {}, input_.get(), errors.get()},
        deadline_, stop_,
        [&](std::string_view bytes) { return output.append(bytes).size() <= kMaxOutput; });
    if (end.kind == CommandEnd::Kind::timed_out || output.size() > kMaxOutput)
      throw tool_error(
          "Reading the PDF took more than {} seconds or produced more than {}. Choose fewer "
          "`pages`.",
          kMaxTime.count(), human_size(kMaxOutput));
    if (end.kind != CommandEnd::Kind::exited || !end.status.ok())
      throw tool_error("The PDF can't be read: {}\nIf it is text, set `raw`.",
                       trim(read_from_start(errors.get(), 400)));
    return output;
  }

  ToolEnvironment& env_;
  Fd input_;
  std::stop_token stop_;
  Deadline deadline_ = Clock::now() + kMaxTime;
};

/// 0 if it is not a number.
std::size_t page_number(std::string_view text) {
  text = trim(text);
  std::size_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : 0;
}

std::set<std::size_t> chosen_pages(std::string_view pages, std::size_t total) {
  constexpr std::size_t kMaxPages = 5000;
  std::set<std::size_t> chosen;
  for (const std::string_view range : split(pages, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const std::size_t first = page_number(ends.front());
    const std::size_t last =
        is_blank(ends.back()) ? std::max(first, total) : page_number(ends.back());
    if (first == 0 || last < first || ends.size() > 2)
      throw tool_error(R"(pages must be like "3", "2-5" or "1,4-6", not "{}".)",
                       abbreviate(pages, 80));
    if (first > total)
      throw tool_error("Page {} is past the end: the PDF has {}.", first, count_of(total, "page"));
    for (std::size_t page = first; page <= std::min(last, total); ++page) {
      chosen.insert(page);
      if (chosen.size() > kMaxPages) throw tool_error("Choose at most {} pages.", kMaxPages);
    }
  }
  return chosen;
}

/// Columns are laid out with long runs of spaces. Three show a gap just as well.
std::string with_short_gaps(std::string_view page) {
  std::string text;
  bool is_indent = true;
  for (const char c : page) {
    is_indent = c == '\n' || (is_indent && c == ' ');
    if (c == ' ' && !is_indent && text.ends_with("   ")) continue;
    if (c != '\n' || (!text.empty() && !text.ends_with("\n\n"))) text += c;
  }
  return text;
}

}  // namespace

bool is_pdf(std::string_view start) { return trim_start(without_bom(start)).starts_with("%PDF-"); }

Document read_pdf(ToolEnvironment& env, std::string_view bytes, std::string_view pages,
                  const std::stop_token& stop) {
  constexpr std::size_t kMaxPictures = 4;
  if (bytes.size() > kMaxPdfBytes)
    throw tool_error("The PDF is larger than {}.", human_size(kMaxPdfBytes));
  const Poppler poppler(env, bytes, stop);
  const std::size_t total = poppler.count_pages();
  const std::set<std::size_t> chosen = chosen_pages(
      is_blank(pages) ? fmt::format("1-{}", kDefaultPdfPages) : std::string(pages), total);
  const std::size_t first = *chosen.begin();
  const std::string all = poppler.text(first, *chosen.rbegin());
  const std::vector<std::string_view> texts = split(all, '\f');
  Document document;
  for (const std::size_t page : chosen) {
    document.text += fmt::format("--- Page {} of {} ---\n", page, total);
    if (page - first < texts.size() && !is_blank(texts[page - first])) {
      document.text += with_short_gaps(texts[page - first]);
    } else if (document.figures.size() < kMaxPictures) {
      document.figures.push_back({document.text.size(), poppler.picture(page)});
      document.text += "[It has no text, so it is attached as an image.]\n";
    } else {
      document.text += "[It has no text. Read this page alone to see it as an image.]\n";
    }
  }
  if (is_blank(pages) && total > chosen.size())
    document.notice =
        fmt::format("\n[The PDF has {} pages. For those after {}, set `pages`, as in \"{}-\".]",
                    total, chosen.size(), chosen.size() + 1);
  document.notice_for_a_part =
      "\n[An offset counts within the same `pages`. You can also set those to start at a later "
      "page.]";
  return document;
}

}  // namespace tenon
