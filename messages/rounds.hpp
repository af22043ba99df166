#pragma once

#include "math/coding/share.hpp"
#include "math/narrow.hpp"
#include "messages/wire.hpp"

/// Coded products. Each encoding of an operator is an epoch, and what belongs to another epoch is dropped.
namespace labelmesh::messages {

/// Announces a share, which replaces the one that the client holds. With no rows, it only frees that one.
struct ShareHeader {
  static constexpr Wire wire{"share-header", io::Role::server};
  std::uint64_t epoch = 0;
  Index rows = 0;
  Index columns = 0;
  Index pieces = 0;
  double fraction = 0;  ///< of the operator's rows, for injected delays
};

struct SharePiece {
  static constexpr Wire wire{"share-piece", io::Role::server};
  std::uint64_t epoch = 0;
  math::Piece piece;
};

/// The client has all pieces, and can take part in rounds.
struct ShareLoaded {
  static constexpr Wire wire{"share-loaded", io::Role::client};
  std::uint64_t epoch = 0;
};

/// The rows of a round's iterate that the client's share touches. It replaces any older one.
struct Iterate {
  static constexpr Wire wire{"iterate", io::Role::server, true};
  std::uint64_t epoch = 0;
  std::uint64_t round = 0;
  math::Compact rows;
};

struct Product {
  static constexpr Wire wire{"product", io::Role::client};
  std::uint64_t epoch = 0;
  std::uint64_t round = 0;
  double seconds = 0;  ///< of computing
  Matrix rows;
};

}  // namespace labelmesh::messages
