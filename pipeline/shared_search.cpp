#include "pipeline/shared_search.hpp"

#include <map>

#include "math/graph/reach.hpp"
#include "messages/wire.hpp"
#include "pipeline/tile_board.hpp"

namespace labelmesh::pipeline {
namespace {

/// Below this many points, sending them takes longer than searching them.
constexpr Index least_points_to_share = 20'000;

/// A piece of points then travels as one part, and stays in the cache on its way.
constexpr Index piece_words = messages::max_part_bytes / 2 / sizeof(std::int32_t);

/// A worker has its next requests while an answer travels.
constexpr int pieces_in_flight = 8;
constexpr int tiles_in_flight = 2;

/// On a fast link the next piece is confirmed within this time. A tile in between would keep the worker waiting.
constexpr Seconds least_wait(0.001);

/// Large tiles cost least. The last ones are small, so that the workers finish together.
std::vector<math::CellRange> cut_tiles(const math::Cells& cells, Index workers) {
  const Index rows = std::clamp<Index>(cells.points() / (16 * workers), 2048, 16384);
  const Index border = cells.cell_of(std::max<Index>(0, cells.points() - tiles_in_flight * workers * rows));
  auto tiles = split_range(cells, {0, border}, rows);
  std::ranges::copy(split_range(cells, {border, cells.count()}, std::max<Index>(2048, rows / 4)),
                    std::back_inserter(tiles));
  return tiles;
}

class SharedSearch {
 public:
  SharedSearch(JobContext& job, const math::Cells& cells, const Matrix& points, std::span<const RowId> rows,
               Index count, float reach, const Searchers& searchers)
      : job_(job),
        cells_(cells),
        points_(points),
        rows_(rows),
        reach_(reach),
        patience_(searchers.on_our_cores ? 0.2 + 2e-6 * double(cells.points()) : 0),
        pieces_(split_range(cells, cells.all(), piece_words / math::words_per_point(cells.centres.cols()))),
        tiles_(cut_tiles(cells, std::ssize(searchers.names))),
        board_(tiles_.size()),
        found_(cells.points(), count) {
    for (const std::string& name : searchers.names) workers_.push_back({name});
  }

  math::Candidates run() {
    for (Worker& worker : workers_) ask(worker, messages::LoadCells{id_, cells_});

    while (!board_.done()) {
      if (auto answered = job_.executor.next_answer(time_to_wait()))
        take(*answered);
      else
        search_here();
    }
    for (const auto& entry : open_) job_.executor.withdraw(entry.first);
    for (const Worker& worker : workers_) job_.executor.ask(worker.name, {.body = messages::LoadCells{}}, false);
    job_.emit(SearchShared{tiles_by_node_});
    return std::move(found_);
  }

 private:
  struct Worker {
    std::string name;
    std::size_t pieces_sent = 0;
    bool failed = false;  ///< it has restarted, or sent nonsense
  };

  struct Open {
    Worker* worker;
    std::optional<std::size_t> tile;  ///< none while it loads
  };

  Seconds time_to_wait() const {
    return open_.empty() ? Seconds(0) : std::max<Seconds>(least_wait, patience_ - (now() - last_tile_));
  }

  Index requests_of(const Worker& worker) const {
    return std::ranges::count_if(open_, [&](const auto& entry) { return entry.second.worker == &worker; });
  }

  void ask(Worker& worker, messages::RequestBody request, std::optional<std::size_t> tile = {}) {
    open_[job_.executor.ask(worker.name, {.body = std::move(request)}, false)] = {&worker, tile};
  }

  /// A client takes its requests in order, so tiles may follow the last piece at once.
  void keep_busy(Worker& worker) {
    while (worker.pieces_sent < pieces_.size() && requests_of(worker) < pieces_in_flight) {
      const math::CellRange piece = pieces_[worker.pieces_sent++];
      ask(worker, messages::LoadPoints{id_, piece, cells_.panels(piece)});
    }
    while (requests_of(worker) < tiles_in_flight) {
      const auto tile = board_.take(worker.name);
      if (!tile) return;
      ask(worker, messages::Search{id_, tiles_[*tile], found_.cols(), reach_}, tile);
    }
  }

  void take(const Executor::Answered& answered) {
    const auto entry = open_.extract(answered.ticket);
    if (!entry) return;
    const auto& [worker, tile] = entry.mapped();
    const auto* found = std::get_if<messages::Found>(&answered.reply);
    worker->failed |=
        tile ? !found || !fits(found->neighbours, *tile) : !std::holds_alternative<messages::Done>(answered.reply);
    if (worker->failed) return;
    keep_busy(*worker);
    if (!tile) return;
    store(worker->name, *tile, found->neighbours);
    last_tile_ = now();
  }

  void search_here() {
    const std::string server(config::server_name);
    const std::size_t tile = board_.take(server).value();
    store(server, tile, math::search_neighbours(cells_, tiles_[tile], found_.cols(), reach_));
  }

  bool fits(const math::Candidates& found, std::size_t tile) const {
    return found.cols() == found_.cols() && math::are_plausible(found, cells_, tiles_[tile], points_, rows_);
  }

  void store(const std::string& node, std::size_t tile, const math::Candidates& found) {
    if (!board_.finish(tile)) return;
    found_.middleRows(cells_.starts[tiles_[tile].first], found.rows()) = found;
    ++tiles_by_node_[node];
  }

  JobContext& job_;
  const math::Cells& cells_;
  const Matrix& points_;
  std::span<const RowId> rows_;
  float reach_;
  Seconds patience_;  ///< the server searches once no tile has come for so long
  std::vector<math::CellRange> pieces_;
  std::vector<math::CellRange> tiles_;
  TileBoard board_;
  math::Candidates found_;
  std::vector<Worker> workers_;
  std::uint64_t id_ = io::random_number();
  std::map<std::uint64_t, Open> open_;
  Time last_tile_ = now();
  std::map<std::string, Index> tiles_by_node_;
};

}  // namespace

math::Candidates find_neighbours(JobContext& job, const math::Cells& cells, const Matrix& points,
                                 std::span<const RowId> rows, Index count) {
  const math::Reach reach = math::choose_reach(cells, count);
  job.summary.search = {reach};
  if (cells.points() >= least_points_to_share && job.cluster.coding.scheme != config::Scheme::local)
    if (const Searchers searchers = job.executor.searchers(); !searchers.names.empty())
      return SharedSearch(job, cells, points, rows, count, reach.value, searchers).run();
  return math::search_neighbours(cells, cells.all(), count, reach.value);
}

}  // namespace labelmesh::pipeline
