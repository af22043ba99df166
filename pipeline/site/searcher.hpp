#pragma once

#include "messages/requests.hpp"

namespace labelmesh::pipeline {

/// A client's part in the neighbour search: it holds the cells, and searches the tiles that it is handed.
class Searcher {
 public:
  /// Nothing if the request is not about the search.
  std::optional<messages::Reply> answer(messages::RequestBody& request);

 private:
  std::optional<math::Cells> cells_;
  std::uint64_t loaded_ = 0;
};

}  // namespace labelmesh::pipeline
