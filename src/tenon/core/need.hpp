#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// A right that a command does not have by default. A plain value.
struct Need {
  enum class Kind { network, git, secrets, host, port, publish, read, path };
  Kind kind;
  std::string target = {};  ///< A host, a port's number, or an absolute path with no link in it.

  /// From the name that rules, the model and `Effect::target` use. Any other name is a path.
  static Need named(std::string_view name);
  std::string name() const;

  /// The need that includes this one, such as `network` for `port:80`. Otherwise this one.
  Need wider() const;

  bool is_path() const { return kind == Kind::read || kind == Kind::path; }
  /// Whether tenon provides it by relaying connections, so that it needs no sandbox of its own.
  bool is_relayed() const {
    return kind == Kind::host || kind == Kind::port || kind == Kind::publish;
  }
  bool operator==(const Need&) const = default;
};

bool wants(const std::vector<Need>& needs, Need::Kind kind);
std::vector<std::string> targets_of(const std::vector<Need>& needs, Need::Kind kind);

/// Returns nothing unless `text` is a number from 1 to 65535.
std::optional<int> parse_port(std::string_view text);

/// `host`, `host:port` or `[address]:port`.
struct Authority {
  std::string host;  ///< In lower case, with no brackets and no final dot.
  int port = 0;      ///< 0 if there is none.

  /// Accepts only the characters of host names and addresses, after an optional `*.`.
  static std::optional<Authority> parse(std::string_view text);
  std::string text() const;

  /// `*.example.com` covers the subdomains of example.com. Without a port, it covers every port.
  bool covers(const Authority& other) const;
};

}  // namespace tenon
