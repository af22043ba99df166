#pragma once

#include "messages/errands.hpp"

namespace labelmesh::actors {

/// A client's part in the neighbour search: it holds the cells, and searches the tiles that it is handed.
class Searcher {
 public:
  /// Nothing if the request is not about the search.
  std::optional<messages::Reply> answer(messages::Request& request);

 private:
  std::optional<math::Cells> cells_;
  std::uint64_t loaded_ = 0;
};

}  // namespace labelmesh::actors
