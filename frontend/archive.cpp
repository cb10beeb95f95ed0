#include "frontend/archive.h"

#include "frontend/byte_writer.h"

#include <llvm/Support/xxhash.h>

#include <bit>

namespace partypes::frontend {
namespace {

class ArchiveWriter : public ByteWriter<ArchiveWriter> {};

class Reader {
public:
  explicit Reader(const char* start) : next_(start) {}

  template <class T> T read() {
    T value{};
    read(value);
    return value;
  }

private:
  template <class T> void read(T& value) {
    if constexpr (std::is_same_v<T, double>) {
      value = std::bit_cast<double>(read<std::int64_t>());
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      unsigned length = 0;
      value = static_cast<T>(llvm::decodeSLEB128(reinterpret_cast<const std::uint8_t*>(next_), &length));
      next_ += length;
    } else if constexpr (std::is_same_v<T, std::string>) {
      const auto length = read<std::size_t>();
      value.assign(std::exchange(next_, next_ + length), length);
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      value = numbered(files_, [&] { return intern_path(read<std::string>()); });
    } else if constexpr (std::is_same_v<T, ir::LayoutPtr>) {
      value = numbered(layouts_, [&] { return std::make_shared<const ir::Layout>(read<ir::Layout>()); });
    } else if constexpr (std::is_same_v<T, ir::Expr>) {
      if (read<bool>()) value = std::make_shared<const ir::Expression>(read<ir::Expression>());
    } else if constexpr (is_a<T, std::optional>) {
      if (read<bool>()) read(value.emplace());
    } else if constexpr (is_a<T, std::variant>) {
      read_alternative(value, read<std::size_t>());
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto left = read<std::size_t>(); left > 0; --left)
        read(value[read<typename T::key_type>()]);
    } else if constexpr (requires { value.begin(); }) {
      for (auto left = read<std::size_t>(); left > 0; --left)
        value.insert(value.end(), read<typename T::value_type>());
    } else if constexpr (!std::is_same_v<T, const mpi::Function*>) {
      visit_fields(value, [&](auto&... fields) { (read(fields), ...); });
    }
  }

  template <std::size_t candidate = 0, class Variant> void read_alternative(Variant& value, std::size_t index) {
    if constexpr (candidate < std::variant_size_v<Variant>)
      index == candidate ? read(value.template emplace<candidate>()) : read_alternative<candidate + 1>(value, index);
  }

  template <class T, class ReadNew> T numbered(std::vector<T>& known, ReadNew read_new) {
    const auto number = read<std::size_t>();
    if (number == known.size()) {
      known.emplace_back();
      T fresh = read_new();
      known[number] = std::move(fresh);
    }
    return known[number];
  }

  const char* next_;
  std::vector<std::string_view> files_{std::string_view()};
  std::vector<ir::LayoutPtr> layouts_{nullptr};
};

std::string checksum_of(std::string_view bytes) {
  const auto sum = std::bit_cast<std::array<char, 8>>(llvm::xxh3_64bits(bytes));
  return {sum.begin(), sum.end()};
}

} // namespace

std::string archive(const Unit& unit, const Dependencies& dependencies) {
  ArchiveWriter writer;
  writer.write(dependencies);
  writer.write(unit);
  return checksum_of(writer.bytes) + writer.bytes;
}

std::optional<Parsed> unarchive(std::string_view bytes) {
  const std::string_view content = bytes.substr(std::min(bytes.size(), sizeof(std::uint64_t)));
  if (!bytes.starts_with(checksum_of(content))) return std::nullopt;
  Reader reader(content.data());
  Parsed parsed{.dependencies = reader.read<Dependencies>()};
  parsed.unit = std::make_shared<const Unit>(reader.read<Unit>());
  return parsed;
}

} // namespace partypes::frontend
