#include "actors/job/shared_search.hpp"

#include <map>

#include "actors/job/tile_board.hpp"
#include "math/graph/reach.hpp"
#include "messages/part.hpp"

namespace labelmesh::actors {
namespace {

/// Below this many points, sending them takes longer than searching them.
constexpr Index least_points_to_share = 20'000;

/// A piece of points then travels as one part, and stays in the cache on its way.
constexpr Index piece_bytes = messages::max_part_bytes / 2;

/// A worker has its next errands while an answer travels.
constexpr int pieces_in_flight = 8;
constexpr int tiles_in_flight = 2;

class SharedSearch {
 public:
  SharedSearch(JobContext& job, const math::Cells& cells, float reach, const std::vector<std::string>& workers)
      : job_(job),
        cells_(cells),
        reach_(reach),
        pieces_(split_range(cells, cells.all(), piece_bytes / Index(sizeof(float)) / cells.points.cols())),
        tiles_(split_range(cells, cells.all(),
                           std::clamp<Index>(cells.points.rows() / (16 * std::ssize(workers)), 2048, 16384))),
        board_(tiles_.size()),
        found_(cells.points.rows(), job.cluster.graph.neighbours) {
    for (const std::string& name : workers) workers_.push_back({name});
  }

  math::Candidates run() {
    for (Worker& worker : workers_) ask(worker, messages::LoadCells{id_, cells_, found_.cols()});

    // The server steps in when no tile has come for a while, and goes on for as long as that lasts.
    const Seconds patience(0.2 + 2e-6 * double(cells_.points.rows()));
    while (!board_.done()) {
      if (auto answered = job_.crew.next_answer(open_.empty() ? Seconds(0) : patience - (now() - last_tile_)))
        take(*answered);
      else
        search_here();
    }
    for (const auto& entry : open_) job_.crew.withdraw(entry.first);
    for (const Worker& worker : workers_) job_.crew.ask(worker.name, {.request = messages::LoadCells{}}, false);
    job_.events.add("search", {{"tiles", tiles_by_node_}});
    return std::move(found_);
  }

 private:
  struct Worker {
    std::string name;
    std::size_t pieces_sent = 0;
    int errands = 0;
    bool failed = false;  ///< it has restarted, or sent nonsense
  };

  struct Open {
    Worker* worker;
    std::optional<std::size_t> tile;  ///< none while it loads
  };

  void ask(Worker& worker, messages::Request request, std::optional<std::size_t> tile = {}) {
    open_[job_.crew.ask(worker.name, {.request = std::move(request)}, false)] = {&worker, tile};
    ++worker.errands;
  }

  /// A client takes its errands in order, so tiles may follow the last piece at once.
  void keep_busy(Worker& worker) {
    while (worker.pieces_sent < pieces_.size() && worker.errands < pieces_in_flight) {
      const math::CellRange piece = pieces_[worker.pieces_sent++];
      ask(worker, messages::LoadPoints{id_, piece, cells_.points_in(piece)});
    }
    while (worker.errands < tiles_in_flight) {
      const auto tile = board_.take(worker.name);
      if (!tile) return;
      ask(worker, messages::Search{id_, tiles_[*tile], reach_}, tile);
    }
  }

  void take(const Crew::Answered& answered) {
    const auto entry = open_.extract(answered.ticket);
    if (!entry) return;
    const auto& [worker, tile] = entry.mapped();
    --worker->errands;
    const auto* found = std::get_if<messages::Found>(&answered.reply);
    worker->failed |=
        tile ? !found || !is_sound(found->neighbours, *tile) : !std::holds_alternative<messages::Done>(answered.reply);
    if (worker->failed) return;
    keep_busy(*worker);
    if (!tile) return;
    store(worker->name, *tile, found->neighbours);
    last_tile_ = now();
  }

  void search_here() {
    const std::string server(config::server_name);
    if (!own_) own_.emplace(cells_, found_.cols());
    const std::size_t tile = board_.take(server).value();
    store(server, tile, own_->search(tiles_[tile], reach_));
  }

  /// Checks all numbers for range, and the distances of a sample of the points.
  bool is_sound(const math::Candidates& found, std::size_t tile) const {
    const Index first = cells_.starts[tiles_[tile].first];
    if (found.rows() != cells_.starts[tiles_[tile].end] - first || found.cols() != found_.cols()) return false;
    for (Index i = 0; i < found.rows(); ++i)
      for (const math::Candidate each : found.row(i)) {
        const RowId point = math::point_of(each);
        if (point >= found_.rows() || point == first + i || each > found(i, found.cols() - 1) ||
            each >= math::no_candidate)
          return false;
        if (i % 64 != 0) continue;
        const auto query = cells_.points.row(first + i);
        const float exact = (query - cells_.points.row(point)).squaredNorm();
        if (std::abs(exact - math::distance_of(each)) > 1e-3 * (exact + query.squaredNorm()) + 1e-4) return false;
      }
    return true;
  }

  void store(const std::string& node, std::size_t tile, const math::Candidates& found) {
    if (!board_.finish(tile)) return;
    found_.middleRows(cells_.starts[tiles_[tile].first], found.rows()) = found;
    ++tiles_by_node_[node];
  }

  JobContext& job_;
  const math::Cells& cells_;
  float reach_;
  std::vector<math::CellRange> pieces_;
  std::vector<math::CellRange> tiles_;
  TileBoard board_;
  math::Candidates found_;
  std::vector<Worker> workers_;
  std::uint64_t id_ = io::random_number();
  std::map<std::uint64_t, Open> open_;
  Time last_tile_ = now();
  std::map<std::string, Index> tiles_by_node_;
  std::optional<math::NeighbourSearch> own_;
};

}  // namespace

math::Candidates find_neighbours(JobContext& job, const math::Cells& cells) {
  const math::Reach reach = math::choose_reach(cells, job.cluster.graph.neighbours);
  job.summary["graph"].update({{"recall", reach.recall}, {"compared", std::lround(reach.compared)}});
  if (cells.points.rows() >= least_points_to_share && job.cluster.coding.scheme != config::Scheme::local)
    if (const auto workers = job.crew.searchers(); !workers.empty())
      return SharedSearch(job, cells, reach.value, workers).run();
  return math::NeighbourSearch(cells, job.cluster.graph.neighbours).search(cells.all(), reach.value);
}

}  // namespace labelmesh::actors
