#include "pipeline/site/searcher.hpp"

namespace labelmesh::pipeline {

std::optional<messages::Reply> Searcher::answer(messages::RequestBody& request) {
  if (auto* start = std::get_if<messages::LoadCells>(&request)) {
    cells_.reset();
    loaded_ = start->search;
    if (start->map.count() > 0) cells_.emplace(std::move(start->map));
    return messages::Done{};
  }
  const messages::Failure lost{false, "it has lost the cells"};
  if (const auto* piece = std::get_if<messages::LoadPoints>(&request)) {
    if (!cells_ || piece->search != loaded_) return lost;
    cells_->load(piece->cells, piece->panels);
    return messages::Done{};
  }
  if (const auto* task = std::get_if<messages::Search>(&request)) {
    if (!cells_ || task->search != loaded_) return lost;
    return messages::Found{math::search_neighbours(*cells_, task->tile, task->neighbours, task->reach)};
  }
  return std::nullopt;
}

}  // namespace labelmesh::pipeline
