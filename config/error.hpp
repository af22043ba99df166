#pragma once

#include <stdexcept>

#include <fmt/core.h>

namespace labelmesh {

/// Bad input or usage, which ends the program with status 2. The message names the place, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace labelmesh
