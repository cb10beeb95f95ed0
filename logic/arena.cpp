// Storage and hash-consing of terms and symbols.

#include "logic/effort.h"
#include "logic/memo.h"
#include "logic/node.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory_resource>
#include <stdexcept>
#include <unordered_set>

namespace partypes::logic {

struct SymbolData {
  struct Axiom {
    std::vector<Term> parameters;
    Term fact;
  };
  std::string name;
  Sort sort = Sort::integer;
  std::uint32_t id = 0;
  std::vector<Term> twins;
  std::vector<Axiom> axioms;
  mutable bool is_in_axiom = false; ///< Of another symbol.
};

namespace {

struct Wanted {
  const Shape& shape;
  unsigned hash = 0;
};

/// With its hash at hand, a search or a growth of the table need not fetch the node.
struct Entry {
  const Node* node = nullptr;
  unsigned hash = 0;
};

/// What `llvm::DenseSet` asks of a key.
struct ByShape {
  static Entry getEmptyKey() { return {}; }
  static Entry getTombstoneKey() { return {.hash = 1}; }
  static unsigned getHashValue(const Entry& entry) { return entry.hash; }
  static unsigned getHashValue(const Wanted& wanted) { return wanted.hash; }
  static bool isEqual(const Entry& a, const Entry& b) { return a.node == b.node && a.hash == b.hash; }
  static bool isEqual(const Wanted& wanted, const Entry& entry) {
    if (wanted.hash != entry.hash || entry.node == nullptr) return false;
    const Shape &a = wanted.shape, &b = *entry.node;
    return a.kind == b.kind && a.sort == b.sort && a.symbol == b.symbol && a.value == b.value &&
           std::ranges::equal(a.operands, b.operands) && std::ranges::equal(a.coefficients, b.coefficients);
  }
};

} // namespace

struct Arena::Storage {
  std::pmr::monotonic_buffer_resource memory;
  llvm::DenseSet<Entry, ByShape> nodes;
  Memo memo;
  std::deque<SymbolData> symbols;
  std::map<std::string, Symbol> stand_ins;
  std::size_t axiom_count = 0, effort = 0;

  template <class T> std::span<const T> keep(std::span<const T> items) {
    if (items.empty()) return {};
    T* copy = std::pmr::polymorphic_allocator<T>(&memory).allocate(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }
};

namespace {

thread_local Arena::Storage* current = nullptr;

Arena::Storage& storage() {
  if (current == nullptr) throw std::logic_error("a term was made on a thread that has no logic::Arena");
  return *current;
}

unsigned hash_of(const Shape& node) {
  std::size_t hash = static_cast<std::size_t>(node.kind) * 2 + static_cast<std::size_t>(node.sort);
  const auto mix = [&hash](Integer part) {
    hash = (hash ^ static_cast<std::size_t>(part) ^ (static_cast<std::size_t>(part >> 64) * 31)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  mix(node.symbol != nullptr ? node.symbol->id : node.value);
  for (const Term operand : node.operands)
    mix(operand.id());
  for (const Integer coefficient : node.coefficients)
    mix(coefficient);
  return static_cast<unsigned>(hash);
}

} // namespace

Arena::Arena() {
  if (current != nullptr) return;
  storage_ = std::make_unique<Storage>();
  current = storage_.get();
}

Arena::~Arena() {
  if (storage_) current = nullptr;
}

std::size_t effort() { return storage().effort; }
void add_effort(std::size_t amount) { storage().effort += amount; }

Memo& memo() { return storage().memo; }

Memo& trimmed_memo() {
  constexpr std::size_t most_bytes = std::size_t{48} << 20;
  if (memo().bytes + memo().conjunctions.getMemorySize() > most_bytes) memo() = Memo();
  return memo();
}

Term intern(const Shape& shape) {
  Arena::Storage& arena = storage();
  ++arena.effort;
  const Wanted wanted{shape, hash_of(shape)};
  if (const auto found = arena.nodes.find_as(wanted); found != arena.nodes.end()) return Term(found->node);

  Node node{shape};
  node.id = arena.nodes.size() + 1;
  node.operands = arena.keep(shape.operands);
  node.coefficients = arena.keep(shape.coefficients);
  if (node.symbol != nullptr) node.symbols = std::uint64_t{1} << (node.symbol->id % 64);
  for (const Term operand : node.operands)
    node.symbols |= operand.node().symbols;
  node.range = range_of(node);
  return Term(arena.nodes.insert({arena.keep<Node>({&node, 1}).data(), wanted.hash}).first->node);
}

Term intern(Kind kind, Sort sort, std::initializer_list<Term> operands) {
  return intern({.kind = kind, .sort = sort, .operands = operands});
}

Term unrepresentable(const std::string& operation, std::vector<Term> operands) {
  const auto [entry, is_new] = storage().stand_ins.try_emplace(operation);
  if (is_new) entry->second = Symbol::fresh(operation);
  return entry->second(std::move(operands));
}

std::size_t axiom_count() { return storage().axiom_count; }

Symbol Symbol::fresh(std::string name, Sort sort) {
  auto& symbols = storage().symbols;
  symbols.push_back({.name = std::move(name), .sort = sort, .id = static_cast<std::uint32_t>(symbols.size())});
  Symbol symbol;
  symbol.data_ = &symbols.back();
  return symbol;
}

Term Symbol::operator()(std::vector<Term> arguments) const {
  return intern({.kind = Kind::apply, .sort = data_->sort, .symbol = data_, .operands = arguments});
}

const std::string& Symbol::name() const { return data_->name; }
std::uint32_t Symbol::id() const { return data_->id; }

void Symbol::add_axiom(std::vector<Term> parameters, Term fact) const {
  data_->axioms.push_back({std::move(parameters), fact});
  ++storage().axiom_count;
  for_each_subterm(fact, [&](Term subterm) {
    if (const SymbolData* applied = subterm.node().symbol; applied != nullptr && applied != data_)
      applied->is_in_axiom = true;
  });
}

std::vector<Term> Symbol::axioms_at(std::span<const Term> arguments) const {
  std::vector<Term> instances;
  for (const auto& [parameters, fact] : data_->axioms) {
    if (parameters.size() != arguments.size()) throw std::logic_error("wrong number of arguments for " + name());
    instances.push_back(substitute(fact, pairs_of(parameters, arguments)));
  }
  return instances;
}

bool Symbol::reached_from(Term term) const {
  std::unordered_set<const SymbolData*> reached;
  std::vector<Term> pending{term};
  while (!pending.empty() && !reached.contains(data_)) {
    const Term next = pending.back();
    pending.pop_back();
    for_each_subterm(next, [&](Term subterm) {
      const SymbolData* applied = subterm.node().symbol;
      if (applied == nullptr || !reached.insert(applied).second || !data_->is_in_axiom) return;
      for (const auto& axiom : applied->axioms)
        pending.push_back(axiom.fact);
    });
  }
  return reached.contains(data_);
}

Symbol Term::symbol() const {
  Symbol symbol;
  symbol.data_ = shape_->symbol;
  return symbol;
}

Term truth(bool value) { return intern({.kind = Kind::constant, .sort = Sort::boolean, .value = value ? 1 : 0}); }
Term variable(std::string name, Sort sort) { return Symbol::fresh(std::move(name), sort)({}); }

Term twin(Term original, std::size_t copy) {
  SymbolData& data = *original.node().symbol;
  while (data.twins.size() <= copy)
    data.twins.push_back(variable(data.name + '_' + std::to_string(data.twins.size()), data.sort));
  return data.twins[copy];
}

} // namespace partypes::logic
