#include "io/trust/kit.hpp"

#include <thread>

#include <openssl/pem.h>

#include "io/files.hpp"
#include "io/trust/site_key.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {

using std::filesystem::perms;
using KitNames = std::vector<std::string>;

struct Kits {
  config::Cluster cluster(const std::string& more = "") const {
    return config::load_cluster(scratch.write("cluster.toml", R"([graph]
neighbours = 7
[propagation]
tolerance = 1.5e-7
[[client]]
name = "north"
data = "n's \"rows\".csv"
host = "ml@north.example"
[[client]]
name = 2024
data = "private/south.csv"
start = "manual"
[[client]]
name = "spare"
)" + more));
  }

  io::Kit kit(const std::string& name) const { return io::load_kit(cluster(), name); }
  std::string serial(const std::string& name) const { return io::verify_kit(kit(name)).holder.serial; }

  Scratch scratch;
  std::filesystem::path folder = scratch / "cluster.kits";
};

BOOST_FIXTURE_TEST_SUITE(kits, Kits)

BOOST_AUTO_TEST_CASE(each_holder_gets_its_own_name_and_only_sites_the_site_key) {
  BOOST_TEST(io::provision(cluster()) == (KitNames{"server", "console", "north", "2024", "spare"}));
  for (const auto& [name, role] :
       {std::pair{"server", io::Role::server}, {"console", io::Role::console}, {"spare", io::Role::client}}) {
    BOOST_TEST(io::verify_kit(kit(name)).holder.name == name);
    BOOST_TEST((io::verify_kit(kit(name)).holder.role == role));
    BOOST_TEST(kit(name).site_key.empty());
  }
  BOOST_TEST(!kit("north").site_key.empty());
  BOOST_TEST(kit("north").site_key == kit("2024").site_key);
  for (const auto* secret : {"authority/key.pem", "server/key.pem", "north/site.key"})
    BOOST_TEST((status(folder / secret).permissions() == (perms::owner_read | perms::owner_write)));
}

BOOST_AUTO_TEST_CASE(a_kit_holds_all_settings_but_no_path_or_host_of_another_node) {
  io::provision(cluster());
  rename(folder / "2024", scratch / "elsewhere");
  const auto part = config::load_cluster(scratch / "elsewhere/cluster.toml");
  BOOST_TEST(part.graph.neighbours == 7);
  BOOST_TEST(*part.propagation.tolerance == 1.5e-7);
  BOOST_TEST(part.site_names() == cluster().site_names());
  BOOST_TEST(part.client("2024").data == scratch / "elsewhere/private/south.csv");
  BOOST_TEST(io::verify_kit(io::load_kit(part, "2024")).holder.name == "2024");
  for (const auto* hidden : {"rows", "north.example"})
    BOOST_TEST(scratch.read("elsewhere/cluster.toml").find(hidden) == std::string::npos);
  BOOST_TEST(config::load_cluster(folder / "north/cluster.toml").client("north").data.filename() == "n's \"rows\".csv");
  BOOST_TEST(contains(input_error([&] { io::provision(part); }), "one node's part"));
}

BOOST_AUTO_TEST_CASE(a_node_is_added_without_redoing_the_rest) {
  io::provision(cluster());
  const io::Kit before = kit("north");
  rename(folder / "2024", scratch / "handed out");
  BOOST_TEST(io::provision(cluster("[[client]]\nname = 'west'\ndata = 'w.csv'"), {.consoles = {"night-shift"}}) ==
             (KitNames{"west", "night-shift"}));
  BOOST_TEST(kit("north").credential.key == before.credential.key);
  BOOST_TEST(kit("west").site_key == before.site_key);
  BOOST_TEST(kit("west").authority == before.authority);
  BOOST_TEST((io::verify_kit(kit("night-shift")).holder.role == io::Role::console));
  BOOST_TEST(contains(scratch.read("cluster.kits/server/cluster.toml"), "west"));
}

BOOST_AUTO_TEST_CASE(a_revoked_node_stays_out_until_it_is_renewed) {
  io::provision(cluster());
  const std::string stolen = serial("north");
  BOOST_TEST(io::provision(cluster(), {.revoke = {"north"}}).empty());
  io::provision_if_needed(cluster());
  BOOST_TEST(serial("north") == stolen);
  BOOST_TEST(io::provision(cluster(), {.renew = {"north"}}) == KitNames{"north"});
  BOOST_TEST(serial("north") != stolen);
  BOOST_TEST(kit("server").revoked == KitNames{stolen});
  BOOST_TEST(kit("north").site_key == kit("2024").site_key);
  BOOST_TEST(contains(input_error([&] { io::provision(cluster(), {.revoke = {"nobody"}}); }), "no kit named"));
}

BOOST_AUTO_TEST_CASE(the_site_key_follows_a_client_that_gains_or_loses_data) {
  io::provision(cluster());
  io::provision_if_needed(cluster("data = 'spare.csv'"));
  BOOST_TEST(kit("spare").site_key == kit("north").site_key);
  io::provision_if_needed(cluster());
  BOOST_TEST(kit("spare").site_key.empty());
}

BOOST_AUTO_TEST_CASE(nothing_new_is_issued_that_the_old_kits_would_refuse) {
  io::provision(cluster());
  for (const auto* site : {"north", "2024"}) remove_all(folder / site);
  BOOST_TEST(contains(input_error([&] { io::provision(cluster()); }), "needs the site key"));
  remove_all(folder / "authority");
  BOOST_TEST(contains(input_error([&] { io::provision(cluster()); }), "issued.json is missing"));
}

BOOST_AUTO_TEST_CASE(a_damaged_or_exposed_file_is_named_and_renewal_mends_it) {
  io::provision(cluster());
  for (const std::string file : {"kit.json", "authority.pem", "certificate.pem", "key.pem"}) {
    scratch.write(folder / "spare" / file, "[1");
    BOOST_TEST(contains(input_error([&] { serial("spare"); }), "spare/" + file));
    io::provision(cluster(), {.renew = {"spare"}});
    BOOST_TEST(input_error([&] { serial("spare"); }) == "no error");
  }
  for (const auto* secret : {"site.key", "key.pem"}) {
    permissions(folder / "north" / secret, perms::others_read, std::filesystem::perm_options::add);
    BOOST_TEST(contains(input_error([&] { kit("north"); }), "chmod 600 " + (folder / "north" / secret).string()));
  }
}

BOOST_AUTO_TEST_CASE(a_fresh_certificate_is_of_no_use_once_its_authority_has_expired) {
  io::provision(cluster());
  const io::Credential authority = io::read_credential(folder / "authority");
  const auto aged = io::parse_certificate(authority.certificate);
  X509_gmtime_adj(X509_getm_notAfter(aged.get()), -60);
  X509_sign(aged.get(), io::parse_key(authority.key).get(), nullptr);
  PEM_write_bio_X509(std::shared_ptr<BIO>(BIO_new_file((folder / "spare/authority.pem").c_str(), "w"), BIO_free).get(),
                     aged.get());
  BOOST_TEST(contains(input_error([&] { serial("spare"); }), "spare/authority.pem has expired"));
}

BOOST_AUTO_TEST_CASE(a_name_that_no_certificate_can_hold_is_refused) {
  BOOST_TEST(
      contains(input_error([&] { io::provision(cluster(), {.consoles = {"caf\xe9"}}); }), "cannot name a console"));
}

BOOST_AUTO_TEST_CASE(provisioning_at_once_makes_one_set_of_kits) {
  const auto shared = cluster();
  std::atomic<std::size_t> issued = 0;
  {
    std::vector<std::jthread> runs;
    while (runs.size() < 6) runs.emplace_back([&] { issued += io::provision(shared).size(); });
  }
  BOOST_TEST(issued == 5U);
  for (const auto* name : {"north", "2024", "spare", "console"}) {
    io::verify_kit(kit(name));
    BOOST_TEST(kit(name).authority == kit("server").authority);
  }
  BOOST_TEST(kit("north").site_key == kit("2024").site_key);
}

BOOST_AUTO_TEST_CASE(kits_and_an_authority_of_version_1_still_open) {
  copy(LABELMESH_SOURCE_DIR "/tests/io/trust/test-only-kits-v1", folder, std::filesystem::copy_options::recursive);
  for (const auto* secret : {"authority/key.pem", "north/key.pem", "north/site.key"})
    permissions(folder / secret, perms::owner_read);
  const io::Kit stored = io::load_kit(config::load_cluster(folder / "north/cluster.toml"), "north");
  BOOST_TEST(io::identity_of(*io::parse_certificate(stored.credential.certificate)).name == "north");
  BOOST_TEST(io::parse_key(stored.credential.key) != nullptr);
  BOOST_TEST(stored.revoked.size() == 1U);

  io::provision(cluster());
  BOOST_TEST(kit("2024").authority == stored.authority);
  BOOST_TEST(kit("2024").site_key == "labelmesh-site-key-1:" + std::string(64, '0') + "\n");
  BOOST_TEST(kit("server").revoked == stored.revoked);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
