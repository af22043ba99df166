#pragma once

#include <variant>

#include "io/data/label_file.hpp"
#include "io/trust/site_key.hpp"
#include "math/completion/distances.hpp"
#include "math/graph/search.hpp"
#include "math/planning/rank_curve.hpp"
#include "messages/wire.hpp"

/// What the server asks of one client. A request carries all that its answer depends on, so that it can be put again
/// to a client that has restarted.
namespace labelmesh::messages {

/// What the sites have agreed so far, sealed under the site key. The server passes it on and cannot read it.
struct Pact {
  io::Bytes sealed;  ///< empty at the start
  bool complete = false;
};

/// Asks a site for its part in the next step of the agreement.
struct Contribute {
  Pact pact;
};

struct Contribution {
  std::uint64_t fingerprint = 0;  ///< of the site's files, under the site key
  std::int64_t rows = 0;
  io::Bytes sealed;   ///< first step: its columns
  io::MaskedSum sum;  ///< later steps: its part of a total
};

/// Asks one site to take the agreement a step further. It answers with the next Pact.
struct Conclude {
  Pact pact;
  std::vector<io::Bytes> sealed;  ///< of every site
  io::MaskedSum total;
  bool for_curve = false;  ///< the agreement is for MeasureRanks: it keeps many more axes
};

/// Asks a site where its rows lie relative to the anchors.
struct Locate {
  Pact pact;
};

struct Positions {
  Matrix coordinates;
  io::SiteLabels labels;
  math::Distances distances;  ///< for descent, which starts from the coordinates
};

/// Hands a site the results for its own rows, to write.
struct Deliver {
  io::SiteResult result;
};

/// Begins a neighbour search at a client that may see coordinates. Without cells, it ends the search.
struct LoadCells {
  std::uint64_t search = 0;
  math::CellMap map;
};

/// The points follow in small pieces.
struct LoadPoints {
  std::uint64_t search = 0;
  math::CellRange cells;
  math::Words panels;
};

struct Search {
  std::uint64_t search = 0;
  math::CellRange tile;
  Index neighbours = 0;
  float reach = 1;
};

struct Found {
  math::Candidates neighbours;
};

/// Asks a site how well its distances survive at each rank.
struct MeasureRanks {
  Pact pact;
};

struct RankCurve {
  std::vector<math::RankPoint> points;
  Index recommended = 0;
};

/// Comes back as it went, to time the route.
struct Echo {
  io::Bytes bytes;
};

/// Asks for the last lines of a client's log.
struct ShowLog {};

struct LogLines {
  std::vector<std::string> lines;
};

struct Done {};

/// The client could not do it. The reason holds no cell of its data.
struct Failure {
  bool bad_input = false;
  std::string reason;
};

using Request =
    std::variant<Contribute, Conclude, Locate, Deliver, LoadCells, LoadPoints, Search, MeasureRanks, Echo, ShowLog>;
using Reply = std::variant<Done, Failure, Contribution, Pact, Positions, Found, RankCurve, Echo, LogLines>;

struct Errand {
  static constexpr Wire wire{"errand", io::Role::server};
  std::uint64_t ticket = 0;
  std::uint64_t fingerprint = 0;  ///< unless 0, the site's files must still have it
  Request request;
};

struct Answer {
  static constexpr Wire wire{"answer", io::Role::client};
  std::uint64_t ticket = 0;
  Reply reply;
};

}  // namespace labelmesh::messages
