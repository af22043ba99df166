#include "io/data/text.hpp"

#include <cstring>
#include <memory>

#include <fmt/format.h>
#include <utf8proc.h>

#include "io/data/number.hpp"

namespace labelmesh::io {
namespace {

const std::uint8_t* unsigned_data(std::string_view text) { return reinterpret_cast<const std::uint8_t*>(text.data()); }

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break = "\u00a0";
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break)))
    text.remove_prefix(is_space(text.front()) ? 1 : no_break.size());
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break)))
    text.remove_suffix(is_space(text.back()) ? 1 : no_break.size());
  return text;
}

bool is_utf8(std::string_view text) {
  return utf8proc_decompose(unsigned_data(text), std::ssize(text), nullptr, 0, {}) >= 0;
}

std::string not_utf8(std::string_view text) {
  return quote(text) + R"( is not UTF-8; save the file as "CSV UTF-8", or set encoding = "windows-1252" under [data])";
}

std::string folded(std::string_view text) {
  std::uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(unsigned_data(text), std::ssize(text), &mapped,
                                 static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                                                                UTF8PROC_IGNORE | UTF8PROC_STRIPCC | UTF8PROC_LUMP));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  if (size >= 0) text = {reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size)};
  std::string result;
  for (const char letter : trim(text))
    if (letter != ' ' || !result.ends_with(' ')) result += letter;
  return result;
}

std::string value_key(std::string_view text) {
  std::string key = folded(text);
  // Longer numbers are codes, which a double would not keep apart.
  if (const auto number = plain_number(key); number && std::abs(*number) < 1e15) return fmt::to_string(*number + 0.0);
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  return key;
}

bool natural_less(const std::string& a, const std::string& b) {
  const auto x = plain_number(a);
  const auto y = plain_number(b);
  if (x.has_value() != y.has_value()) return x.has_value();
  return x != y ? *x < *y : strverscmp(a.c_str(), b.c_str()) < 0;
}

std::string quote(std::string_view text) {
  std::string shown = "\"";
  while (!text.empty() && shown.size() < 80) {
    std::int32_t letter = 0;
    const auto size = std::max<std::ptrdiff_t>(utf8proc_iterate(unsigned_data(text), std::ssize(text), &letter), 1);
    if (letter < 0 || utf8proc_category(letter) == UTF8PROC_CATEGORY_CC ||
        utf8proc_category(letter) == UTF8PROC_CATEGORY_CF)
      for (const std::uint8_t byte : text.substr(0, size)) shown += fmt::format("\\x{:02x}", byte);
    else
      shown += text.substr(0, size);
    text.remove_prefix(size);
  }
  return shown + (text.empty() ? "\"" : "...\"");
}

}  // namespace labelmesh::io
