// The parts of a conversation, independent of any provider's format. Plain values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tenon {

enum class Role { user, assistant };
enum class Outcome { executed, failed, denied, cancelled, unknown };

/// A picture in a form that services accept. Copies share its bytes.
struct Image {
  std::string id;          ///< The SHA-256 of its bytes, in hex.
  std::string media_type;  ///< "image/png" or "image/jpeg".
  int width = 0;
  int height = 0;
  std::shared_ptr<const std::string> bytes = {};  ///< Never null in a request or an event.

  bool operator==(const Image& other) const { return id == other.id; }
};

struct Text {
  std::string text;
  std::string wire_fields = {};    ///< JSON that is sent back to the service, or "".
  std::vector<Image> images = {};  ///< In a user's message. They follow the text.
  /// Internal, and not stored. Standard text that tenon adds. It does not describe the task.
  bool is_boilerplate = false;
  bool is_note = false;  ///< Internal. In a request: tenon wrote it, and not the user.

  bool operator==(const Text& other) const {
    return text == other.text && wire_fields == other.wire_fields && images == other.images;
  }
};

/// A model's reasoning. Services require it to be sent back unchanged.
struct Reasoning {
  std::string text;
  std::string field;           ///< The name of its field in the wire format.
  std::string signature = {};  ///< Opaque proof, or the encrypted thinking itself.
  bool operator==(const Reasoning&) const = default;
};

/// Internal. OpenRouter's field. It holds the signatures of calls, so a compaction keeps it.
inline constexpr std::string_view kReasoningDetails = "reasoning_details";

struct ToolCall {
  std::string id;
  std::string name;
  std::string arguments;         ///< As the model wrote them, so not always JSON.
  std::string wire_fields = {};  ///< As for Text. A call's signature is here.
  bool from_text = false;        ///< The model wrote it in its text, and tenon took it as a call.

  /// Compares only what a model sees.
  bool operator==(const ToolCall& other) const {
    return id == other.id && name == other.name && arguments == other.arguments &&
           wire_fields == other.wire_fields;
  }
};

/// Something that a result holds besides its main text.
struct ResultPart {
  enum class Kind {
    text,
    notice,  ///< Advice for the model, such as how to read the rest. It is not data.
    diff,    ///< The hunks of a unified diff.
    json,
    image,         ///< A file's bytes. tenon scales it, and moves it to `ToolResult::images`.
    instructions,  ///< From the project. They come last, and the result is not cut to fit them.
  };
  Kind kind;
  std::string data;             ///< UTF-8 text, or the bytes of an image.
  std::string media_type = {};  ///< Of an image, such as "image/png".
};

/// What is known about a result, so that no code has to search its text.
struct ResultFacts {
  bool empty = false;                 ///< The call succeeded, but found nothing.
  bool cut = false;                   ///< There is more than the result shows.
  std::optional<int> exit_code = {};  ///< Of a command; 128 + N if signal N ended it.
  std::string user_words = {};        ///< What the user said when they refused the call.
  std::size_t instruction_bytes = 0;  ///< Internal. How much of the content's end is instructions.
  bool replaced = false;              ///< A hook has replaced the text.
  std::vector<std::string> allowing_rules = {};  ///< If it was denied: those that would allow it.
  bool shows_short_code = false;  ///< Internal. It is a short source file, or one function.
};

struct ToolResult {
  std::string call_id;
  std::string content;  ///< In events and messages, this includes the text of the parts.
  Outcome outcome = Outcome::executed;
  std::vector<ResultPart> parts = {};
  ResultFacts facts = {};
  std::vector<Image> images = {};

  /// Internal. A view of `content` without the project's instructions at its end.
  std::string_view without_instructions() const {
    return {content.data(), content.size() - std::min(content.size(), facts.instruction_bytes)};
  }

  /// Compares only what a model sees.
  bool operator==(const ToolResult& other) const {
    return call_id == other.call_id && content == other.content && outcome == other.outcome &&
           images == other.images;
  }
};

using Block = std::variant<Text, Reasoning, ToolCall, ToolResult>;

struct Message {
  Role role = Role::user;
  std::vector<Block> blocks;
  std::string model = {};  ///< The author of a reply. Only that model accepts its signatures.

  /// The text blocks, joined by blank lines.
  std::string text() const;

  /// The blocks of one type. The pointers last until `blocks` changes.
  template <class T>
  std::vector<const T*> all() const {
    std::vector<const T*> found;
    for (const Block& block : blocks) {
      if (const T* typed = std::get_if<T>(&block)) found.push_back(typed);
    }
    return found;
  }

  bool operator==(const Message&) const = default;
};

struct Cost {
  double amount = 0;
  std::string currency = {};  ///< Such as "USD" or "CNY".
};

struct Usage {
  std::int64_t input_tokens = 0;  ///< Cached ones included.
  std::int64_t output_tokens = 0;
  std::int64_t cached_tokens = 0;
  std::int64_t cache_write_tokens = 0;  ///< The part of the input that was added to the cache.
  std::optional<Cost> cost = {};        ///< Empty if the price of any of these tokens is unknown.

  Usage& operator+=(const Usage& other);
};

}  // namespace tenon
