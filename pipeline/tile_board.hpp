#pragma once

#include <optional>
#include <string>
#include <vector>

namespace labelmesh::pipeline {

/// Hands out the tiles of a neighbour search. Nearest neighbours cannot be decoded from a linear code, so stragglers
/// are met another way: once every tile is out, an idle worker gets a second copy of the one that is out longest.
class TileBoard {
 public:
  explicit TileBoard(std::size_t tiles) : tiles_(tiles), left_(tiles) {}

  /// The next tile for this worker, if there is one that it does not hold already.
  std::optional<std::size_t> take(const std::string& worker);

  /// Returns whether this was the tile's first result.
  bool finish(std::size_t tile);

  bool done() const { return left_ == 0; }

 private:
  struct State {
    std::vector<std::string> holders;
    bool finished = false;
  };
  std::vector<State> tiles_;
  std::size_t left_;
};

}  // namespace labelmesh::pipeline
