#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <deque>
#include <string>
#include <vector>

#include "tenon/core/policy.hpp"
#include "tenon/core/provider.hpp"

namespace tenon::test {

class ScriptedProvider final : public Provider {
 public:
  void says(std::vector<Block> blocks) { script.push_back({{Role::assistant, std::move(blocks)}}); }

  Reply complete(const Request& request, const EventSink&, const std::stop_token&) override {
    requests.push_back(request);
    if (script.empty()) throw Error(ErrorKind::provider, "The script has ended.");
    Reply reply = std::move(script.front());
    script.pop_front();
    return reply;
  }

  std::deque<Reply> script;
  std::vector<Request> requests;
};

class RecordingPolicy final : public Policy {
 public:
  void authorise(std::string_view, const Action& action, const std::stop_token&) override {
    effects = action.effects;
    if (refuses) throw Refusal("No.");
  }

  bool refuses = false;
  std::vector<Effect> effects;
};

/// Text made of the given pieces, in any order and number.
inline rc::Gen<std::string> text_of(const std::vector<std::string>& pieces) {
  return rc::gen::map(rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)),
                      [](const std::vector<std::string>& chosen) {
                        std::string text;
                        for (const std::string& piece : chosen) text += piece;
                        return text;
                      });
}

}  // namespace tenon::test
