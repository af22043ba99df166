#pragma once

#include <variant>

#include "io/data/label_file.hpp"
#include "io/trust/site_key.hpp"
#include "math/completion/distances.hpp"
#include "math/decision/decision.hpp"
#include "math/graph/search.hpp"
#include "math/planning/rank_curve.hpp"
#include "messages/wire.hpp"

/// What the server asks of one client. Each request names its Reply. It carries all that its answer depends on, so
/// that it can be put again to a client that has restarted.
namespace labelmesh::messages {

struct Done {};
struct Contribution;
struct Positions;
struct Found;
struct RankCurve;
struct LogLines;

/// What the sites have agreed so far, sealed under the site key. The server passes it on and cannot read it.
struct SealedState {
  io::Bytes sealed;  ///< empty at the start
  bool complete = false;
};

/// Asks a site for its part in the next step of the agreement.
struct Contribute {
  using Reply = Contribution;
  SealedState state;
};

struct Contribution {
  std::uint64_t fingerprint = 0;  ///< of the site's release, under the site key
  std::int64_t groups = 0;
  io::Bytes sealed;          ///< first step: its columns
  io::MaskedSum sum;         ///< later steps: its part of a total
  std::vector<RowId> sizes;  ///< first step: of its groups, unless they are its rows
  bool of_rows = false;
  bool fully_labelled = false;
};

/// Asks one site to take the agreement a step further. It answers with the next SealedState.
struct Conclude {
  using Reply = SealedState;
  SealedState state;
  std::vector<io::Bytes> sealed;  ///< of every site
  io::MaskedSum total;
  bool for_curve = false;  ///< the agreement is for MeasureRanks: it keeps many more axes
};

/// Asks a site where its groups lie relative to the anchors.
struct Locate {
  using Reply = Positions;
  SealedState state;
};

struct Positions {
  Matrix coordinates;
  io::SiteLabels labels;
  math::Distances distances;  ///< for descent, which starts from the coordinates
};

/// How many rows of a site had which outcome.
struct ResultCounts {
  std::int64_t rows = 0;
  std::int64_t given = 0;
  std::int64_t propagated = 0;
  std::int64_t unreached = 0;
  std::vector<std::int64_t> by_class;
};

/// Groups' means with their scores, from which a site labels its rows.
struct ScoredMeans {
  /// The scores have a column for each class, or for regression these.
  enum Column : RowId { value, confidence, weight, regression_columns };

  math::CellMap cells;
  math::Words panels;
  math::SparseMatrix scores;  ///< a row for each mean; empty if it is unreached
  math::Calibration calibration;
  double offset = 0;  ///< regression: a value is offset + unit × its score
  double unit = 1;
};

/// Hands a site the results for its own groups, and unless those are its rows, the means to label its rows from.
struct Deliver {
  using Reply = ResultCounts;
  io::SiteResult groups;
  SealedState state;
  ScoredMeans means;
};

/// Begins a neighbour search at a client that may see coordinates. Without cells, it ends the search.
struct LoadCells {
  using Reply = Done;
  std::uint64_t search = 0;
  math::CellMap map;
};

/// The points follow in small pieces.
struct LoadPoints {
  using Reply = Done;
  std::uint64_t search = 0;
  math::CellRange cells;
  math::Words panels;
};

struct Search {
  using Reply = Found;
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
  using Reply = RankCurve;
  SealedState state;
};

struct RankCurve {
  std::vector<math::RankPoint> points;
  Index recommended = 0;
};

/// Comes back as it went, to time the route.
struct Echo {
  using Reply = Echo;
  io::Bytes bytes;
};

/// Asks for the last lines of a client's log.
struct ShowLog {
  using Reply = LogLines;
};

struct LogLines {
  std::vector<std::string> lines;
};

/// The client could not do it. The reason holds no cell of its data.
struct Failure {
  bool bad_input = false;
  std::string reason;
};

using RequestBody =
    std::variant<Contribute, Conclude, Locate, Deliver, LoadCells, LoadPoints, Search, MeasureRanks, Echo, ShowLog>;
using Reply =
    std::variant<Done, Failure, Contribution, SealedState, Positions, Found, RankCurve, Echo, LogLines, ResultCounts>;

struct Request {
  static constexpr Wire wire{"request", io::Role::server};
  std::uint64_t ticket = 0;
  std::uint64_t fingerprint = 0;  ///< unless 0, the site's release must still have it
  RequestBody body;
};

struct Answer {
  static constexpr Wire wire{"answer", io::Role::client};
  std::uint64_t ticket = 0;
  Reply reply;
};

}  // namespace labelmesh::messages
