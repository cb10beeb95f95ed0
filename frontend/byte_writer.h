#pragma once

#include "program/ir.h"

#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <bit>
#include <unordered_map>

namespace partypes::frontend {

/// Converts to any type, in order to count how many initialisers a struct takes.
struct AnyField {
  template <class Field> operator Field() const;
};

template <class Record, class... Fields> constexpr std::size_t field_count() {
  if constexpr (requires { Record{Fields{}..., AnyField{}}; }) return field_count<Record, Fields..., AnyField>();
  return sizeof...(Fields);
}

/// Finds a struct's fields by itself, so that one added to the IR cannot be forgotten here.
template <class Record, class Visit> void visit_fields(Record& record, Visit&& visit) {
  constexpr std::size_t count = field_count<std::remove_const_t<Record>>();
#define PARTYPES_FIELDS(n, ...)                                                                                        \
  if constexpr (count == (n)) {                                                                                        \
    auto& [__VA_ARGS__] = record;                                                                                      \
    visit(__VA_ARGS__);                                                                                                \
  }
  PARTYPES_FIELDS(1, a)
  PARTYPES_FIELDS(2, a, b)
  PARTYPES_FIELDS(3, a, b, c)
  PARTYPES_FIELDS(4, a, b, c, d)
  PARTYPES_FIELDS(5, a, b, c, d, e)
  PARTYPES_FIELDS(6, a, b, c, d, e, f)
  PARTYPES_FIELDS(7, a, b, c, d, e, f, g)
  PARTYPES_FIELDS(8, a, b, c, d, e, f, g, h)
  PARTYPES_FIELDS(9, a, b, c, d, e, f, g, h, i)
  PARTYPES_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  PARTYPES_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  PARTYPES_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  PARTYPES_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  PARTYPES_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  PARTYPES_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
#undef PARTYPES_FIELDS
  static_assert(count <= 15 && (count > 0 || std::is_empty_v<Record>));
}

template <class T, template <class...> class Template> constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Layouts and file names are written once, and named by their number afterwards. `Derived` may take over some types,
/// with overloads of `write_own`.
template <class Derived> class ByteWriter {
public:
  std::string bytes;

  template <class T> void write(const T& value) {
    if constexpr (requires(Derived& self) { self.write_own(&value); }) {
      static_cast<Derived&>(*this).write_own(&value);
    } else if constexpr (std::is_same_v<T, double>) {
      write(std::bit_cast<std::int64_t>(value));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      llvm::encodeSLEB128(static_cast<std::int64_t>(value), stream_);
    } else if constexpr (std::is_same_v<T, std::string>) {
      write(value.size());
      bytes += value;
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      if (is_first(value.data(), file_numbers_)) write(std::string(value));
    } else if constexpr (std::is_same_v<T, ir::LayoutPtr>) {
      if (is_first(value.get(), layout_numbers_)) write(*value);
    } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
      write(static_cast<bool>(value));
      if (value) write(*value);
    } else if constexpr (is_a<T, std::variant>) {
      write(value.index());
      std::visit([&](const auto& held) { write(held); }, value);
    } else if constexpr (is_a<T, std::pair>) {
      write(value.first);
      write(value.second);
    } else if constexpr (requires { value.begin(); }) {
      write(value.size());
      for (const typename T::value_type& element : value)
        write(element);
    } else if constexpr (!std::is_same_v<T, const mpi::Function*>) { // It follows from the function's name.
      visit_fields(value, [&](const auto&... fields) { (write(fields), ...); });
    }
  }

private:
  friend Derived;
  ByteWriter() = default;

  template <class Key> using Numbers = std::unordered_map<Key, std::size_t>;

  /// Writes the key's number, which it gets on its first use.
  template <class Key> bool is_first(std::type_identity_t<Key> key, Numbers<Key>& numbers) {
    const auto [known, is_new] = numbers.try_emplace(key, numbers.size());
    write(known->second);
    return is_new;
  }

  llvm::raw_string_ostream stream_{bytes};
  Numbers<const void*> file_numbers_{{nullptr, 0}};
  Numbers<const void*> layout_numbers_{{nullptr, 0}};
};

} // namespace partypes::frontend
