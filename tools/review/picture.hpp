#pragma once

#include <optional>
#include <string>

#include "math/types.hpp"

namespace labelmesh::tools {

/// How the cells of a row make an image.
struct PictureLayout {
  /// From some rows, and the shape of the array that holds them, if any. Flat rows count as square images if cells that
  /// would lie beside and above each other are alike.
  static std::optional<PictureLayout> of(const Matrix& sample, const std::vector<Index>& shape);

  /// Red, green and blue of each pixel, line by line, in hexadecimal.
  std::string pixels(const Matrix& row) const;

  Index column_of(Index y, Index x, Index channel) const {
    return planar ? (channel * height + y) * width + x : (y * width + x) * channels + channel;
  }

  Index height = 0;
  Index width = 0;
  Index channels = 1;
  bool planar = false;  ///< each channel is whole before the next begins
  float black = 0;
  float white = 1;
};

}  // namespace labelmesh::tools
