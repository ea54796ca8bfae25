#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <vector>

#include "tenon/core/policy.hpp"
#include "tenon/core/scripted_provider.hpp"

namespace tenon::test {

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
