#pragma once

#include <variant>

#include "io/data/label_file.hpp"
#include "io/trust/site_key.hpp"
#include "math/completion/distances.hpp"
#include "math/decision/blend.hpp"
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
struct SealedExamples;
struct Assessment;
struct Unmasked;
struct Delivered;
struct Found;
struct RankCurve;
struct LogLines;

/// What the sites have agreed so far, sealed under the site key. The server passes it on and cannot read it.
struct SealedState {
  io::Bytes sealed;  ///< empty at the start
  bool complete = false;
  bool wide = false;      ///< the columns are so many that only projections travel
  bool weighted = false;  ///< the labels have a say in the columns' weights
};

/// Asks a site for its part in the next step of the agreement.
struct Contribute {
  using Reply = Contribution;
  SealedState state;
};

struct Contribution {
  std::uint64_t fingerprint = 0;  ///< of the site's release, under the site key
  std::int64_t groups = 0;
  io::Bytes sealed;          ///< first step: its columns; second step: its labelled groups
  io::MaskedSum sum;         ///< later steps: its part of a total
  std::vector<RowId> sizes;  ///< first step: of its groups, unless they are its rows
  bool of_rows = false;
  bool fully_labelled = false;
  std::uint64_t means_fingerprint = 0;  ///< as `fingerprint`, without the labels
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
  bool labels_only = false;  ///< the server has the coordinates from its last job
};

struct Positions {
  Matrix coordinates;
  io::SiteLabels labels;
  math::Distances distances;  ///< for descent, which starts from the coordinates
};

/// Asks a site for its labelled groups, sealed for the other sites' learners.
struct ShareExamples {
  using Reply = SealedExamples;
  SealedState state;
  double share = 1;  ///< of its labels, where all sites' would be too many
};

struct SealedExamples {
  io::Bytes sealed;
};

/// Groups' means with their scores, from which a site labels its rows. A site that has released its rows gets only
/// their scores.
struct ScoredMeans {
  math::CellMap cells;
  math::Words panels;
  math::SparseMatrix scores;  ///< a row for each, empty if it is unreached; a column for each class, or ValueColumns
  math::Calibration calibration;
};

/// A row for each of a site's groups that has a label, in the columns of the scores.
struct HeldOutGroups {
  math::SparseMatrix scores;  ///< without the labels of its node; empty if they cannot be held out
  math::SparseMatrix labels;  ///< the sum of those labels
  float slope = 1;            ///< of the scores' calibration
};

/// Of all sites' labels. In regression, a value is offset + unit × its score.
struct LabelFigures {
  Vector counts;       ///< of each class
  Vector graph_prior;  ///< what the graph's scores are taken relative to
  double offset = 0;
  double unit = 1;
  float deviation = 0;  ///< of the values' scores
};

/// Hands a site all that it needs to answer for its rows. It keeps that for the next two requests, which are too small
/// to carry it; a site that has restarted says so, and is briefed again.
struct Brief {
  using Reply = Done;
  SealedState state;
  io::SiteResult groups;  ///< the graph's result for the site's own
  ScoredMeans means;
  HeldOutGroups held_out;
  LabelFigures labels;
  std::vector<SealedExamples> examples;  ///< of all sites; none if the graph answers alone
};

/// Asks a site how a blend does on its held-out labels.
struct Assess {
  using Reply = Assessment;
  math::Blend blend;
  Vector open_means;  ///< unless empty: each class's mean probability over all sites, so that a site can apply its own
};

struct Assessment {
  bool briefed = false;
  io::MaskedSum totals;
};

/// Asks one site to take the masks off the sum of all sites' assessments.
struct Unmask {
  using Reply = Unmasked;
  io::MaskedSum totals;
};

struct Unmasked {
  MatrixD totals;
};

/// Has a site answer for its rows under this blend, and write its results.
struct Deliver {
  using Reply = Delivered;
  math::Blend blend;
  Vector open_means;
  math::Estimate estimate;  ///< for the site's history
};

/// How many rows of a site had which outcome.
struct ResultCounts {
  static constexpr std::size_t confidence_bins = 10;

  std::int64_t rows = 0;
  std::int64_t given = 0;
  std::int64_t propagated = 0;
  std::int64_t unreached = 0;
  std::vector<std::int64_t> by_class;
  std::array<std::int64_t, confidence_bins> by_confidence{};  ///< of the propagated rows
  std::int64_t changed = -1;                                  ///< since the site's last run, if it has had one
};

struct Delivered {
  bool briefed = false;
  ResultCounts counts;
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
  bool of_all_sites = false;  ///< they do not fit together, and this client has only found that out
};

using RequestBody = std::variant<Contribute, Conclude, Locate, ShareExamples, Brief, Assess, Unmask, Deliver, LoadCells,
                                 LoadPoints, Search, MeasureRanks, Echo, ShowLog>;
using Reply = std::variant<Done, Failure, Contribution, SealedState, Positions, Found, RankCurve, Echo, LogLines,
                           SealedExamples, Assessment, Unmasked, Delivered>;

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

inline std::string_view content_of(const Answer& answer) {
  constexpr std::array<std::string_view, std::variant_size_v<Reply>> contents{
      "receipt",      "failure", "contribution", "agreement",       "coordinates and labels", "neighbours",
      "rank curve",   "echo",    "log",          "labelled groups", "held-out totals",        "totals of all sites",
      "result counts"};
  return contents.at(answer.reply.index());
}

}  // namespace labelmesh::messages
