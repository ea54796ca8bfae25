#include "tenon/cli/terminal/interrupts.hpp"

#include <pthread.h>

#include <csignal>

namespace tenon::cli {

Interrupts::Interrupts() {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    struct sigaction inherited {};
    ::sigaction(number, nullptr, &inherited);
    if (number != SIGHUP || inherited.sa_handler != SIG_IGN) sigaddset(&watched, number);  // nohup
  }
  sigset_t blocked = watched;
  sigaddset(&blocked, SIGPIPE);  // So that a closed pipe or a size limit is an error, not the end.
  sigaddset(&blocked, SIGXFSZ);
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

  watcher_ = std::jthread([this, watched](const std::stop_token& closing) {
    for (int number = 0; ::sigwait(&watched, &number) == 0 && !closing.stop_requested();) {
      const std::lock_guard lock(mutex_);
      signal_ = number;
      source_.request_stop();
    }
  });
}

Interrupts::~Interrupts() {
  watcher_.request_stop();
  ::pthread_kill(watcher_.native_handle(), SIGINT);
}

std::stop_token Interrupts::token() const {
  const std::lock_guard lock(mutex_);
  return source_.get_token();
}

void Interrupts::request_stop() {
  const std::lock_guard lock(mutex_);
  source_.request_stop();
}

void Interrupts::reset() {
  const std::lock_guard lock(mutex_);
  source_ = std::stop_source();
  signal_ = 0;
}

}  // namespace tenon::cli
