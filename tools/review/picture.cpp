#include "tools/review/picture.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace labelmesh::tools {
namespace {

constexpr Index least_side = 8;

/// How much neighbouring pixels differ, in the rougher direction, as a share of how much the same two differ between
/// one row and the next.
double roughness(const PictureLayout& layout, const Matrix& sample) {
  double worst = 0;
  const Index rows = sample.rows() - 1;
  for (const auto& [down, right] : {std::pair{0, 1}, {1, 0}}) {
    double within = 0;
    double between = 0;
    for (Index y = 0; y + down < layout.height; ++y)
      for (Index x = 0; x + right < layout.width; ++x) {
        const auto pixel = sample.col(layout.column_of(y, x, 0)).head(rows);
        const auto neighbour = sample.col(layout.column_of(y + down, x + right, 0));
        within += (pixel - neighbour.head(rows)).squaredNorm();
        between += (pixel - neighbour.tail(rows)).squaredNorm();
      }
    worst = std::max(worst, between > 0 ? within / between : 1);
  }
  return worst;
}

std::optional<PictureLayout> stated_layout(const std::vector<Index>& shape) {
  const auto is_depth = [](Index size) { return size == 1 || size == 3 || size == 4; };
  if (shape.size() == 3) return {{shape[1], shape[2]}};
  if (shape.size() == 4 && is_depth(shape[3])) return {{shape[1], shape[2], shape[3]}};
  if (shape.size() == 4 && is_depth(shape[1])) return {{shape[2], shape[3], shape[1], true}};
  return std::nullopt;
}

std::optional<PictureLayout> guessed_layout(const Matrix& sample) {
  std::optional<PictureLayout> best;
  double least = 0.85;
  for (const auto& [channels, planar] : {std::pair{1, false}, {3, false}, {3, true}}) {
    const Index side = std::lround(std::sqrt(double(sample.cols()) / channels));
    if (side < least_side || side * side * channels != sample.cols()) continue;
    const PictureLayout layout{side, side, channels, planar};
    if (const double found = roughness(layout, sample); found < least) {
      least = found;
      best = layout;
    }
  }
  return best;
}

}  // namespace

std::optional<PictureLayout> PictureLayout::of(const Matrix& sample, const std::vector<Index>& shape) {
  const Matrix cells = sample.array().isNaN().select(0, sample).topRows(std::min<Index>(sample.rows(), 200));
  auto layout = shape.size() > 2 ? stated_layout(shape) : guessed_layout(cells);
  if (!layout || std::min(layout->height, layout->width) < least_side) return std::nullopt;
  layout->black = cells.minCoeff();
  layout->white = cells.maxCoeff();
  return layout;
}

std::string PictureLayout::pixels(const Matrix& row) const {
  std::string text;
  for (Index y = 0; y < height; ++y)
    for (Index x = 0; x < width; ++x)
      for (Index colour = 0; colour < 3; ++colour) {
        const float level = (row(column_of(y, x, channels == 1 ? 0 : colour)) - black) / (white - black);
        fmt::format_to(std::back_inserter(text), "{:02x}", level > 0 ? std::lround(255 * std::min(level, 1.F)) : 0);
      }
  return text;
}

}  // namespace labelmesh::tools
