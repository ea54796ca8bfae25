#include "tenon/cli/terminal/line_editor.hpp"

#include <fmt/format.h>
#include <histedit.h>
#include <unistd.h>

#include <clocale>
#include <deque>
#include <span>

#include "tenon/cli/terminal/draft_view.hpp"
#include "tenon/cli/terminal/prompt_history.hpp"
#include "tenon/cli/terminal/screen.hpp"
#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string common_start(const std::vector<std::string>& words) {
  std::size_t size = words.front().size();
  for (const std::string& word : words) {
    const auto shared = std::ranges::mismatch(word, words.front()).in1 - word.begin();
    size = std::min(size, static_cast<std::size_t>(shared));
  }
  return std::string(head_bytes(words.front(), size));
}

}  // namespace

class LineEditor::State {
 public:
  State(Keyboard& keyboard, Completer complete)
      : keyboard_(keyboard), complete_(std::move(complete)) {
    HistEvent event{};
    ::history(history_.get(), &event, H_SETSIZE, static_cast<int>(kMaxHistory));
    ::history(history_.get(), &event, H_SETUNIQUE, 1);
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, ::history, history_.get());
    el_wset(
        editor, EL_GETCFN,
        +[](EditLine* self, wchar_t* character) { return of(self).give(*character); });
    el_wset(
        editor, EL_ADDFN, L"tenon-complete", L"",
        +[](EditLine* self, wint_t) { return of(self).complete(); });
    el_wset(
        editor, EL_ADDFN, L"tenon-insert", L"",
        +[](EditLine* self, wint_t) { return of(self).insert(); });
    el_wset(
        editor, EL_ADDFN, L"tenon-enter", L"",
        +[](EditLine* self, wint_t) { return of(self).enter(); });
    constexpr std::array<std::pair<const char*, const char*>, 12> kBindings = {
        {{"^I", "tenon-complete"},
         {"^_", "tenon-insert"},
         {"\\036", "ed-newline"},
         {"^J", "tenon-enter"},
         {"^M", "tenon-enter"},
         {"^R", "em-inc-search-prev"},
         {"^W", "ed-delete-prev-word"},
         {"\\e[3~", "ed-delete-next-char"},
         {"\\e[1~", "ed-move-to-beg"},
         {"\\e[4~", "ed-move-to-end"},
         {"\\e[1;5D", "ed-prev-word"},
         {"\\e[1;5C", "em-next-word"}}};
    for (const auto& [key, function] : kBindings) el_set(editor, EL_BIND, key, function, nullptr);
  }

  void remember(const std::string& line) {
    HistEvent event{};
    ::history(history_.get(), &event, H_ENTER, line.c_str());
  }

  std::optional<std::string> read(const Reading& reading, const std::stop_token& stop) {
    reading_ = reading;
    stop_ = stop;
    was_interrupted_ = false;
    unread_.clear();
    if (!reading.draft.empty()) paste(reading.draft);
    int count = 0;
    const char* line = el_gets(editor_.get(), &count);
    const std::string text = line == nullptr ? shown_ : line;
    view_.finish(reading_.prompt + std::string(trim(text)));
    if (was_interrupted_) throw Interrupted();
    return line == nullptr ? std::nullopt : std::optional(std::string(trim(text)));
  }

 private:
  /// Bound to `insert`, for text that libedit must not interpret as keys.
  static constexpr wchar_t kInsertKey = 0x1F;
  static constexpr wchar_t kAcceptKey = 0x1E;  ///< Bound to libedit's own Enter.

  static State& of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<State*>(self);
  }

  /// libedit draws wide and combining characters wrongly, so its output is discarded.
  static EditLine* open_editor(FILE* nowhere) {
    std::setlocale(LC_CTYPE, "C.UTF-8");
    return el_init_fd("tenon", stdin, nowhere, nowhere, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO);
  }

  /// 1 with a character, or 0 at the end.
  int give(wchar_t& character) {
    try {
      while (unread_.empty()) {
        if (!keyboard_.has_unread()) draw();
        const std::optional<Key> key =
            keyboard_.next(Clock::now() + std::chrono::milliseconds(200), stop_);
        if (key && key->kind == Key::Kind::end) return 0;
        if (key) translate(*key);
      }
    } catch (const std::exception&) {  // It must not pass through libedit's C frames.
      was_interrupted_ = true;
      return 0;
    }
    character = unread_.front();
    unread_.pop_front();
    return 1;
  }

  void translate(const Key& key) {
    if (key.kind == Key::Kind::escape && reading_.escape_interrupts) throw Interrupted();
    if (key.kind == Key::Kind::escape) return;
    if (key.kind == Key::Kind::resumed) return view_.forget();
    if (key.kind == Key::Kind::paste) return paste(key.text);
    if (key.text == "\x1b\r" || key.text == "\x1b\n") return paste("\n");
    // libedit would insert the end of a sequence that it does not know.
    constexpr std::array<std::string_view, 5> kLongKeys = {"[3~", "[1~", "[4~", "[1;5D", "[1;5C"};
    if (key.kind == Key::Kind::sequence && key.text.size() > 3 &&
        std::ranges::count(kLongKeys, key.text.substr(1)) == 0)
      return;
    for (std::string_view rest = key.text; !rest.empty();
         rest.remove_prefix(first_character(rest).size)) {
      unread_.push_back(static_cast<wchar_t>(first_character(rest).code));
    }
  }

  void paste(const std::string& text) {
    insertion_ = text;
    unread_.push_back(kInsertKey);
  }

  void draw() {
    const LineInfo* line = el_line(editor_.get());
    shown_.assign(line->buffer, line->lastchar);
    view_.draw(reading_.prompt + before_cursor(), {line->cursor, line->lastchar});
  }

  std::string before_cursor() const {
    const LineInfo* line = el_line(editor_.get());
    return {line->buffer, line->cursor};
  }

  unsigned char insert() {
    el_insertstr(editor_.get(), std::exchange(insertion_, {}).c_str());
    return CC_REFRESH;
  }

  unsigned char enter() {
    if (before_cursor().ends_with('\\') && complete_) {
      el_deletestr(editor_.get(), 1);
      insertion_ = "\n";
      return insert();
    }
    unread_.push_front(kAcceptKey);
    return CC_NORM;
  }

  unsigned char complete() {
    constexpr std::size_t kMaxListed = 40;
    const Completions found = complete_ ? complete_(before_cursor()) : Completions();
    if (found.words.empty()) return CC_ERROR;
    insertion_ = common_start(found.words).substr(found.typed_bytes);
    if (found.words.size() == 1 && !found.words.front().ends_with('/')) insertion_ += ' ';
    if (!insertion_.empty()) return insert();
    const auto listed = std::span(found.words).first(std::min(kMaxListed, found.words.size()));
    draw();
    view_.finish(reading_.prompt + shown_);
    std::string text;
    const StyledLine all(
        fmt::format("{}{}", join(listed, "  "), listed.size() < found.words.size() ? "  …" : ""));
    for (const StyledLine& row : all.wrapped(screen_size().columns - 1))
      text += row.bytes(false) + "\n";
    write_to_terminal(text);
    return CC_NORM;
  }

  Keyboard& keyboard_;
  Completer complete_;
  std::unique_ptr<::History, void (*)(::History*)> history_{history_init(), history_end};
  std::unique_ptr<FILE, int (*)(FILE*)> nowhere_{std::fopen("/dev/null", "we"), std::fclose};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{open_editor(nowhere_.get()), el_end};
  Reading reading_;
  std::stop_token stop_;
  DraftView view_;
  std::string shown_;
  std::deque<wchar_t> unread_;
  std::string insertion_;
  bool was_interrupted_ = false;
};

LineEditor::LineEditor(Keyboard& keyboard, Completer complete)
    : state_(std::make_unique<State>(keyboard, std::move(complete))) {}

LineEditor::~LineEditor() = default;

void LineEditor::remember(const std::string& line) { state_->remember(line); }

std::optional<std::string> LineEditor::read(const Reading& reading, const std::stop_token& stop) {
  return state_->read(reading, stop);
}

}  // namespace tenon::cli
