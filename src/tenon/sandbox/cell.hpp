#pragma once

#include <optional>
#include <stop_token>
#include <string_view>

#include "tenon/sandbox/protocol.hpp"
#include "tenon/sandbox/view.hpp"

namespace tenon {

enum class Tier { bubblewrap, landlock, off };

std::string_view name_of(Tier tier);

struct CellPlan {
  Tier tier;
  View view = {};
  bool network = false;
  fs::path temporary = {};  ///< The private temporary folder. Under bubblewrap it appears as /tmp.
  fs::path bubblewrap = {};
  int witness = -1;  ///< A file that the supervisor holds open, and touches once all has ended.
};

struct CommandEnd {
  enum class Kind { exited, timed_out, lost };  ///< `lost` if the supervisor was killed.
  Kind kind;
  ExitStatus status = {};
};

/// One running sandbox with its supervisor. Every process in it ends when this is destroyed or this
/// process dies. One command at a time.
class Cell {
 public:
  /// Returns once it is ready. Throws std::runtime_error, saying why it can't be, or Interrupted.
  Cell(const CellPlan& plan, const std::stop_token& stop);
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;
  ~Cell();

  /// Returns when the command's first process exits; what it started lives on. At the deadline, or
  /// before it throws Interrupted, it kills all that the command started.
  CommandEnd run(const Command& command, Deadline deadline, const std::stop_token& stop,
                 const OutputSink& sink);

  bool alive() const;

 private:
  Fd control_;
  std::optional<Process> process_;
};

}  // namespace tenon
