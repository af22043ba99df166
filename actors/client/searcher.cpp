#include "actors/client/searcher.hpp"

namespace labelmesh::actors {

std::optional<messages::Reply> Searcher::answer(messages::Request& request) {
  if (auto* cells = std::get_if<messages::LoadCells>(&request)) {
    search_.reset();
    loaded_ = cells->search;
    if (cells->map.count() > 0) search_.emplace(std::move(cells->map), cells->neighbours);
    return messages::Done{};
  }
  const messages::Failure lost{false, "it has lost the cells"};
  if (const auto* piece = std::get_if<messages::LoadPoints>(&request)) {
    if (!search_ || piece->search != loaded_) return lost;
    search_->load(piece->cells, piece->points);
    return messages::Done{};
  }
  if (const auto* task = std::get_if<messages::Search>(&request)) {
    if (!search_ || task->search != loaded_) return lost;
    return messages::Found{search_->search(task->tile, task->reach)};
  }
  return std::nullopt;
}

}  // namespace labelmesh::actors
