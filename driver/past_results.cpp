#include "driver/past_results.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>
#include <span>

namespace partypes {
namespace {

constexpr std::size_t most_entries = 8;

/// Takes the places in a result from one version of the text to another.
class Mover {
public:
  Mover(std::span<const Location> before, std::span<const Location> after) {
    for (std::size_t i = 0; i < before.size(); ++i)
      if (before[i] != after[i]) changed_files_.insert(before[i].file);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (!changed_files_.contains(before[i].file)) continue;
      places_[before[i]].insert(after[i]);
      lines_[file_and_line(before[i])].insert(file_and_line(after[i]));
    }
  }

  /// Nothing if one of its places has no single counterpart.
  std::optional<CheckResult> moved(CheckResult result) {
    move(result.diagnostics, result.assumptions, result.calls, result.entry);
    return is_lost_ ? std::nullopt : std::optional(std::move(result));
  }

private:
  template <class... Parts> void move(Parts&... parts) { (move_one(parts), ...); }

  template <class Item> void move_one(std::vector<Item>& items) {
    for (Item& item : items)
      move(item);
  }
  void move_one(Note& note) { move(note.message, note.location); }
  void move_one(WitnessInput& input) { move(input.location); }
  void move_one(CallReport& call) { move(call.location, call.partners, call.protocol_steps, call.obstacle); }
  void move_one(Diagnostic& diagnostic) {
    move(diagnostic.message, diagnostic.location, diagnostic.notes, diagnostic.help);
    if (diagnostic.witness) move(diagnostic.witness->inputs);
  }
  void move_one(Location& place) {
    if (changed_files_.contains(place.file)) place = counterpart(place, places_);
  }

  /// Text names a place as `file_and_line` does.
  void move_one(std::string& text) {
    for (const std::string_view file : changed_files_) {
      const std::string prefix = std::string(file) + ':';
      for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + 1)) {
        if (at > 0 && text[at - 1] != ' ' && text[at - 1] != '(') continue;
        const std::size_t length =
            prefix.size() + llvm::StringRef(text).substr(at + prefix.size()).take_while(llvm::isDigit).size();
        text.replace(at, length, counterpart(text.substr(at, length), lines_));
      }
    }
  }

  template <class Place> Place counterpart(const Place& place, const std::map<Place, std::set<Place>>& moves) {
    const auto found = moves.find(place);
    if (found != moves.end() && found->second.size() == 1) return *found->second.begin();
    is_lost_ = true;
    return place;
  }

  std::set<std::string_view> changed_files_;
  std::map<Location, std::set<Location>> places_;
  std::map<std::string, std::set<std::string>> lines_;
  bool is_lost_ = false;
};

} // namespace

std::optional<CheckResult> PastResults::find(const frontend::Fingerprint& slice, bool is_thorough) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, slice.hash, [](const Entry& entry) { return entry.slice.hash; });
  if (found == entries_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, found);
  if (is_thorough && !found->was_thorough && found->result.verdict == Verdict::unknown) return std::nullopt;
  return Mover(found->slice.places, slice.places).moved(found->result);
}

void PastResults::add(frontend::Fingerprint slice, const CheckResult& result, bool was_thorough) {
  const std::scoped_lock lock(mutex_);
  entries_.remove_if([&](const Entry& entry) { return entry.slice.hash == slice.hash; });
  entries_.push_front({std::move(slice), result, was_thorough});
  if (entries_.size() > most_entries) entries_.pop_back();
}

} // namespace partypes
