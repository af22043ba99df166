#include "actors/client/searcher.hpp"

#include <sys/mman.h>

namespace labelmesh::actors {
namespace {

/// The points will fill many small blocks, which a search reads in no order. On huge pages they load and are searched
/// faster. A node's heap keeps the room that is freed here, and the advice with it.
void prepare_heap(const math::CellMap& map) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t with_padding = std::size_t(map.starts.back() + 32 * map.count()) * (map.centres.cols() + 2);
  const std::size_t bytes = with_padding * sizeof(float) / huge_page * huge_page;
  const std::unique_ptr<void, void (*)(void*)> room(std::aligned_alloc(huge_page, bytes), std::free);
  if (room) madvise(room.get(), bytes, MADV_HUGEPAGE);
}

}  // namespace

std::optional<messages::Reply> Searcher::answer(messages::Request& request) {
  if (auto* cells = std::get_if<messages::LoadCells>(&request)) {
    search_.reset();
    loaded_ = cells->search;
    if (cells->map.count() == 0) return messages::Done{};
    prepare_heap(cells->map);
    search_.emplace(std::move(cells->map), cells->neighbours);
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
