#include "tools/terminal.hpp"

#include <cstdlib>

#include <fmt/format.h>
#include <unistd.h>
#include <utf8proc.h>

namespace labelmesh::tools {

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    const bool plain = length > 0 && (code == '\n' || utf8proc_category(code) != UTF8PROC_CATEGORY_CC);
    shown += plain ? std::string(text.substr(0, length))
                   : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(plain ? length : 1);
  }
  return shown;
}

std::string with_commas(std::int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

bool is_smart_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) && kind && std::string_view(kind) != "dumb";
}

}  // namespace labelmesh::tools
