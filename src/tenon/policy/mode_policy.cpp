#include "tenon/policy/mode_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "tenon/core/error.hpp"
#include "tenon/core/need.hpp"
#include "tenon/core/text.hpp"
#include "tenon/os/files.hpp"
#include "tenon/os/ip_address.hpp"
#include "tenon/policy/rule_proposal.hpp"

namespace tenon {
namespace {

constexpr const char* kNoSandbox = "There is no sandbox: it has all of your rights.";
constexpr const char* kNoUndo = "It cannot be undone.";

/// A rule's pattern can't describe what a program does.
bool is_program(const Effect& effect) {
  return effect.kind == Effect::Kind::program || effect.kind == Effect::Kind::outside;
}

bool applies(const Rule& rule, std::string_view tool, const Effect& effect) {
  if (effect.only_fetches && rule.is_for(tool)) return true;
  return effect.kind == Effect::Kind::need ? rule.is_for_needs() : rule.is_for(tool);
}

bool may_run(const Rule& rule, const std::string& command) {
  return std::ranges::any_of(possible_commands(command), [&](ShellWords words) {
    const bool as_written = rule.matches_command(words);
    words[0].erase(0, words[0].rfind('/') + 1);
    return as_written || rule.matches_command(words);
  });
}

/// Nearly every imported list has a rule for commands, so such a rule counts only where an
/// expansion stands for the program, or among the arguments of the program that it names.
bool may_evade(const Rule& rule, const std::string& command) {
  const auto expands = [](const std::string& text) {
    return text.find_first_of("$`") != std::string::npos;
  };
  if (contains(rule.text(), "**") || !expands(command) || parse_plain_command(command))
    return false;
  if (rule.origin().empty()) return true;
  const std::string pattern = rule.text().substr(rule.text().find(':') + 1);
  const std::string program = pattern.substr(0, pattern.find_first_of(" :"));
  return has_expanded_program(command) ||
         std::ranges::any_of(possible_commands(command), [&](const ShellWords& words) {
           return matches_glob(program, words[0].substr(words[0].rfind('/') + 1));
         });
}

bool is_on_local_network(const Need& need) {
  const auto authority = Authority::parse(need.target);
  if (need.kind != Need::Kind::host || !authority) return true;
  const auto address = IpAddress::parse(authority->host);
  return address ? address->is_private() : authority->host == "localhost";
}

const char* why_read_only(Mode mode) {
  return mode == Mode::plan ? "The mode is plan, so nothing can be changed yet. Answer "
                              "with a plan for the user to approve."
                            : "The mode is read-only. The user can change it with --mode.";
}

std::string describe_need(const Need& need) {
  // In the order of Need::Kind.
  constexpr std::array kWishes = {
      "for the network, which undo does not cover",
      "to change the git repository, hooks included, which undo does not cover",
      "for the real content of hidden files, such as .env",
      "to reach {}",
      "to reach port {} of this machine. Undo does not cover what it changes there",
      "to be reached at port {} of this machine",
      "to read {}",
      "to read and change {}, which undo does not cover"};
  const char* wish = kWishes.at(static_cast<std::size_t>(need.kind));
  return "It asks " + fmt::format(fmt::runtime(wish), need.target) + ".";
}

}  // namespace

Interceptor ModePolicy::interceptor() {
  return [this](Call& call) -> AfterCall {
    while (!authorise(call)) throw_if_stopped(call.context.stop);
    call.context.may_show = [this, &call](std::string_view path) {
      return may_show(call.tool, path);
    };
    if (std::ranges::any_of(call.action.effects, &Effect::only_fetches)) {
      call.context.authorise = [this, &call](const Effect& effect, const std::string& preview) {
        authorise_redirect(call, effect, preview);
      };
    }
    return {};
  };
}

void ModePolicy::authorise_redirect(const Call& call, const Effect& effect,
                                    const std::string& preview) {
  const Call next{call.id,
                  call.parent,
                  call.tool,
                  {{effect}, [&] { return preview; }, {}, {}, call.action.kind},
                  call.context};
  refuse_if_denied(next);
  while (const auto reason = reason_for_fetch(call.tool, Need::named(effect.target), true)) {
    if (always_.contains(reason->rule) || ask(next, {*reason})) return;
  }
}

/// A rule for every host covers this machine and its network only if it is one for `needs`. And
/// then a server on the internet must not be the one that chooses such a target.
std::optional<AskReason> ModePolicy::reason_for_fetch(const std::string& tool, const Need& need,
                                                      bool is_redirect) const {
  const bool is_local = is_on_local_network(need);
  const auto allows = [&](const Rule& rule) {
    if (is_local && (is_redirect || !rule.is_for_needs())) return rule.names_exactly(tool, need);
    return rule.grants(need) || rule.covers_fetch(tool, need);
  };
  if (std::ranges::any_of(allowed_, allows)) return std::nullopt;
  const bool is_port = need.kind == Need::Kind::port;
  return AskReason{fmt::format("{}:{}", tool, is_port ? need.name() : need.target),
                   is_port
                       ? fmt::format("It asks to read from port {} of this machine.", need.target)
                       : fmt::format("It asks to read from {}{}.", need.target,
                                     is_local ? ", which is not on the internet" : "")};
}

bool ModePolicy::may_look_unasked(const Call& call) const {
  const auto needs_answer = [&](const Effect& effect) {
    return effect.kind == Effect::Kind::command && !is_allowed(call, effect);
  };
  return call.action.only_looks && asks_for_commands(options_.mode) &&
         !always_.contains(call.tool) && std::ranges::any_of(call.action.effects, needs_answer) &&
         options_.confined();
}

bool ModePolicy::authorise(Call& call) {
  refuse_if_denied(call);
  const std::optional<AskReason> demanded = demanded_question(call);
  call.context.is_read_only = !demanded && may_look_unasked(call);
  if (call.context.is_read_only) return true;
  std::vector<AskReason> reasons;
  if (demanded) reasons.push_back(*demanded);
  for (const Effect& effect : call.action.effects) {
    std::optional<AskReason> reason = reason_for(call, effect);
    if (!reason || always_.contains(reason->rule)) continue;
    if (effect.kind == Effect::Kind::command && !reason->rule.empty())
      reason->lasting = rules_like(call, effect.target);
    else if (!reason->rule.empty() && !has_wildcard(reason->rule))
      reason->lasting = {reason->rule};
    reasons.push_back(std::move(*reason));
  }
  return reasons.empty() || ask(call, reasons);
}

std::vector<std::string> ModePolicy::rules_like(const Call& call,
                                                const std::string& command) const {
  std::vector<std::string> rules;
  for (const ShellWords& words : parse_plain_command(command).value_or(std::vector<ShellWords>())) {
    const auto allows = [&](const Rule& rule) {
      return rule.is_for(call.tool) && rule.matches_command(words);
    };
    if (std::ranges::any_of(allowed_, allows)) continue;
    const std::optional<std::string> pattern = pattern_for(words);
    if (!pattern) return {};
    rules.push_back(call.tool + ":" + *pattern);
  }
  return rules;
}

void ModePolicy::set_saved_rules(const std::vector<Rule>& rules) {
  allowed_ = options_.allow;
  allowed_.insert(allowed_.end(), rules.begin(), rules.end());
}

bool ModePolicy::may_show(std::string_view tool, std::string_view path) const {
  return std::ranges::none_of(options_.deny, [&](const Rule& rule) {
    return rule.is_for(tool) && rule.touches_path(path);
  });
}

bool ModePolicy::covers(const Rule& rule, std::string_view tool,
                        const std::vector<Effect>& effects) const {
  return (rule.is_for(tool) && !rule.has_pattern()) ||
         std::ranges::any_of(effects, [&](const Effect& effect) {
           return applies(rule, tool, effect) && denies(rule, tool, effect);
         });
}

void ModePolicy::refuse_if_denied(const Call& call) const {
  for (const Rule& rule : options_.deny) {
    if (!covers(rule, call.tool, call.action.effects)) continue;
    throw Refusal(fmt::format(
        "{} forbids this.",
        rule.origin().empty() ? "The rule --deny " + shell_quote(rule.text()) : rule.origin()));
  }
}

std::optional<AskReason> ModePolicy::demanded_question(const Call& call) const {
  if (call.approval == Call::Approval::required)
    return AskReason{"", std::string(trim("A hook asks for approval. " + call.approval_reason))};
  for (const Rule& rule : options_.always_ask) {
    if (covers(rule, call.tool, call.action.effects))
      return AskReason{"", rule.origin() + " asks for approval."};
  }
  return std::nullopt;
}

bool ModePolicy::denies(const Rule& rule, std::string_view tool, const Effect& effect) const {
  if (effect.only_fetches && rule.covers_fetch(tool, Need::named(effect.target))) return true;
  if (is_program(effect)) return false;
  if (effect.kind == Effect::Kind::command) return may_run(rule, effect.target);
  const std::string as_written = std::filesystem::path(effect.target).lexically_normal();
  if (effect.kind == Effect::Kind::need) return rule.forbids(Need::named(as_written));
  return rule.touches_path(as_written) || rule.touches_path(options_.resolve(effect.target));
}

bool ModePolicy::is_allowed(const Call& call, const Effect& effect) const {
  return call.approval == Call::Approval::given || permits(allowed_, call.tool, effect);
}

bool ModePolicy::permits(const std::vector<Rule>& rules, const Call& call) const {
  return std::ranges::all_of(call.action.effects, [&](const Effect& effect) {
    const auto fetches = [&](const Rule& rule) {
      return rule.covers_fetch(call.tool, Need::named(effect.target));
    };
    if (effect.only_fetches) return std::ranges::any_of(rules, fetches);
    const bool is_incidental =
        effect.kind == Effect::Kind::need ||
        (effect.kind == Effect::Kind::read && call.action.kind == ActionKind::command);
    return is_incidental || permits(rules, call.tool, effect);
  });
}

bool ModePolicy::permits(const std::vector<Rule>& rules, std::string_view tool,
                         const Effect& effect) const {
  const auto any_rule = [&](const auto& matches) {
    return std::ranges::any_of(
        rules, [&](const Rule& rule) { return applies(rule, tool, effect) && matches(rule); });
  };
  if (is_program(effect)) return any_rule([](const Rule& rule) { return rule.matches_path("."); });
  if (effect.kind != Effect::Kind::command) {
    const std::string path = options_.resolve(effect.target);
    return any_rule([&](const Rule& rule) { return rule.matches_path(path); });
  }
  if (any_rule([](const Rule& rule) { return !rule.has_pattern(); })) return true;
  const auto parts = parse_plain_command(effect.target);
  return parts && std::ranges::all_of(*parts, [&](const ShellWords& words) {
           return any_rule([&](const Rule& rule) { return rule.matches_command(words); });
         });
}

std::optional<AskReason> ModePolicy::reason_for(const Call& call, const Effect& effect) const {
  if (effect.kind == Effect::Kind::read) return std::nullopt;
  if (effect.kind == Effect::Kind::command) return reason_for_command(call, effect);
  if (is_program(effect)) return reason_for_program(call, effect);
  if (effect.only_fetches) {
    const Need need = Need::named(effect.target);
    if (call.approval == Call::Approval::given && !is_on_local_network(need)) return std::nullopt;
    return reason_for_fetch(call.tool, need, false);
  }
  if (effect.kind == Effect::Kind::need) return reason_for_need(Need::named(effect.target));
  if (is_read_only(options_.mode)) throw Refusal(why_read_only(options_.mode));
  if (is_allowed(call, effect)) return std::nullopt;
  if (effect.target == "." && !options_.undoable(call.context.stop))
    return AskReason{call.tool, kNoUndo};
  // A tool that may write anywhere is a program, not a file tool.
  const bool runs_unasked =
      options_.mode == Mode::automatic || (options_.mode == Mode::edit && effect.target != ".");
  return runs_unasked ? std::nullopt : std::optional(AskReason{call.tool});
}

std::optional<AskReason> ModePolicy::reason_for_need(const Need& need) const {
  if (is_read_only(options_.mode) && need.kind != Need::Kind::read)
    throw Refusal(why_read_only(options_.mode));
  if (std::ranges::any_of(allowed_, [&](const Rule& rule) { return rule.grants(need); }))
    return std::nullopt;
  const std::string remark = options_.remark_on(need);
  return AskReason{fmt::format("{}:{}", Rule::kNeeds, need.name()),
                   describe_need(need) + (remark.empty() ? "" : " " + remark)};
}

std::optional<AskReason> ModePolicy::reason_for_program(const Call& call,
                                                        const Effect& effect) const {
  const bool is_outside = effect.kind == Effect::Kind::outside;
  if ((!is_outside && options_.confined()) || is_allowed(call, effect)) return std::nullopt;
  return AskReason{
      call.tool,
      is_outside ? fmt::format("It runs in {}, outside the sandbox.", effect.target) : kNoSandbox};
}

std::optional<AskReason> ModePolicy::reason_for_command(const Call& call,
                                                        const Effect& effect) const {
  const bool confined = options_.confined();
  if (is_read_only(options_.mode) && !confined) {
    throw Refusal(
        fmt::format("The mode is {}, and there is no sandbox to enforce that for a command.",
                    name_of(options_.mode)));
  }
  const bool undoable = is_read_only(options_.mode) || options_.undoable(call.context.stop);
  const auto evaded = std::ranges::find_if(options_.deny, [&](const Rule& rule) {
    return rule.is_for(call.tool) && may_evade(rule, effect.target);
  });
  if (evaded != options_.deny.end()) {
    return AskReason{
        "",
        fmt::format("Its variables or substitutions could hide what a --deny rule forbids.{}",
                    evaded->origin().empty() ? "" : " " + evaded->origin() + " is that rule."),
        "Write the command without them."};
  }
  if (is_allowed(call, effect)) return std::nullopt;
  if (!confined) return AskReason{call.tool, kNoSandbox};
  if (!undoable) return AskReason{call.tool, kNoUndo};
  return asks_for_commands(options_.mode) ? std::optional(AskReason{call.tool}) : std::nullopt;
}

bool ModePolicy::ask(const Call& call, const std::vector<AskReason>& reasons) {
  const std::string preview =
      call.action.preview();  // A call that can only fail needs no question.
  std::vector<std::string> rules;
  std::vector<std::string> cautions;
  for (const AskReason& reason : reasons) {
    if (!reason.rule.empty() && std::ranges::count(rules, reason.rule) == 0)
      rules.push_back(reason.rule);
    if (!reason.caution.empty()) cautions.push_back(reason.caution);
  }
  const auto beyond_rules = std::ranges::find(reasons, "", &AskReason::rule);
  const std::string caution = join(cautions, " ");
  if (!options_.ask) {
    call.context.facts().allowing_rules = allowing_rules(reasons);
    std::ranges::transform(rules, rules.begin(), shell_quote);
    throw Refusal(fmt::format(
        "This needs the user's approval, and there is no terminal to ask in. Nothing was done. {}",
        beyond_rules == reasons.end()
            ? fmt::format("The user can allow it with --allow {}.", join(rules, " --allow "))
            : std::string(trim(caution + " " + beyond_rules->advice))));
  }
  const std::vector<std::string> lasting =
      options_.save_rules ? lasting_rules(reasons) : std::vector<std::string>();
  const Answer answer =
      options_.ask({call.tool, preview, caution, join(rules, " and "), call.id, call.parent,
                    call.action.kind, call.action.title, join(lasting, " and ")},
                   call.context.stop);
  if (answer.choice == Answer::no) {
    call.context.facts().allowing_rules = allowing_rules(reasons);
    throw UserRefusal(answer.words);
  }
  if (answer.choice == Answer::always) always_.insert(rules.begin(), rules.end());
  if (answer.choice == Answer::permanently && lasting.empty()) {
    call.context.emit(
        warning("tenon has no safe rule to save for this call. Give another answer."));
    return false;
  }
  if (answer.choice == Answer::permanently) options_.save_rules(lasting);
  return answer.choice != Answer::again;
}

}  // namespace tenon
