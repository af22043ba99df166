#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include "actors/transport/tls.hpp"
#include "io/archive.hpp"
#include "messages/membership.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/frames.hpp"
#include "tests/support/watching.hpp"

namespace labelmesh::test {

Time in_a_while() { return now() + Seconds(20); }

/// Sends bytes to the test's own server without TLS. Returns whether it hangs up.
bool hangs_up_on_plain(const config::Address& server, const std::string& bytes) {
  const io::Descriptor socket = actors::connect_to(server, in_a_while());
  send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  return eventually(
      [&] {
        std::array<char, 256> reply{};
        const auto count = recv(socket.get(), reply.data(), reply.size(), 0);
        return count == 0 || (count < 0 && errno != EAGAIN);
      },
      5);
}

/// The same, once the holder of this kit has been admitted.
bool hangs_up_on_member(const config::Address& server, const io::Kit& kit, std::string_view bytes) {
  const actors::TlsContext tls(kit);
  const auto session = actors::open_session(tls, "", server, actors::expect(io::Role::server, "server"), in_a_while());
  return eventually(
      [&] {
        if (!bytes.empty()) bytes.remove_prefix(session->write(bytes.data(), bytes.size()).value_or(0));
        std::array<char, 4096> reply{};
        return !session->read(reply.data(), reply.size());
      },
      5);
}

struct Provisioned {
  Provisioned() {
    std::signal(SIGPIPE, SIG_IGN);
    cluster.configure(spare);
    BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file()}).status == 0);
  }

  io::Kit kit(const std::string& name) const { return io::load_kit(config::load_cluster(cluster.file()), name); }

  /// Copies a kit to a folder of its own, as to another host, and returns its cluster file.
  std::string hand_out(const std::string& name) const {
    copy(cluster.folder() / "cluster.kits" / name, elsewhere / name);
    if (name.starts_with("site")) copy(cluster.folder() / (name + ".csv"), elsewhere / name);
    return elsewhere / name / "cluster.toml";
  }

  TestCluster cluster{{.sites = 2, .rows = 1200}};
  Scratch elsewhere;
  std::string spare = "[[client]]\nname = 'spare'\nstart = 'manual'\n";
};

BOOST_FIXTURE_TEST_SUITE(strangers, Provisioned)

BOOST_AUTO_TEST_CASE(bad_input_during_a_run_costs_the_server_nothing) {
  const auto expected = cluster.undisturbed_labels();
  cluster.configure(spare + slow_rounds + "[supervision]\nheartbeat_timeout = '1h'");
  Running launcher(run_for_weighing(cluster));
  // A stopped site holds the round open for as long as the test needs.
  BOOST_TEST_REQUIRE(cluster.await("round", {{"round", 2}}));
  BOOST_TEST_REQUIRE(signal_node(cluster, "site0", SIGSTOP));
  const config::Address address = server_address(cluster);
  const pid_t server = cluster.pid_of("server");
  const double memory = resident_megabytes(server);
  const double cpu = cpu_seconds(server);

  std::vector<io::Descriptor> idle;
  while (idle.size() < 100) idle.push_back(actors::connect_to(address, in_a_while()));
  const std::string greeting = greeting_frame('x');
  const std::string kill_actor = big_endian(std::uint64_t{0}) + std::string(9, '\0');
  for (const std::string& bytes :
       {frame_header(Operation::client_handshake, 1 << 30), frame_header(Operation::client_handshake, UINT32_MAX),
        frame_header(Operation::client_handshake, 0), std::string(50'000, '\xa5'),
        greeting + frame_header(Operation::direct_message, 1 << 30), greeting + nested_frame(50'000, 1),
        greeting + frame_header(Operation::routed_message, 64) + node_id_text('x') + node_id_text('y'),
        greeting + message_frame("@exit", kill_actor, 1), greeting + message_frame("dismissal", whole_part(""), 1)}) {
    BOOST_TEST(hangs_up_on_plain(address, bytes));
    BOOST_TEST(hangs_up_on_member(address, kit("spare"), bytes));
  }
  // Parts that its role may send, but that hold nonsense, for each of the server's actors.
  std::string nonsense = greeting_frame('z');
  for (std::uint64_t actor = 1; actor < 30; ++actor)
    for (const auto* type : {"product", "answer", "hello"})
      nonsense += message_frame(type, whole_part(std::string(40, '\xff')), actor);
  BOOST_TEST(hangs_up_on_member(address, kit("spare"), nonsense));

  io::Kit foreign = kit("spare");
  const io::Credential other_authority = io::make_authority();
  foreign.credential = io::issue(other_authority, io::Role::client, "spare");
  foreign.authority = other_authority.certificate;
  const actors::TlsContext foreign_tls(foreign);
  // This caller does not check the server, so it is the server that must refuse.
  SSL_CTX_set_verify(foreign_tls.get(), SSL_VERIFY_NONE, nullptr);
  BOOST_CHECK_THROW(
      actors::open_session(foreign_tls, "", address, actors::expect(io::Role::server, "server"), in_a_while()),
      actors::Refused);

  let_pass(1);
  BOOST_TEST_MESSAGE(fmt::format("{:.1f} MB, then {:.1f} MB and {:.3f} s of CPU", memory, resident_megabytes(server),
                                 cpu_seconds(server) - cpu));
  BOOST_TEST(resident_megabytes(server) < memory + 3);
  BOOST_TEST(cpu_seconds(server) < cpu + 0.3);
  signal_node(cluster, "site0", SIGCONT);
  BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
  BOOST_TEST(cluster.summary()["restarts"] == 0);
}

BOOST_AUTO_TEST_CASE(an_admitted_client_cannot_begin_a_message_larger_than_the_job_needs) {
  Running launcher({"labelmesh", "run", cluster.file(), "--paused"});
  const config::Address address = server_address(cluster);
  BOOST_TEST_REQUIRE(cluster.await("actor", {{"actor", "monitor"}}));
  const auto to_every_actor = [](const std::string& type, const std::string& part) {
    std::string frames;
    for (std::uint64_t actor = 1; actor < 30; ++actor) frames += message_frame(type, part, actor);
    return frames;
  };
  const std::string start_of_a_gigabyte = big_endian(std::uint64_t{1} << 30) + big_endian(std::uint64_t{0}) + "x";
  const messages::Hello hello{.process = 1,
                              .settings = config::shared_settings(config::load_cluster(cluster.file()).settings)};
  const std::string greeted = to_every_actor("hello", whole_part(std::string(io::as_text(io::pack(hello)))));
  char node = 'a';
  for (const auto* type : {"hello", "answer"})
    for (const std::string& before : {std::string(), greeted})
      BOOST_TEST(hangs_up_on_member(address, kit("spare"),
                                    greeting_frame(node++) + before + to_every_actor(type, start_of_a_gigabyte)),
                 type);
  BOOST_TEST(cluster.await("node", {{"name", "spare"}, {"state", "ready"}}));
  BOOST_TEST(hangs_up_on_member(address, kit("spare"),
                                greeting_frame(node) + to_every_actor("product", start_of_a_gigabyte) +
                                    to_every_actor("hello", start_of_a_gigabyte)));
  BOOST_TEST(contains(launcher.errors(), "the server has dropped a message that it does not take"));
}

BOOST_AUTO_TEST_CASE(a_kit_works_alone_though_the_name_dialled_is_not_the_one_listened_on) {
  const auto expected = cluster.undisturbed_labels();
  cluster.configure(fmt::format("[server]\naddress = 'localhost:{0}'\nlisten = '127.0.0.1:{0}'", free_port()),
                    {by_hand});
  BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file()}).status == 0);
  const std::string part = hand_out("site0");
  BOOST_TEST(contains(run_labelmesh({"check", part}).errors, "site0 cannot reach the server"));
  Running launcher({"labelmesh", "run", cluster.file()});
  BOOST_TEST_REQUIRE(cluster.await("start"));
  BOOST_TEST(contains(run_labelmesh({"check", part}).output, "No problem found"));
  BOOST_TEST(run_labelmesh({"node", part, "site0"}).status == 0);
  BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
  rename(elsewhere / "site0/out/site0", cluster.folder() / "out/site0");
  BOOST_TEST(cluster.agreement(expected) >= 0.999);
}

BOOST_AUTO_TEST_CASE(foreign_revoked_borrowed_and_leftover_nodes_stop_at_once_with_the_reason) {
  const std::string stolen = hand_out("spare");
  BOOST_TEST_REQUIRE(run_labelmesh({"provision", cluster.file(), "--renew", "spare"}).status == 0);
  cluster.configure(spare, {by_hand});
  Running launcher({"labelmesh", "run", cluster.file()});
  const std::string address = to_string(server_address(cluster));
  const auto refused = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"node", "--server", address});
    const Finished finished = run_labelmesh(arguments);
    BOOST_TEST(finished.status == 2);
    return finished.errors;
  };
  const Provisioned other;
  BOOST_TEST(contains(refused({other.cluster.file(), "site0"}), "from another cluster"));
  BOOST_TEST(contains(refused({stolen, "spare"}), "was revoked"));
  BOOST_TEST(contains(refused({stolen, "site0"}), R"(is the kit of "spare")"));
  // A launched node lives as long as its input stays open.
  Running leftover({"sh", "-c", R"(mkfifo input; exec "$@" <>input)", "sh", LABELMESH_PROGRAM, "node", cluster.file(),
                    "site1", "--run", "older"},
                   elsewhere.path());
  BOOST_TEST(leftover.wait() == 2);
  BOOST_TEST(contains(leftover.errors(), "not part of the current run"));

  BOOST_TEST(run_labelmesh({"node", cluster.file(), "site0"}).status == 0);
  BOOST_TEST_REQUIRE(launcher.wait() == 0, launcher.errors());
  BOOST_TEST(cluster.summary()["restarts"] == 0);
  BOOST_TEST(contains(launcher.errors(), "turned away a caller from 127.0.0.1"));
}

BOOST_AUTO_TEST_CASE(the_tls_defaults_of_a_host_do_not_part_the_nodes) {
  cluster.configure("[supervision]\npatience = '10s'");
  const auto run_with = [&](const std::string& defaults) {
    const auto file = elsewhere.write(
        "openssl.cnf",
        "openssl_conf = all\n[all]\nssl_conf = ssl\n[ssl]\nsystem_default = tls\n[tls]\n" + defaults + "\n");
    Running launcher({"env", "OPENSSL_CONF=" + file.string(), LABELMESH_PROGRAM, "run", cluster.file()});
    return Finished{launcher.wait(), launcher.output(), launcher.errors()};
  };
  for (const auto* defaults : {"MaxProtocol = TLSv1.2", "Protocol = -TLSv1.3", "SignatureAlgorithms = RSA+SHA256",
                               "ClientSignatureAlgorithms = RSA+SHA256"})
    BOOST_TEST(run_with(defaults).status == 0, defaults);
  const Finished strict = run_with("CipherString = DEFAULT@SECLEVEL=4");
  BOOST_TEST(strict.status == 2);
  BOOST_TEST(contains(strict.errors, "openssl.cnf must allow Ed25519"));
}

BOOST_AUTO_TEST_CASE(a_client_cannot_pass_as_the_server) {
  const io::Descriptor listener = actors::listen_on({});
  Running site({"labelmesh", "node", cluster.file(), "site0", "--server",
                fmt::format("127.0.0.1:{}", actors::port_of(listener))});
  actors::await(listener, POLLIN, in_a_while());
  const actors::TlsContext tls(kit("spare"));
  actors::Session session(tls, io::Descriptor(accept(listener.get(), nullptr, nullptr)),
                          actors::Session::Side::listener, actors::expect(io::Role::client, "site0"));
  session.advance();
  BOOST_TEST(site.wait() == 2);
  BOOST_TEST(contains(site.errors(), R"(the client "spare" answered in place of "server")"));
}

BOOST_AUTO_TEST_CASE(two_clusters_on_one_host_do_not_disturb_each_other) {
  const TestCluster other({.sites = 2, .rows = 900, .classes = 2, .seed = 2});
  for (const TestCluster* each : {&std::as_const(cluster), &other}) each->configure(slow_rounds);
  Running first({"labelmesh", "run", cluster.file()});
  Running second({"labelmesh", "run", other.file()});
  BOOST_TEST_REQUIRE(cluster.await("start"));
  BOOST_TEST((first.wait() == 0 && second.wait() == 0));
  BOOST_TEST((cluster.accuracy() > 0.95 && other.accuracy() > 0.95));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
