#include "config/error.hpp"

namespace labelmesh {

std::string InputError::for_others() const {
  std::string text;
  for (std::string_view rest(wording_.data(), wording_.size()); !rest.empty();) {
    const bool doubled = rest.starts_with("{{") || rest.starts_with("}}");
    const bool field = !doubled && rest.front() == '{';
    text += field ? "…" : rest.substr(0, 1);
    rest.remove_prefix(field ? rest.find('}') + 1 : doubled ? 2 : 1);
  }
  return fmt::format("its input cannot be used ({}). Its own log fills the gaps", text);
}

}  // namespace labelmesh
