#include <set>

#include <boost/test/unit_test.hpp>

#include "io/archive.hpp"
#include "io/files.hpp"
#include "messages/wire_types.hpp"

namespace labelmesh::messages {

// If this fails, nodes of the last version would misread these: raise the protocol's version, and keep new samples.
BOOST_AUTO_TEST_CASE(the_kept_samples_of_this_protocol_are_read_and_written_alike) {
  const std::string folder =
      LABELMESH_SOURCE_DIR "/tests/actors/transport/messages-v" + std::string(protocol.substr(protocol.find('/') + 1));
  const auto check = [&]<class T>(TypeList<T>) {
    std::string name(T::wire.name);
    std::ranges::replace(name, ' ', '-');
    std::size_t samples = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().stem() != name) continue;
      const std::string content = io::read_file(entry);
      BOOST_TEST((io::as_text(io::pack(io::unpack<T>(io::as_bytes(content)))) == content), entry.path());
      ++samples;
    }
    BOOST_TEST(samples > 0U, name);
  };
  [&]<class... T>(TypeList<T...>) { (check(TypeList<T>()), ...); }(WireTypes());
}

}  // namespace labelmesh::messages
