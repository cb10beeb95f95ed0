// Strings, characters and sorting.

#include "simulator/library/library.h"
#include "simulator/machine/arithmetic.h"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace partypes::simulator {
namespace {

using Result = std::optional<Value>;

constexpr std::int64_t most_items_sorted = 4'096;

/// Asks for a run in which the input string `given` is `wanted`.
void suggest_text(const LibraryCall& call, const CString& given, const CString& wanted, bool is_prefix) {
  const auto origin = given.bytes.empty() ? std::nullopt : call.library.texts.origin_of(given.bytes[0]);
  if (!origin || wanted.shadow != plain || given.text.starts_with(wanted.text)) return;
  const Texts::Text& text = *origin->text;
  Assignment inputs =
      call.library.texts.spell(text.source, text.text.substr(0, origin->offset) + wanted.text, is_prefix);
  call.path.suggest(static_cast<int>(std::hash<std::string>{}(wanted.text)), std::move(inputs));
}

Result compare(const LibraryCall& call) {
  const bool is_bounded = call.row.find(libc::Use::size).has_value();
  if (is_bounded && !call.path.is_known(call.bytes())) return std::nullopt;
  const std::int64_t longest = is_bounded ? call.bytes().bits : INT64_MAX;
  const std::optional<CString> a = call.string_at(call[0], longest), b = call.string_at(call[1], longest);
  if (!a || !b) return std::nullopt;
  suggest_text(call, *a, *b, b->text.ends_with('='));
  suggest_text(call, *b, *a, a->text.ends_with('='));
  const bool ignores_case = call.row.name.find("case") != std::string_view::npos;
  const int order = (ignores_case ? strcasecmp : std::strcmp)(a->text.c_str(), b->text.c_str());
  return Value{std::clamp(order, -1, 1), call.path.mix(a->shadow, b->shadow)};
}

Result compare_memory(const LibraryCall& call) {
  Path& path = call.path;
  Value order{0, path.mix(call.bytes().shadow)};
  for (std::int64_t at = 0; at < call.bytes().bits && order.bits == 0 && path.is_known(order); ++at) {
    const Value a = call.process.memory.load(advance(path, call[0], {at}), byte_type);
    const Value b = call.process.memory.load(advance(path, call[1], {at}), byte_type);
    order = {a.bits - b.bits, path.mix(order.shadow, path.mix(a.shadow, b.shadow))};
    path.spend(1);
  }
  return order;
}

Result length(const LibraryCall& call) {
  const std::optional<CString> string = call.string(0);
  return string ? Result({std::ssize(string->text), string->shadow}) : std::nullopt;
}

Result copy(const LibraryCall& call) {
  const bool is_bounded = call.is("strncpy");
  if (is_bounded && !call.path.is_known(call[2])) return std::nullopt;
  const std::optional<CString> from = call.string_at(call[1], is_bounded ? call[2].bits : INT64_MAX);
  const std::optional<CString> kept = call.is("strcat") ? call.string(0) : CString{};
  if (!from || !kept) return std::nullopt;
  if (is_bounded) call.process.memory.fill(call[0], call[2], {});
  call.store_bytes(advance(call.path, call[0], {std::ssize(kept->text), kept->shadow}), from->bytes);
  return call[0];
}

Result search(const LibraryCall& call) {
  const std::optional<CString> text = call.string(0);
  std::optional<CString> sought = call.row.use(1) == libc::Use::string ? call.string(1) : std::nullopt;
  if (call.row.use(1) == libc::Use::value && call.path.is_known(call[1]))
    sought = CString{std::string(1, static_cast<char>(call[1].bits)), {}, call.path.mix(call[1].shadow)};
  if (!text || !sought) return std::nullopt;
  if (call.is("strstr") || call.is("strchr")) suggest_text(call, *text, *sought, true);
  const ShadowId shadow = call.path.mix(text->shadow, sought->shadow);
  const std::string_view whole(text->text.c_str(), text->text.size() + 1);
  if (call.is("strspn")) return Value{static_cast<std::int64_t>(whole.find_first_not_of(sought->text)), shadow};
  const std::size_t found = call.is("strrchr")  ? whole.rfind(sought->text)
                            : call.is("strstr") ? whole.find(sought->text)
                                                : whole.find_first_of(sought->text);
  if (call.is("strcspn")) return Value{static_cast<std::int64_t>(std::min(found, text->text.size())), shadow};
  if (found == std::string::npos) return Value{0, shadow};
  return advance(call.path, call[0], {static_cast<std::int64_t>(found), shadow});
}

Result next_token(const LibraryCall& call) {
  Value& rest = call.state().rest_of_tokens;
  const Value start = call[0].bits == 0 && call.path.is_known(call[0]) ? rest : call[0];
  const std::optional<CString> text = call.string_at(start), separators = call.string(1);
  if (!text || !separators) {
    call.process.memory.forget_array(start, call.unknown());
    return rest = call.path.anchored(call.unknown(start.bits));
  }
  const auto at = [&](std::size_t offset) {
    return advance(call.path, start, {static_cast<std::int64_t>(offset), text->shadow});
  };
  const std::size_t first = std::min(text->text.find_first_not_of(separators->text), text->text.size());
  const std::size_t end = std::min(text->text.find_first_of(separators->text, first), text->text.size());
  if (end < text->text.size()) call.process.memory.store(at(end), char_type, {});
  rest = at(std::min(end + 1, text->text.size()));
  return first == end ? Value{0, text->shadow} : at(first);
}

Result parse(const LibraryCall& call) {
  const std::optional<CString> string = call.string(0);
  const bool has_base = call.row.arguments.size() == 3;
  const Value base = has_base ? call[2] : Value{10};
  if (!string || !call.path.is_known(base)) return std::nullopt;
  const char* const start = string->text.c_str();
  char* end = nullptr;
  Value result;
  if (call.is("atof") || is_floating(call.external.result_type)) {
    const double real = std::strtod(start, &end);
    result = call.real_result(
        real, call.path.mix(parsed_number(call, string->bytes[0], {std::atoll(start), string->shadow}).shadow));
  } else {
    const Value parsed{std::strtoll(start, &end, static_cast<int>(base.bits)), string->shadow};
    result = convert(call.path, parsed_number(call, string->bytes[0], parsed), long_type, call.external.result_type);
  }
  if (call.row.find(libc::Use::end_pointer) && call[1].bits != 0)
    call.process.memory.store(call[1], pointer_type, advance(call.path, call[0], {end - start, string->shadow}));
  return result;
}

/// glibc's <ctype.h> looks characters up in a table from -128 to 255.
Result character_table(const LibraryCall& call) {
  Value& place = call.state().tables[call.row.name];
  if (place.bits != 0) return place;
  Memory& memory = call.process.memory;
  const bool is_classes = call.is("__ctype_b_loc");
  const ir::Scalar type{ir::Scalar::Kind::unsigned_integer, static_cast<std::uint8_t>(is_classes ? 2 : 4)};
  const Value table = memory.allocate(Object::Kind::library, {384 * type.bytes});
  for (int character = -128; character < 256; ++character) {
    const std::int64_t entry = is_classes                       ? (*__ctype_b_loc())[character]
                               : call.is("__ctype_tolower_loc") ? std::tolower(character)
                                                                : std::toupper(character);
    memory.store(advance(call.path, table, {(character + 128) * type.bytes}), type, {entry});
  }
  place = memory.allocate(Object::Kind::library, {pointer_type.bytes});
  memory.store(place, pointer_type, advance(call.path, table, {128 * type.bytes}));
  return place;
}

Result sort(const LibraryCall& call) {
  Path& path = call.path;
  const Value base = call[0], count = call[1], width = call[2];
  if (!path.is_known(base) || !path.is_known(call.bytes()) || !path.is_known(call[3]) || count.bits > most_items_sorted)
    return std::nullopt;
  bool is_known = true;
  const auto precedes = [&](Value a, Value b) {
    const Value order = call.process.call_back(call[3], std::array{a, b});
    is_known &= path.is_known(order);
    return is_known && path.decide(less(path, order, {}));
  };
  std::vector<Value> items;
  for (std::int64_t index = 0; index < count.bits && is_known; ++index) {
    const Value item = advance(path, base, {index * width.bits});
    items.insert(std::upper_bound(items.begin(), items.end(), item, precedes), item);
  }
  if (!is_known) return std::nullopt;
  Memory& memory = call.process.memory;
  const Value sorted = memory.allocate(Object::Kind::variable, call.bytes());
  for (std::int64_t index = 0; index < count.bits; ++index)
    memory.copy(advance(path, sorted, {index * width.bits}), items[index], width);
  memory.copy(base, sorted, call.bytes());
  memory.release(sorted);
  return Value{};
}

Result count_bits(const LibraryCall& call) {
  const std::string_view name = call.row.name;
  const int width = name.ends_with("ll") || call.external.function.name.ends_with('l') ? 64 : 32;
  const std::uint64_t bits = width == 64 ? call[0].bits : static_cast<std::uint32_t>(call[0].bits);
  const int count = name.starts_with("popcount") ? std::popcount(bits)
                    : name.starts_with("clz")    ? std::countl_zero(bits) - (64 - width)
                    : name.starts_with("ctz")    ? std::countr_zero(bits)
                    : bits == 0                  ? 0
                                                 : std::countr_zero(bits) + 1;
  return Value{count, call.path.mix(call[0].shadow)};
}

} // namespace

Value parsed_number(const LibraryCall& call, Value first, Value parsed) {
  const auto origin = call.library.texts.origin_of(first);
  const bool is_its_number = origin && origin->offset == origin->text->number_at && origin->text->number &&
                             origin->text->number->bits == parsed.bits;
  if (!is_its_number) return parsed;
  // Zero is often special far from where it is read, behind tests that other values share.
  const Value number = *origin->text->number;
  if (number.bits != 0 && call.process.rank == 0)
    call.path.trace.suggestions.push_back({call.path.statement, 0, {{call.path.input_of(number), 0}}});
  return number;
}

void add_string_models(Models& models) {
  add_models(models, {"strcmp", "strncmp", "strcasecmp", "strncasecmp"}, compare);
  add_models(models, {"memcmp", "bcmp"}, compare_memory);
  add_models(models, {"strlen"}, length);
  add_models(models, {"strcpy", "strncpy", "strcat"}, copy);
  add_models(models, {"strchr", "strrchr", "strstr", "strpbrk", "strspn", "strcspn"}, search);
  add_models(models, {"strtok"}, next_token);
  add_models(models, {"atoi", "atol", "atoll", "atof", "strtol", "strtoll", "strtoul", "strtoull", "strtod", "strtof"},
             parse);
  add_models(models, {"__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"}, character_table);
  add_models(models, {"qsort"}, sort);
  add_models(models, {"ffs", "ffsll", "clz", "clzll", "ctz", "ctzll", "popcount", "popcountll"}, count_bits);
}

} // namespace partypes::simulator
