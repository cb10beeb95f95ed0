#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace partypes {

/// A stretch of source text. Lines and columns count from 1, columns in bytes after any byte-order mark.
struct Location {
  std::string_view file; ///< From `intern_path`; empty where there is no place.
  int line = 0;
  int column = 0;
  int end_line = 0;
  int end_column = 0; ///< One past the last byte.

  auto operator<=>(const Location&) const = default;
};

/// A copy of `path` that lives as long as the process, so that locations are cheap to copy. Thread-safe.
std::string_view intern_path(std::string_view path);

/// Whether `place` starts on one of the lines of `stretch`.
bool covers(const Location& stretch, const Location& place);

/// As in "ring.c:21".
std::string file_and_line(const Location& location);

} // namespace partypes
