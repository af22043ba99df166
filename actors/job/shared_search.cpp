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
constexpr Index piece_words = messages::max_part_bytes / 2 / sizeof(std::int32_t);

/// A worker has its next errands while an answer travels.
constexpr int pieces_in_flight = 8;
constexpr int tiles_in_flight = 2;

class SharedSearch {
 public:
  SharedSearch(JobContext& job, const math::Cells& cells, float reach, const std::vector<std::string>& workers)
      : job_(job),
        cells_(cells),
        reach_(reach),
        pieces_(split_range(cells, cells.all(), piece_words / math::words_per_point(cells.centres.cols()))),
        tiles_(split_range(cells, cells.all(),
                           std::clamp<Index>(cells.points() / (16 * std::ssize(workers)), 2048, 16384))),
        board_(tiles_.size()),
        found_(cells.points(), job.cluster.graph.neighbours) {
    for (const std::string& name : workers) workers_.push_back({name});
  }

  math::Candidates run() {
    for (Worker& worker : workers_) ask(worker, messages::LoadCells{id_, cells_});

    // The server steps in when no tile has come for a while, and goes on for as long as that lasts.
    const Seconds patience(0.2 + 2e-6 * double(cells_.points()));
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
      ask(worker, messages::LoadPoints{id_, piece, cells_.panels(piece)});
    }
    while (worker.errands < tiles_in_flight) {
      const auto tile = board_.take(worker.name);
      if (!tile) return;
      ask(worker, messages::Search{id_, tiles_[*tile], found_.cols(), reach_}, tile);
    }
  }

  void take(const Crew::Answered& answered) {
    const auto entry = open_.extract(answered.ticket);
    if (!entry) return;
    const auto& [worker, tile] = entry.mapped();
    --worker->errands;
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
    return found.cols() == found_.cols() && math::are_plausible(found, cells_, tiles_[tile]);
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
};

}  // namespace

math::Candidates find_neighbours(JobContext& job, const math::Cells& cells) {
  const math::Reach reach = math::choose_reach(cells, job.cluster.graph.neighbours);
  job.summary["graph"].update({{"recall", reach.recall}, {"compared", std::lround(reach.compared)}});
  if (cells.points() >= least_points_to_share && job.cluster.coding.scheme != config::Scheme::local)
    if (const auto workers = job.crew.searchers(); !workers.empty())
      return SharedSearch(job, cells, reach.value, workers).run();
  return math::search_neighbours(cells, cells.all(), job.cluster.graph.neighbours, reach.value);
}

}  // namespace labelmesh::actors
