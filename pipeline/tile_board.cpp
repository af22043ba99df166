#include "pipeline/tile_board.hpp"

#include <algorithm>

namespace labelmesh::pipeline {

std::optional<std::size_t> TileBoard::take(const std::string& worker) {
  std::optional<std::size_t> best;
  for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
    const State& state = tiles_[tile];
    if (state.finished || std::ranges::count(state.holders, worker) > 0) continue;
    if (!best || state.holders.size() < tiles_[*best].holders.size()) best = tile;
  }
  if (best) tiles_[*best].holders.push_back(worker);
  return best;
}

bool TileBoard::finish(std::size_t tile) {
  if (tiles_[tile].finished) return false;
  tiles_[tile].finished = true;
  --left_;
  return true;
}

}  // namespace labelmesh::pipeline
