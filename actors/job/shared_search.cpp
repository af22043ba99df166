#include "actors/job/shared_search.hpp"

#include <map>

#include "actors/job/tile_board.hpp"

namespace labelmesh::actors {
namespace {

/// Below this many points, sending them takes longer than searching them.
constexpr Index least_points_to_share = 20'000;

float choose_reach(JobContext& job, const math::NeighbourSearch& search) {
  const math::Reach reach = search.choose_reach();
  job.summary["graph"].update({{"recall", reach.recall}, {"compared", std::lround(reach.compared)}});
  return reach.value;
}

class SharedSearch {
 public:
  SharedSearch(JobContext& job, const math::Cells& cells, std::vector<std::string> workers)
      : job_(job),
        cells_(cells),
        workers_(std::move(workers)),
        tiles_(split_tile(cells, {0, cells.count()},
                          std::clamp<Index>(cells.points.rows() / (16 * std::ssize(workers_)), 2048, 16384))),
        board_(tiles_.size()) {}

  math::Candidates run() {
    const Index neighbours = job_.cluster.graph.neighbours;
    for (const auto& worker : workers_)
      open_[job_.crew.ask(worker, {.request = messages::LoadCells{id_, cells_, neighbours}}, false)] = {worker};
    const math::NeighbourSearch own(cells_, neighbours);
    reach_ = choose_reach(job_, own);
    found_.resize(cells_.points.rows(), own.neighbours());

    // The server steps in when nothing has come for a while, and goes on for as long as that lasts.
    const Seconds patience(0.2 + 2e-6 * double(cells_.points.rows()));
    for (bool alone = false; !board_.done();) {
      auto answered = job_.crew.next_answer(alone || open_.empty() ? Seconds(0) : patience);
      alone = !answered;
      if (answered) {
        take(*answered);
      } else if (const auto tile = board_.take(std::string(config::server_name))) {
        store(std::string(config::server_name), *tile, own.search(tiles_[*tile], reach_));
      }
    }
    for (const auto& entry : open_) job_.crew.withdraw(entry.first);
    for (const auto& worker : workers_) job_.crew.ask(worker, {.request = messages::LoadCells{}}, false);
    job_.events.add("search", {{"tiles", tiles_by_node_}});
    return std::move(found_);
  }

 private:
  struct Open {
    std::string worker;
    std::optional<std::size_t> tile;  ///< none while it loads the cells
  };

  void hand_out(const std::string& worker) {
    if (const auto tile = board_.take(worker))
      open_[job_.crew.ask(worker, {.request = messages::Search{id_, tiles_[*tile], reach_}}, false)] = {worker, tile};
  }

  void take(Crew::Answered& answered) {
    const auto entry = open_.extract(answered.ticket);
    if (!entry) return;
    const auto& [worker, tile] = entry.mapped();
    if (!tile) {
      // Two at a time, so that it has the next while its answer travels.
      hand_out(worker);
      hand_out(worker);
    } else if (const auto* found = std::get_if<messages::Found>(&answered.reply);
               found && is_sound(found->neighbours, *tile)) {
      store(worker, *tile, found->neighbours);
      hand_out(worker);
    }
  }

  /// Checks all numbers for range, and the distances of a sample of the points.
  bool is_sound(const math::Candidates& found, std::size_t tile) const {
    const Index first = cells_.starts[tiles_[tile].first_cell];
    if (found.rows() != cells_.starts[tiles_[tile].end_cell] - first || found.cols() != found_.cols()) return false;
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
    found_.middleRows(cells_.starts[tiles_[tile].first_cell], found.rows()) = found;
    ++tiles_by_node_[node];
  }

  JobContext& job_;
  const math::Cells& cells_;
  std::vector<std::string> workers_;
  std::vector<math::SearchTile> tiles_;
  TileBoard board_;
  std::uint64_t id_ = io::random_number();
  float reach_ = 1;
  std::map<std::uint64_t, Open> open_;
  std::map<std::string, Index> tiles_by_node_;
  math::Candidates found_;
};

}  // namespace

math::Candidates find_neighbours(JobContext& job, const math::Cells& cells) {
  if (cells.points.rows() >= least_points_to_share && job.cluster.coding.scheme != config::Scheme::local)
    if (auto workers = job.crew.searchers(); !workers.empty())
      return SharedSearch(job, cells, std::move(workers)).run();
  const math::NeighbourSearch search(cells, job.cluster.graph.neighbours);
  return search.search({0, cells.count()}, choose_reach(job, search));
}

}  // namespace labelmesh::actors
