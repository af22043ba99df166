#include <unordered_set>

#include <boost/endian/conversion.hpp>
#include <caf/io/basp/header.hpp>
#include <poll.h>

#include "actors/transport/gate.hpp"
#include "io/archive.hpp"
#include "io/journal.hpp"
#include "messages/requests.hpp"
#include "messages/rounds.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(wiretap)

/// Holds every kit of a cluster, stands between its clients and its server, and keeps the decrypted bytes.
class Wiretap {
 public:
  struct Traffic {
    std::string up;
    std::string down;
  };

  Wiretap(const config::Cluster& cluster, config::Address server)
      : cluster_(cluster), server_(std::move(server)), as_server_(io::load_kit(cluster, "server")) {
    std::vector<io::Descriptor> listeners;
    port = actors::port_of(listeners.emplace_back(actors::listen_on({})));
    gate_.emplace(as_server_, std::move(listeners), anyone, [this](std::unique_ptr<actors::Session> client) {
      Traffic& kept = traffic_[client->peer().name];
      relays_.emplace_back([this, &kept, client = std::move(client)] { relay(*client, kept); });
    });
  }

  /// By client, once all connections have ended.
  const std::map<std::string, Traffic>& finish() {
    gate_.reset();
    relays_.clear();
    return traffic_;
  }

  std::uint16_t port = 0;

 private:
  static std::optional<std::string> anyone(const io::Identity&) { return std::nullopt; }

  static bool pass_on(actors::Session& from, actors::Session& to, std::string& kept) {
    std::array<char, 1 << 15> block{};
    const auto count = from.read(block.data(), block.size());
    kept.append(block.data(), count.value_or(0));
    for (std::size_t sent = 0; count && sent < *count;) {
      const auto more = to.write(block.data() + sent, *count - sent);
      if (!more) return false;
      sent += *more;
    }
    return count.has_value();
  }

  void relay(actors::Session& client, Traffic& kept) const {
    const actors::TlsContext as_client(io::load_kit(cluster_, client.peer().name));
    const auto server = actors::open_session(as_client, "", server_, anyone, now() + Seconds(60));
    std::array<pollfd, 2> watched{{{client.socket().get(), POLLIN}, {server->socket().get(), POLLIN}}};
    while (pass_on(client, *server, kept.up) && pass_on(*server, client, kept.down)) poll(watched.data(), 2, 10);
  }

  const config::Cluster& cluster_;
  config::Address server_;
  actors::TlsContext as_server_;
  std::map<std::string, Traffic> traffic_;
  std::vector<std::jthread> relays_;
  std::optional<actors::Gate> gate_;
};

/// The messages of one type in a stream of BASP frames. Each must fit one part.
template <class T>
std::vector<T> messages_in(std::string_view stream) {
  const std::string name = "@<>+" + std::string(T::wire.name);
  const std::string prefix = std::string(3, '\0') + char(name.size()) + name;
  std::vector<T> found;
  while (stream.size() >= 32) {
    const std::size_t size = boost::endian::load_big_u32(io::as_bytes(stream).data() + 4);
    const auto payload = stream.substr(32, size);
    if (payload.size() == size && payload.starts_with(prefix))
      found.push_back(io::unpack<T>(io::as_bytes(payload.substr(prefix.size() + 16))));
    stream.remove_prefix(32 + payload.size());
  }
  return found;
}

/// The checksum of each message in such a stream, of whatever type, in their order. CAF's own and receipts are left
/// out.
std::vector<std::string> checksums_in(std::string_view stream) {
  std::vector<std::string> found;
  for (std::size_t size = 0; stream.size() >= 32; stream.remove_prefix(32 + size)) {
    size = boost::endian::load_big_u32(io::as_bytes(stream).data() + 4);
    const auto payload = stream.substr(32, size);
    if (Operation(stream[0]) != Operation::direct_message ||
        (stream[3] & caf::io::basp::header::named_receiver_flag) != 0)
      continue;
    if (const auto type = payload.substr(4, payload[3]); type != "@<>+ack")
      found.push_back(fmt::format("{:016x}", io::checksum(io::as_bytes(payload.substr(4 + type.size() + 16)))));
  }
  return found;
}

/// Whether the stream shows two numbers that stand side by side or above each other in the matrix.
/// A single float would turn up by chance.
bool shows(std::string_view stream, const Matrix& numbers) {
  std::unordered_set<std::uint64_t> patterns;
  for (Index i = 0; i + 1 < numbers.rows(); ++i)
    for (Index j = 0; j + 1 < numbers.cols(); ++j)
      patterns.insert({std::bit_cast<std::uint64_t>(std::array{numbers(i, j), numbers(i, j + 1)}),
                       std::bit_cast<std::uint64_t>(std::array{numbers(i, j), numbers(i + 1, j)})});
  for (std::size_t at = 0; at + 8 <= stream.size(); ++at)
    if (patterns.contains(boost::endian::load_little_u64(io::as_bytes(stream).data() + at))) return true;
  return false;
}

BOOST_AUTO_TEST_CASE(even_of_single_rows_no_message_carries_features_or_ids_and_none_to_a_site_carries_coordinates) {
  const TestCluster cluster({.sites = 3, .rows = 900});
  cluster.configure(single_rows);
  const auto settings = config::load_cluster(cluster.file());
  Running server({"labelmesh", "node", cluster.file(), "server"});
  BOOST_TEST_REQUIRE(cluster.await("listening"));
  Wiretap tap(settings, config::parse_address(cluster.events("listening").at(0)["address"].get<std::string>()).value());

  // With another output folder, the sites do not find the server's local socket.
  const std::string apart = cluster.folder().write(
      "apart.toml", cluster.folder().read("cluster.toml") + "kits = 'cluster.kits'\n[job]\noutput = 'apart'");
  std::list<Running> sites;
  for (const auto& name : settings.site_names())
    sites.emplace_back(
        std::vector<std::string>{"labelmesh", "node", apart, name, "--server", fmt::format("127.0.0.1:{}", tap.port)});
  BOOST_TEST_REQUIRE(server.wait() == 0, server.errors());
  for (Running& site : sites) BOOST_TEST(site.wait() == 0);
  const auto& traffic = tap.finish();
  BOOST_TEST_REQUIRE(traffic.size() == 3U);

  for (const auto& [name, bytes] : traffic) {
    std::vector<std::string> audited;
    io::read_records(cluster.folder() / "apart" / name / "audit.jsonl", [&](const io::Json& record) {
      if (record["event"] == "sent" && record["to"] == "server") audited.push_back(record["checksum"]);
    });
    const auto seen = checksums_in(bytes.up);
    BOOST_TEST(seen.size() > 10U);
    // A message may have been recorded as the connection was closing.
    audited.resize(std::min(audited.size(), seen.size()));
    BOOST_TEST(audited == seen, "the audit log of " << name << " lists all that left it");
  }

  std::vector<Matrix> coordinates;
  for (const auto& [name, bytes] : traffic) {
    for (auto& answer : messages_in<messages::Answer>(bytes.up))
      if (auto* positions = std::get_if<messages::Positions>(&answer.reply))
        coordinates.push_back(positions->coordinates);
    // The search does find numbers that are there.
    BOOST_TEST(shows(bytes.up, coordinates.at(coordinates.size() - 1)));
  }
  BOOST_TEST_REQUIRE(coordinates.size() == 3U);

  const std::string key = io::load_kit(settings, "site0").site_key;
  for (const auto& [name, bytes] : traffic) {
    for (const std::string& stream : {bytes.up, bytes.down}) {
      BOOST_TEST(!shows(stream, cluster.rows()), name);
      for (const std::string& secret :
           {std::string("patient-"), key.substr(key.size() - 20, 16), fmt::format("{}", cluster.rows()(0, 0))})
        BOOST_TEST(stream.find(secret) == std::string::npos, name << " " << secret);
    }
    for (const Matrix& each : coordinates) BOOST_TEST(!shows(bytes.down, each), name);
    const auto pieces = messages_in<messages::SharePiece>(bytes.down);
    BOOST_TEST(!pieces.empty());
    for (const auto& each : pieces) BOOST_TEST(std::holds_alternative<math::SparseRows>(each.piece));
    for (const auto& request : messages_in<messages::Request>(bytes.down))
      if (const auto* brief = std::get_if<messages::Brief>(&request.body))
        BOOST_TEST(brief->means.scores.rows() == 300);
  }

  // Nor are the coordinates the features in another order or unit.
  Matrix own(300, cluster.rows().cols());
  for (Index row = 0, next = 0; row < cluster.rows().rows(); ++row)
    if (cluster.site_of(row) == 0) own.row(next++) = cluster.rows().row(row);
  const auto standard = [](const Matrix& m) -> Matrix {
    return (m.rowwise() - m.colwise().mean()).colwise().normalized();
  };
  BOOST_TEST(Matrix(standard(own).transpose().lazyProduct(standard(coordinates[0]))).cwiseAbs().maxCoeff() < 0.98);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
