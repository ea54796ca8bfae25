#include "tenon/cli/reports.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <map>

#include "tenon/cli/printable.hpp"
#include "tenon/core/text.hpp"

namespace tenon::cli {
namespace {

std::string short_count(std::int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{:.1f}k", static_cast<double>(count) / 1000);
}

std::int64_t percent(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? part * 100 / whole : 0;
}

std::string money(const Cost& cost) {
  const int digits = cost.amount > 0 && cost.amount < 0.1 ? 4 : 2;
  if (cost.currency == "USD") return fmt::format("${:.{}f}", cost.amount, digits);
  if (cost.currency == "CNY") return fmt::format("¥{:.{}f}", cost.amount, digits);
  return fmt::format("{:.{}f} {}", cost.amount, digits, cost.currency);
}

/// Currencies are not converted.
std::string total_cost(const SessionStatus& status) {
  std::map<std::string, double> sums;
  if (status.spending.empty()) sums[status.currency] = 0;
  for (const auto& [model, usage] : status.spending) {
    const Cost cost = usage.cost.value_or(Cost());
    sums[cost.currency] += cost.amount;
  }
  std::vector<std::string> parts;
  for (const auto& [currency, amount] : sums) {
    if (!currency.empty()) parts.push_back(money({amount, currency}));
  }
  if (sums.contains("")) parts.emplace_back(parts.empty() ? "cost unknown" : "unknown");
  return join(parts, " + ");
}

}  // namespace

std::string context_and_cost(const SessionStatus& status) {
  return fmt::format("context {}% · {}", percent(status.tokens_used, status.window),
                     total_cost(status));
}

std::string cost_report(const SessionStatus& status) {
  if (status.spending.empty()) return "This session has used no tokens yet.";
  std::string text;
  std::string unpriced;
  for (const auto& [model, usage] : status.spending) {
    text += fmt::format("{}: {}\n  {} tokens in, {}% cached · {} out\n", model,
                        usage.cost ? money(*usage.cost) : "cost unknown", usage.input_tokens,
                        percent(usage.cached_tokens, usage.input_tokens), usage.output_tokens);
    if (!usage.cost) unpriced = model;
  }
  if (status.spending.size() > 1) text += "In all: " + total_cost(status) + "\n";
  return text + (unpriced.empty()
                     ? "This is an estimate, from your settings or from list prices."
                     : fmt::format("To give a price, add [prices.{}] to config.toml, with `input`, "
                                   "`cached` and `output` for a million tokens, and `currency`.",
                                   to_text(unpriced)));
}

std::string session_lines(const std::vector<SessionSummary>& sessions) {
  std::string text;
  for (const SessionSummary& session : sessions) text += session_line(session);
  return text;
}

std::string opening_lines(const SessionStatus& status) {
  std::string others;
  for (const OtherFolder& folder : status.folders)
    others += fmt::format("{}: {}\n", folder.role, folder.path.string());
  if (!status.instructions.empty())
    others += fmt::format("Instructions: {}\n", join(status.instructions, ", "));
  return fmt::format("tenon {} in {}\n{}{} · mode: {} · sandbox: {} · /help", TENON_VERSION,
                     status.workspace.string(), others,
                     status.model.substr(status.model.rfind('/') + 1), name_of(status.mode),
                     status.sandbox);
}

std::string closing_line(const TaskState& task, Session& session) {
  const Usage& usage = task.usage;
  const SessionStatus status = session.status();
  const TaskChanges changes = session.changes().latest_changes();
  return fmt::format(
      "{} · {} tokens in, {}% cached · {} out · context {}% · {} changed{}",
      count_of(static_cast<std::size_t>(task.steps_used), "step"), short_count(usage.input_tokens),
      percent(usage.cached_tokens, usage.input_tokens), short_count(usage.output_tokens),
      percent(status.tokens_used, status.window), count_of(changes.files, "file"),
      changes.uncopied_folders.empty() ? ""
                                       : ", and also " + first_few(changes.uncopied_folders, 5));
}

std::string session_line(const SessionSummary& session) {
  return fmt::format("{}  {:<11}  {:<8}  {}\n", session.id, session.status,
                     count_of(session.tasks, "task"), one_line(session.goal, 80));
}

std::string time_of_day(std::int64_t time) {
  std::tm local{};
  return time == 0 || ::localtime_r(&time, &local) == nullptr
             ? ""
             : fmt::format("{:%Y-%m-%d %H:%M}", local);
}

}  // namespace tenon::cli
