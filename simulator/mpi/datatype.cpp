#include "simulator/mpi/datatype.h"

#include <fmt/core.h>

namespace partypes::simulator {
namespace {

using Kind = mpi::BasicType::Kind;

constexpr std::int64_t largest_size = std::int64_t{1} << 31;
constexpr std::int64_t largest_bound = std::int64_t{1} << 61;

void add_block(std::vector<Datatype::Block>& blocks, const Datatype::Block& block) {
  if (!blocks.empty() && blocks.back().basic == block.basic && blocks.back().end() == block.offset)
    blocks.back().count += block.count;
  else
    blocks.push_back(block);
}

void add_elements(Datatype& type, const Datatype::Block& block) {
  add_block(type.blocks, block);
  add_block(type.signature, {block.basic, block.count, type.size});
  type.size += block.count * block.basic->bytes;
}

DatatypePtr make_predefined(const mpi::BasicType& basic) {
  Datatype type{.upper = basic.extent, .predefined = &basic, .handle = basic.handle};
  if (basic.kind == Kind::pair) {
    add_elements(type, {mpi::find_basic_type(basic.first), 1, 0});
    add_elements(type, {mpi::find_basic_type(basic.second), 1, basic.second_offset});
  } else {
    add_elements(type, {&basic, 1, 0});
  }
  return std::make_shared<Datatype>(std::move(type));
}

/// Walks endless repeats of a signature.
struct Cursor {
  const Datatype& type;
  std::size_t index = 0;
  std::int64_t used = 0;

  [[nodiscard]] const mpi::BasicType* basic() const { return type.signature[index].basic; }
  [[nodiscard]] std::int64_t left() const {
    return type.signature.size() == 1 ? largest_size : type.signature[index].count - used;
  }
  void skip(std::int64_t count) {
    if ((used += count) < type.signature[index].count) return;
    used = 0;
    index = (index + 1) % type.signature.size();
  }
};

} // namespace

const DatatypePtr& Datatype::of(const mpi::BasicType& basic) {
  static const std::vector<DatatypePtr> all = [] {
    std::vector<DatatypePtr> types;
    for (const mpi::BasicType& each : mpi::basic_types())
      types.push_back(make_predefined(each));
    return types;
  }();
  return all[&basic - mpi::basic_types().data()];
}

std::string Datatype::name() const {
  return predefined != nullptr ? std::string(predefined->name) : "the datatype made at " + file_and_line(made_at);
}

void Datatype::append(Path& path, const Datatype& part, std::int64_t count, std::int64_t offset) {
  if (count == 0 || (part.size == 0 && !part.has_set_bounds)) return;
  const __int128 span = __int128{count - 1} * part.extent();
  const __int128 low = std::min<__int128>(span, 0) + offset + part.lower;
  const __int128 high = std::max<__int128>(span, 0) + offset + part.upper;
  if (size + __int128{count} * part.size > largest_size || low < -largest_bound || high > largest_bound)
    path.stop(Stop::Kind::gave_up, "this datatype is too large to simulate");

  // Bounds that were set override those of the data.
  const bool replaces = (blocks.empty() && !has_set_bounds) || (part.has_set_bounds && !has_set_bounds);
  if (replaces || part.has_set_bounds == has_set_bounds) {
    lower = static_cast<std::int64_t>(replaces ? low : std::min<__int128>(low, lower));
    upper = static_cast<std::int64_t>(replaces ? high : std::max<__int128>(high, upper));
  }
  has_set_bounds |= part.has_set_bounds;
  shadow = path.mix(shadow, part.shadow);

  const std::int64_t copies = part.is_dense() ? 1 : count;
  path.spend(copies * std::ssize(part.blocks) + 1);
  for (std::int64_t copy = 0; copy < copies; ++copy)
    for (const Block& block : part.blocks)
      add_elements(*this, {block.basic, block.count * (count / copies), offset + copy * part.extent() + block.offset});
}

std::string describe(std::int64_t count, const Datatype& type) {
  if (type.predefined != nullptr) return fmt::format("{} {}", count, type.name());
  if (type.signature.size() != 1) return fmt::format("{} of {}", count, type.name());
  return fmt::format("{} {} ({} of {})", count * type.signature[0].count, type.signature[0].basic->name, count,
                     type.name());
}

std::optional<SignatureClash> find_clash(const Datatype& first, const Datatype& second, std::int64_t bytes) {
  if (first.size == 0 || second.size == 0) return std::nullopt;
  Cursor a{first}, b{second};
  // Two periodic sequences that agree for the sum of their periods agree for ever.
  bytes = std::min(bytes, first.size + second.size);
  for (std::int64_t index = 0; bytes > 0;) {
    if (a.basic()->kind == Kind::packed || b.basic()->kind == Kind::packed) break;
    if (a.basic() != b.basic()) return SignatureClash{index, a.basic(), b.basic()};
    const std::int64_t count = std::min(a.left(), b.left());
    bytes -= count * a.basic()->bytes;
    index += count;
    a.skip(count);
    b.skip(count);
  }
  return std::nullopt;
}

std::optional<ir::Scalar> operand_type(const mpi::BasicType& basic) {
  return basic.kind == Kind::byte ? byte_type : scalar_of(basic);
}

} // namespace partypes::simulator
