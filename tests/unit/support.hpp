#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <vector>

#include "tenon/core/interceptor.hpp"
#include "tenon/core/scripted_provider.hpp"

namespace tenon::test {

struct RecordingPolicy {
  Interceptor interceptor() {
    return [this](const Call& call) -> AfterCall {
      effects = call.action.effects;
      if (refuses) throw Refusal("No.");
      return {};
    };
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
