#pragma once

#include "driver/pipeline.h"
#include "frontend/fingerprint.h"

#include <list>
#include <mutex>

namespace partypes {

/// The results of the last few slices that were checked. Many edits leave the slice as it was, or only move its lines.
/// May be shared between threads.
class PastResults {
public:
  /// The result of a slice with this hash, moved to the new places. A thorough check takes no `unknown` from one that
  /// was not.
  std::optional<CheckResult> find(const frontend::Fingerprint& slice, bool is_thorough);
  void add(frontend::Fingerprint slice, const CheckResult& result, bool was_thorough);

private:
  struct Entry {
    frontend::Fingerprint slice;
    CheckResult result;
    bool was_thorough = false;
  };

  std::mutex mutex_;
  std::list<Entry> entries_; ///< The last used first.
};

} // namespace partypes
