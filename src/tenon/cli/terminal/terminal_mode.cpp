#include "tenon/cli/terminal/terminal_mode.hpp"

#include <unistd.h>

#include <array>
#include <csignal>

#include "tenon/cli/terminal/screen.hpp"

namespace tenon::cli {
namespace {

constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS, SIGTRAP};
constexpr std::string_view kSaveTitle = "\x1b[22;0t";
constexpr std::string_view kRestoreTitle = "\x1b[23;0t";
constexpr std::string_view kMarkPastes = "\x1b[?2004h";
constexpr std::string_view kPlainPastes = "\x1b[?2004l";

/// A signal handler can reach only static data.
struct CrashState {
  termios mode;
  std::array<struct sigaction, kCrashSignals.size()> handlers;
  stack_t stack;
};

CrashState& crash_state() {
  static CrashState state;
  return state;
}

void restore_crash_handlers() {
  for (std::size_t i = 0; i < kCrashSignals.size(); ++i)
    ::sigaction(kCrashSignals[i], &crash_state().handlers[i], nullptr);
}

void restore_and_crash(int signal) {
  ::tcsetattr(STDIN_FILENO, TCSANOW, &crash_state().mode);
  for (const std::string_view bytes : {kPlainPastes, kRestoreTitle, kEraseFromHere}) {
    [[maybe_unused]] const ssize_t written = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
  }
  restore_crash_handlers();
  ::raise(signal);
}

}  // namespace

TerminalMode::TerminalMode() : signal_stack_(std::size_t{128} * 1024) {
  ::tcgetattr(STDIN_FILENO, &original_);
  crash_state().mode = original_;
  const stack_t stack{signal_stack_.data(), 0, signal_stack_.size()};
  ::sigaltstack(&stack, &crash_state().stack);
  struct sigaction action {};
  action.sa_handler = restore_and_crash;
  action.sa_flags = SA_ONSTACK;
  for (std::size_t i = 0; i < kCrashSignals.size(); ++i)
    ::sigaction(kCrashSignals[i], &action, &crash_state().handlers[i]);
  write_to_terminal(kSaveTitle);
}

TerminalMode::~TerminalMode() {
  write_to_terminal(kRestoreTitle);
  leave();
  restore_crash_handlers();
  ::sigaltstack(&crash_state().stack, nullptr);
}

bool TerminalMode::enter() const {
  termios mode{};
  if (::tcgetattr(STDIN_FILENO, &mode) != 0 || (mode.c_lflag & ICANON) == 0) return false;
  mode = original_;
  mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | IEXTEN);
  mode.c_iflag &= ~static_cast<tcflag_t>(ICRNL | IXON);
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  ::tcsetattr(STDIN_FILENO, TCSADRAIN, &mode);
  write_to_terminal(kMarkPastes);
  return true;
}

void TerminalMode::leave() const {
  write_to_terminal(kPlainPastes);
  ::tcsetattr(STDIN_FILENO, TCSADRAIN, &original_);
}

}  // namespace tenon::cli
