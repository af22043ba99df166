#include "actors/client/searcher.hpp"

namespace labelmesh::actors {

std::optional<messages::Reply> Searcher::answer(messages::Request& request) {
  if (auto* load = std::get_if<messages::LoadCells>(&request)) {
    search_.reset();
    cells_ = std::move(load->cells);
    loaded_ = load->search;
    if (cells_.count() > 0) search_.emplace(cells_, load->neighbours);
    return messages::Done{};
  }
  if (const auto* task = std::get_if<messages::Search>(&request)) {
    if (!search_ || task->search != loaded_) return messages::Failure{false, "it has lost the cells"};
    return messages::Found{search_->search(task->tile, task->reach)};
  }
  return std::nullopt;
}

}  // namespace labelmesh::actors
