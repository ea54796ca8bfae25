// The table of package managers and toolchains. Lists in it are words with spaces between them, and
// paths start at the home folder.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

struct Ecosystem {
  std::string_view programs;   ///< A command that has one of these words uses it.
  std::string_view markers;    ///< So may any command in a folder that has one of these files.
  std::string_view hosts;      ///< Its usual hosts. Granting one grants all.
  std::string_view settings;   ///< Commands get copies of these, without credentials.
  std::string_view variables;  ///< These name mirrors. Commands get them without credentials.
  /// Commands may read these. Each is `PATH=DEPTH`: their own home has folders down to that depth,
  /// and links to what is there. The last name in a path may be a pattern.
  std::string_view downloads;
};

// Depths with a special meaning.
inline constexpr int kReadInPlace = 0;      ///< Gradle is told to read it where it is.
inline constexpr int kUnpackedWheels = -1;  ///< See WheelCache.

/// A variable by which users move a path. For commands, it is in their own home.
struct Relocation {
  std::string_view variable;
  std::string_view path;
};

std::span<const Ecosystem> ecosystems();
/// A path comes before the folders that contain it.
std::span<const Relocation> relocations();

/// Variables that name certificates, which commands may read.
std::span<const std::string_view> certificate_variables();

std::vector<std::string_view> words_of(std::string_view list);

/// Whether `command` has one of the ecosystem's programs as a word, or as the end of a path.
bool is_used_by(const Ecosystem& ecosystem, std::string_view command);

/// The http and https URLs in a text.
std::vector<std::string> urls_in(std::string_view text);

}  // namespace tenon
