#include "tenon/cli/terminal/line_editor.hpp"

#include <fmt/format.h>
#include <histedit.h>
#include <unistd.h>

#include <clocale>
#include <deque>

#include "tenon/cli/terminal/draft_layout.hpp"
#include "tenon/cli/terminal/draft_view.hpp"
#include "tenon/cli/terminal/prompt_history.hpp"
#include "tenon/cli/terminal/screen.hpp"
#include "tenon/core/error.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {

class LineEditor::State {
 public:
  State(Keyboard& keyboard, bool is_styled, Completer complete)
      : keyboard_(keyboard), completion_(std::move(complete)), view_(is_styled) {
    HistEvent event{};
    ::history(history_.get(), &event, H_SETSIZE, static_cast<int>(kMaxHistory));
    ::history(history_.get(), &event, H_SETUNIQUE, 1);
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    // By default it swaps CR and LF, which tell Enter from Ctrl-J.
    for (const char* mode : {"-d", "-x"})
      el_set(editor, EL_SETTY, mode, "-icrnl", "-inlcr", nullptr);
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

  Ending read(Reading& reading, const std::stop_token& stop) {
    reading_ = reading;
    stop_ = stop;
    was_interrupted_ = false;
    ending_ = Ending::end;
    unread_.clear();
    if (!reading.draft.empty()) paste(reading.draft, reading.after_cursor);
    int count = 0;
    const char* line = el_gets(editor_.get(), &count);
    keyboard_.reclaim();  // libedit has turned echo on again.
    if (ending_ != Ending::end) {
      view_.erase();
      reading = reading_;
      return ending_;
    }
    reading.draft = trim(line == nullptr ? shown_ : line);
    view_.finish(reading_.prompt + reading.draft);
    if (was_interrupted_) throw Interrupted();
    return line == nullptr ? Ending::end : Ending::line;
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
        if (key && ends_reading(*key)) return 0;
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

  bool ends_reading(const Key& key) {
    const bool is_escape = key.kind == Key::Kind::escape;
    if (is_escape && reading_.is_reply) throw Interrupted();
    const Deadline previous = std::exchange(escaped_at_, is_escape ? Clock::now() : Deadline());
    if (is_escape && Clock::now() - previous < std::chrono::seconds(1) &&
        (before_cursor() + after_cursor()).empty())
      ending_ = Ending::double_escape;
    if (key.kind == Key::Kind::back_tab) ending_ = Ending::back_tab;
    if (key.text == kControlO) ending_ = Ending::control_o;
    if (key.text == kControlG) ending_ = Ending::control_g;
    if (ending_ == Ending::end) return false;
    escaped_at_ = {};
    reading_.draft = before_cursor() + after_cursor();
    reading_.after_cursor = count_characters(after_cursor());
    return true;
  }

  /// Returns false at the first or the last row, where the key is for the history.
  bool move_to_other_row(bool is_up) {
    constexpr std::size_t kEnough = 20'000;
    const std::string before(tail_bytes(reading_.prompt + before_cursor(), kEnough));
    const std::string text = before + std::string(head_bytes(after_cursor(), kEnough));
    const DraftLayout layout(text, draft_columns());
    const std::size_t row = layout.row_of(before.size());
    if (is_up ? row == 0 : row + 1 == layout.rows().size()) return false;
    const std::size_t target =
        layout.position_at(is_up ? row - 1 : row + 1, layout.column_of(before.size()));
    const auto characters_before = [&](std::size_t end) {
      return static_cast<int>(count_characters(std::string_view(text).substr(0, end)));
    };
    el_cursor(editor_.get(), characters_before(target) - characters_before(before.size()));
    return true;
  }

  void translate(const Key& key) {
    if (key.kind == Key::Kind::escape) return;
    if (key.kind == Key::Kind::resumed) return view_.forget();
    if (key.kind == Key::Kind::paste) return paste(key.text);
    if (key.kind == Key::Kind::new_line && !(reading_.is_reply && key.text == "\n"))
      return paste("\n");
    if ((key.kind == Key::Kind::up || key.kind == Key::Kind::down) &&
        move_to_other_row(key.kind == Key::Kind::up))
      return;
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

  void paste(const std::string& text, std::size_t steps_back = 0) {
    insertion_ = text;
    steps_back_ = steps_back;
    unread_.push_back(kInsertKey);
  }

  void draw() {
    shown_ = before_cursor() + after_cursor();
    view_.draw(reading_.header, reading_.prompt + before_cursor(), after_cursor());
  }

  std::string after_cursor() const {
    const LineInfo* line = el_line(editor_.get());
    return {line->cursor, line->lastchar};
  }

  std::string before_cursor() const {
    const LineInfo* line = el_line(editor_.get());
    return {line->buffer, line->cursor};
  }

  unsigned char insert() {
    el_insertstr(editor_.get(), std::exchange(insertion_, {}).c_str());
    el_cursor(editor_.get(), -static_cast<int>(std::exchange(steps_back_, 0)));
    return CC_REFRESH;
  }

  unsigned char enter() {
    if (before_cursor().ends_with('\\') && !reading_.is_reply) {
      el_deletestr(editor_.get(), 1);
      insertion_ = "\n";
      return insert();
    }
    unread_.push_front(kAcceptKey);
    return CC_NORM;
  }

  unsigned char complete() {
    const std::string typed = before_cursor();
    const Completion::Edit edit = completion_.press_tab(typed);
    if (!edit.inserted.empty()) {
      el_deletestr(editor_.get(),
                   static_cast<int>(count_characters(tail_bytes(typed, edit.erased_bytes))));
      insertion_ = edit.inserted;
      return insert();
    }
    if (edit.listing.empty()) return CC_ERROR;
    view_.finish(reading_.prompt + typed + after_cursor());
    std::string text;
    for (const StyledLine& row : StyledLine(edit.listing).wrapped(screen_size().columns - 1))
      text += row.bytes(false) + "\n";
    write_to_terminal(text);
    return CC_NORM;
  }

  Keyboard& keyboard_;
  Completion completion_;
  std::unique_ptr<::History, void (*)(::History*)> history_{history_init(), history_end};
  std::unique_ptr<FILE, int (*)(FILE*)> nowhere_{std::fopen("/dev/null", "we"), std::fclose};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{open_editor(nowhere_.get()), el_end};
  Reading reading_;
  std::stop_token stop_;
  DraftView view_;
  std::string shown_;
  std::deque<wchar_t> unread_;
  std::string insertion_;
  std::size_t steps_back_ = 0;  ///< After the insertion.
  Ending ending_ = Ending::end;
  Deadline escaped_at_;
  bool was_interrupted_ = false;
};

LineEditor::LineEditor(Keyboard& keyboard, bool is_styled, Completer complete)
    : state_(std::make_unique<State>(keyboard, is_styled, std::move(complete))) {}

LineEditor::~LineEditor() = default;

void LineEditor::remember(const std::string& line) { state_->remember(line); }

LineEditor::Ending LineEditor::read(Reading& reading, const std::stop_token& stop) {
  return state_->read(reading, stop);
}

}  // namespace tenon::cli
