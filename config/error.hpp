#pragma once

#include <stdexcept>

#include <fmt/core.h>

namespace labelmesh {

/// Bad input or usage, which ends the program with status 2. The message names the place, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), wording_(format) {}

  /// What may be told beyond the site: the message with dots for all that was filled in, so that it shows no cell.
  virtual std::string for_others() const;

 private:
  fmt::string_view wording_;
};

/// A site declines a job. The reason holds nothing of its data.
struct Refusal : InputError {
  using InputError::InputError;
  std::string for_others() const override { return what(); }
};

}  // namespace labelmesh
