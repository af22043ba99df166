#pragma once

#include "tools/console/dashboard.hpp"

namespace labelmesh::tools {

/// The whole terminal, for as long as this object lives. The terminal is put back even if the process crashes.
class Screen {
 public:
  /// Throws an InputError if the terminal cannot place its cursor.
  Screen();
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  // For as long as an object lives.
  static void draw(const Page& page, ScreenSize size);

  /// The next key, or 0 if none comes in time.
  static int key(int milliseconds);
};

}  // namespace labelmesh::tools
