#include "frontend/file_choice.h"

#include "mpi-models/table.h"
#include "support/reject.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace partypes::frontend {
namespace {

struct File {
  const BuildEntry* entry = nullptr;
  Parsed parsed;
  std::set<std::string> defines;
  std::set<std::string> needs;
};

File describe(const BuildEntry& entry, Parsed parsed) {
  File file{&entry, std::move(parsed)};
  if (!file.parsed.unit) return file;
  const auto note = [&](const std::string& name, const Symbol& symbol) {
    if (symbol.is_external && symbol.definition != Symbol::Definition::none) file.defines.insert(name);
    if (symbol.is_needed && mpi::find_function(name) == nullptr) file.needs.insert(name);
  };
  for (const UnitFunction& function : file.parsed.unit->functions)
    note(function.function.name, function.symbol);
  for (const UnitVariable& variable : file.parsed.unit->variables)
    note(variable.variable.name, variable.symbol);
  return file;
}

std::size_t shared_folders(std::string_view one, std::string_view other) {
  return static_cast<std::size_t>(std::count(one.begin(), std::ranges::mismatch(one, other).in1, '/'));
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    if (!is_letter(at - 1) && !is_letter(at + word.size())) return true;
  return false;
}

using Choice = std::vector<const File*>;

class Chooser {
public:
  Chooser(const std::vector<BuildEntry>& others, const std::string& entry, Loader& loader)
      : others_(others), entry_(entry), loader_(loader) {}

  std::vector<UnitPtr> run(const std::vector<BuildEntry>& entries) {
    const std::vector<File> named = load(entries);
    Choice chosen;
    for (const File& file : named) {
      units_of({&file.parsed, 1});
      chosen.push_back(&file);
    }
    if (!has_entry(chosen)) chosen.push_back(entry_file_for(chosen));
    chosen = complete(std::move(chosen));
    // So the program is the same whichever of its files was named.
    std::ranges::sort(chosen, {}, [](const File* file) { return file->entry->job.path; });
    std::vector<UnitPtr> units;
    for (const File* file : chosen)
      units.push_back(file->parsed.unit);
    return units;
  }

private:
  std::vector<File> load(const std::vector<BuildEntry>& entries) {
    std::vector<Job> jobs;
    for (const BuildEntry& entry : entries)
      jobs.push_back(entry.job);
    std::vector<File> files;
    for (Parsed& parsed : loader_.load(jobs))
      files.push_back(describe(entries[files.size()], std::move(parsed)));
    return files;
  }

  /// The rest of the build is parsed only once something is missing.
  const std::vector<File>& rest() {
    if (!rest_) rest_ = load(others_);
    return *rest_;
  }

  [[nodiscard]] bool has_entry(const Choice& chosen) const {
    return std::ranges::any_of(chosen, [&](const File* file) {
      return std::ranges::any_of(file->parsed.unit->functions, [&](const UnitFunction& candidate) {
        return candidate.function.name == entry_ && candidate.function.body;
      });
    });
  }

  /// A name that no file defines is a library's, unless a file that does not compile may hold it.
  Choice definers_of(const std::string& name) {
    Choice found;
    for (const File& file : rest())
      if (file.defines.contains(name)) found.push_back(&file);
    for (const File& file : rest())
      if (found.empty() && !file.parsed.unit && has_word(loader_.sources().at(file.entry->job.path).text, name))
        units_of({&file.parsed, 1});
    return found;
  }

  /// Keeps the best by `score`.
  static void narrow(Choice& candidates, const std::function<std::size_t(const File&)>& score) {
    std::size_t best = 0;
    for (const File* candidate : candidates)
      best = std::max(best, score(*candidate));
    std::erase_if(candidates, [&](const File* candidate) { return score(*candidate) < best; });
  }

  static const File* only(const Choice& candidates, const std::string& name) {
    Diagnostic ambiguity{.message = fmt::format("the build has more than one '{}' that this program could mean", name),
                         .help = "name the right file too"};
    std::set<std::string> paths;
    for (const File* candidate : candidates)
      if (const std::string& path = candidate->entry->job.path; paths.insert(path).second)
        ambiguity.notes.push_back({fmt::format("'{}' defines it", path), {.file = intern_path(path)}});
    if (paths.size() > 1) throw BadInput{{ambiguity}};
    return candidates.front();
  }

  const File* entry_file_for(const Choice& named) {
    Choice candidates = definers_of(entry_);
    if (candidates.empty()) reject(fmt::format("no file of the build defines the function '{}'", entry_));
    if (named.empty()) return only(candidates, entry_);
    const File& part = *named.front();
    narrow(candidates, [&](const File& candidate) { return candidate.entry->target == part.entry->target; });
    narrow(candidates, [&](const File& candidate) { return may_need(candidate, part); });
    return only(candidates, entry_);
  }

  /// Whether some choice of files that starts from `start` takes in `part`.
  bool may_need(const File& start, const File& part) {
    std::set<const File*> seen{&start};
    for (Choice pending{&start}; !pending.empty();) {
      const File* file = pending.back();
      pending.pop_back();
      for (const std::string& name : file->needs) {
        if (part.defines.contains(name)) return true;
        for (const File& definer : rest())
          if (definer.defines.contains(name) && seen.insert(&definer).second) pending.push_back(&definer);
      }
    }
    return false;
  }

  Choice complete(Choice chosen) {
    std::set<std::string> defined;
    for (const File* file : chosen)
      defined.insert(file->defines.begin(), file->defines.end());
    const File& root = **std::ranges::find_if(chosen, [&](const File* file) { return has_entry({file}); });
    for (std::size_t next = 0; next < chosen.size(); ++next)
      for (const std::string& name : chosen[next]->needs) {
        if (defined.contains(name)) continue;
        Choice candidates = definers_of(name);
        // Another program's main file is never part of this one.
        std::erase_if(candidates,
                      [&](const File* file) { return defined.contains("main") && file->defines.contains("main"); });
        if (candidates.empty()) continue;
        narrow(candidates, [&](const File& file) { return file.entry->target == root.entry->target; });
        narrow(candidates, [&](const File& file) { return file.entry->target == chosen[next]->entry->target; });
        narrow(candidates, [&](const File& file) {
          return shared_folders(normal_path(file.entry->job.path), normal_path(chosen[next]->entry->job.path));
        });
        const File* added = chosen.emplace_back(only(candidates, name));
        defined.insert(added->defines.begin(), added->defines.end());
      }
    return chosen;
  }

  const std::vector<BuildEntry>& others_;
  const std::string& entry_;
  Loader& loader_;
  std::optional<std::vector<File>> rest_;
};

} // namespace

std::vector<UnitPtr> choose_program(const std::vector<BuildEntry>& named, const std::vector<BuildEntry>& others,
                                    const std::string& entry, Loader& loader) {
  return Chooser(others, entry, loader).run(named);
}

} // namespace partypes::frontend
