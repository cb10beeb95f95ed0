#include "simulator/mpi/buffer.h"

#include "simulator/machine/arithmetic.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes::simulator {
namespace {

Interval within_object(Interval span) {
  const std::int64_t offset = Memory::offset_of(span.begin);
  return {offset, offset + (span.end - span.begin)};
}

bool is_character(const ir::Layout& layout) {
  const ir::Layout* inner = &layout;
  while (inner->kind == ir::Layout::Kind::array)
    inner = inner->element.get();
  return inner->kind == ir::Layout::Kind::scalar && inner->scalar.bytes == 1;
}

/// The scalar that covers this offset; null in padding, unions and bit-fields, which anything may fit.
const ir::Layout* scalar_at(const ir::Layout& layout, std::int64_t offset) {
  switch (layout.kind) {
  case ir::Layout::Kind::scalar: return offset < layout.bytes ? &layout : nullptr;
  case ir::Layout::Kind::array:
    return scalar_at(*layout.element, layout.element->bytes == 0 ? 0 : offset % layout.element->bytes);
  case ir::Layout::Kind::record:
    for (const ir::Layout::Field& field : layout.fields)
      if (field.offset <= offset && offset < field.offset + field.layout->bytes)
        return scalar_at(*field.layout, offset - field.offset);
    return nullptr;
  case ir::Layout::Kind::overlay: break;
  }
  return nullptr;
}

/// An unsigned C type may be an enumeration, and the sign of `char` is the compiler's choice.
bool fits(const mpi::BasicType& basic, ir::Scalar scalar) {
  using Kind = mpi::BasicType::Kind;
  if (basic.kind == Kind::byte || basic.kind == Kind::packed || scalar.kind == ir::Scalar::Kind::opaque) return true;
  if (basic.kind == Kind::complex) return is_floating(scalar) && 2 * scalar.bytes == basic.bytes;
  if (is_pointer(scalar)) return basic.kind != Kind::floating && basic.bytes == scalar.bytes;
  if (basic.kind == Kind::unsigned_integer && is_signed(scalar) && scalar.bytes > 1) return false;
  return (basic.kind == Kind::floating) == is_floating(scalar) && basic.bytes == scalar.bytes;
}

using Misfit = std::optional<std::pair<const ir::Layout*, const mpi::BasicType*>>;
using View = std::function<const ir::Layout*(std::int64_t displacement)>;

/// Looks at the first elements and the last, which is where layouts part.
Misfit misfit_in(const Buffer& buffer, const View& view) {
  constexpr std::int64_t most_looked_at = 8;
  constexpr std::size_t most_blocks = 64;
  const Datatype& type = *buffer.type;
  for (std::int64_t element = 0; element < std::min(buffer.count.bits, most_looked_at); ++element) {
    for (const Datatype::Block& block : std::span(type.blocks).first(std::min(type.blocks.size(), most_blocks))) {
      for (const std::int64_t offset : {block.offset, block.end() - block.basic->bytes}) {
        const ir::Layout* found = view(element * type.extent() + offset);
        if (found != nullptr && !fits(*block.basic, found->scalar)) return std::pair(found, block.basic);
      }
    }
  }
  return std::nullopt;
}

/// What says nothing of the data that it holds: raw storage, and a table of pointers with its rows behind it.
bool is_raw_storage(const Object& object, const ir::Layout* pointee) {
  if (object.layout == nullptr) return true;
  if (object.kind != Object::Kind::heap) return is_character(*object.layout) && pointee == nullptr;
  return is_character(*object.layout) ||
         (object.layout->kind == ir::Layout::Kind::scalar && object.layout->scalar == pointer_type);
}

} // namespace

Value Buffer::byte_count(Path& path) const { return times(path, count, {type->size}); }

Buffer Buffer::share(Path& path, int index) const {
  Buffer part = *this;
  part.shares = 1;
  part.address = advance(path, address, times(path, count, {index * type->extent()}));
  return part;
}

std::vector<Interval> Buffer::spans(Path& path) const {
  if (!path.is_known(address) || !path.is_known(count) || bytes() <= 0 || shares == 0) return {};
  const std::int64_t base = address.bits == mpi::bottom ? 0 : address.bits;
  const std::int64_t elements = count.bits * shares;
  if (__int128{elements} * std::max(type->size, std::abs(type->extent())) > INT64_MAX / 2)
    path.stop(Stop::Kind::gave_up, "this buffer is too large to simulate");
  if (type->is_dense()) return {{base + type->blocks[0].offset, base + type->blocks[0].offset + elements * type->size}};
  path.spend(std::min(elements, std::int64_t{1} << 31) * std::ssize(type->blocks));
  std::vector<Interval> found;
  for (std::int64_t element = 0; element < elements; ++element) {
    const std::int64_t start = base + element * type->extent();
    for (const Datatype::Block& block : type->blocks) {
      if (found.empty() || found.back().end != start + block.offset) found.push_back({start + block.offset});
      found.back().end = start + block.end();
    }
  }
  return found;
}

Data read(Process& process, const Buffer& buffer) {
  Path& path = process.path;
  if (!path.is_known(buffer.count)) return {.unknown_length = path.mix(buffer.count.shadow)};
  Data data{Contents(buffer.bytes() * buffer.shares, {0, path.mix(buffer.address.shadow)})};
  std::int64_t offset = 0;
  for (const Interval& span : buffer.spans(path)) {
    const Object* object = process.memory.find(span.begin);
    if (!object->holds(within_object(span))) path.undefined("this sends memory whose life has ended", {});
    data.bytes.copy(path, offset, object->contents, Memory::offset_of(span.begin), span.end - span.begin);
    offset += span.end - span.begin;
  }
  return data;
}

void write(Process& process, const Buffer& buffer, const Data& data, std::int64_t offset) {
  Path& path = process.path;
  if (buffer.address.bits == mpi::bottom) path.rely_on(buffer.count);
  if (path.is_known(buffer.count) && buffer.bytes() == 0) return;
  if (!path.is_known(buffer.address) || !path.is_known(buffer.count))
    return process.memory.forget_rest(buffer.address, buffer.count);
  for (const Interval& span : buffer.spans(path)) {
    Object& object = *process.memory.find(span.begin);
    if (!object.holds(within_object(span))) path.undefined("this receives into memory whose life has ended", {});
    std::int64_t length = span.end - span.begin;
    if (data.unknown_length != plain) {
      object.contents.fill(Memory::offset_of(span.begin), length, {0, data.unknown_length});
    } else {
      length = std::min(length, data.bytes.size() - offset);
      if (length <= 0) return;
      object.contents.copy(path, Memory::offset_of(span.begin), data.bytes, offset, length);
      offset += length;
    }
    if (process.memory.listener) process.memory.listener(span.begin, length, Touch::write);
  }
}

void announce_access(Process& process, const Buffer& buffer, Touch touch) {
  for (const Interval& span : buffer.spans(process.path)) {
    const Object& object = *process.memory.find(span.begin);
    process.path.spend(std::ssize(object.watches) / 32);
    object.notify(within_object(span), touch);
  }
}

bool overlap(std::vector<Interval> first, std::vector<Interval> second) {
  std::ranges::sort(first, {}, &Interval::begin);
  std::ranges::sort(second, {}, &Interval::begin);
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end(); a->end < b->end ? ++a : ++b)
    if (a->overlaps(*b)) return true;
  return false;
}

/// The object's own type and the argument's may each be the meant one, so a misfit must show in all that are known.
Misfit find_misfit(Process& process, const Buffer& buffer, const ir::Layout* pointee) {
  const std::int64_t base = buffer.address.bits == mpi::bottom ? 0 : buffer.address.bits;
  const Object* first = process.memory.find(base + buffer.type->blocks[0].offset);
  Misfit misfit;
  // One allocation may hold arrays of several types, and only the first gave it its type.
  const bool may_be_carved = first->kind == Object::Kind::heap && pointee == nullptr &&
                             Memory::offset_of(base + buffer.type->blocks[0].offset) > 0;
  if (!may_be_carved && !is_raw_storage(*first, pointee)) {
    misfit = misfit_in(buffer, [&](std::int64_t displacement) -> const ir::Layout* {
      const Object* object = process.memory.find(base + displacement);
      if (object == nullptr || is_raw_storage(*object, pointee)) return nullptr;
      const std::int64_t offset = Memory::offset_of(base + displacement), period = object->layout->bytes;
      const bool repeats = object->kind == Object::Kind::heap && period > 0 && object->contents.size() % period == 0;
      return scalar_at(*object->layout, repeats ? offset % period : offset);
    });
    if (!misfit) return std::nullopt;
  }
  if (pointee == nullptr || pointee->bytes == 0 || is_character(*pointee) || pointee->spelling.starts_with("void"))
    return misfit;
  if (pointee->kind == ir::Layout::Kind::scalar && buffer.type->signature.size() > 1) return misfit;
  return misfit_in(buffer, [&](std::int64_t displacement) {
    const bool same_object = displacement >= 0 && displacement < Memory::largest_object;
    return same_object ? scalar_at(*pointee, displacement % pointee->bytes) : nullptr;
  });
}

struct InFlight::Part final : Watcher {
  Part(const InFlight& owner, Object& object) : owner(owner), object(object) {}

  void accessed(Interval bytes, Touch touch) override {
    if (touch == Touch::read && !owner.is_received_) return;
    const auto next = std::ranges::upper_bound(intervals, bytes.begin, {}, &Interval::end);
    if (next != intervals.end() && next->overlaps(bytes)) owner.fail(object, touch);
  }

  const InFlight& owner;
  Object& object;
  std::vector<Interval> intervals; ///< Ascending.
};

InFlight::InFlight(Process& process, const Buffer& buffer, bool is_received, std::string_view function, Site site)
    : process_(process), is_received_(is_received), function_(function), site_(site) {
  std::vector<Interval> spans = buffer.spans(process.path);
  std::ranges::sort(spans, {}, &Interval::end);
  for (const Interval& span : spans) {
    Object& object = *process.memory.find(span.begin);
    if (parts_.empty() || &parts_.back()->object != &object) parts_.push_back(std::make_unique<Part>(*this, object));
    parts_.back()->intervals.push_back(within_object(span));
  }
  for (const auto& part : parts_)
    part->object.watches.push_back({{part->intervals.front().begin, part->intervals.back().end}, part.get()});
}

InFlight::~InFlight() {
  for (const auto& part : parts_)
    std::erase_if(part->object.watches, [&](const Object::Watch& watch) { return watch.watcher == part.get(); });
}

void InFlight::fail(const Object& object, Touch touch) const {
  const char* const does = touch == Touch::read                ? "reads"
                           : touch == Touch::write             ? "writes"
                           : object.kind == Object::Kind::heap ? "frees"
                                                               : "leaves the scope of";
  throw Stop{Stop::Kind::fault,
             {.code = Code::buffer_misuse,
              .message = fmt::format("rank {} {} {} while {} may still be {} it", site_.rank, does, object.name(),
                                     function_, is_received_ ? "writing" : "reading"),
              .location = process_.path.location(),
              .notes = {{fmt::format("this {} has not been completed yet", function_), site_.location()}},
              .help = "complete the operation first, or give it a buffer of its own"}};
}

} // namespace partypes::simulator
