#include "support/location.h"

#include <mutex>
#include <set>

namespace partypes {

std::string_view intern_path(std::string_view path) {
  static std::mutex mutex;
  static std::set<std::string, std::less<>> paths;
  const std::scoped_lock lock(mutex);
  return *paths.emplace(path).first;
}

bool covers(const Location& stretch, const Location& place) {
  return stretch.file == place.file && stretch.line <= place.line && place.line <= stretch.end_line;
}

std::string file_and_line(const Location& location) {
  return std::string(location.file) + ":" + std::to_string(location.line);
}

} // namespace partypes
