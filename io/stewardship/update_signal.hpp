#pragma once

#include "io/files.hpp"

namespace labelmesh::io {

/// How the review page asks its site's node for a new run: through two files in the site's folder of results.
class UpdateSignal {
 public:
  explicit UpdateSignal(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// For the node, as long as it is in a standing cluster. Its mark ends with its process.
  void listen(bool standing);

  /// For the node: whether a run was asked for since the last call.
  bool take() const;

  /// For the page.
  bool is_heard() const;
  void raise() const;

 private:
  std::filesystem::path folder_;
  bool standing_ = false;
  Descriptor lock_;
};

}  // namespace labelmesh::io
