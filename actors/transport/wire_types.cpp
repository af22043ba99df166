#include "actors/transport/wire_types.hpp"

#include <caf/actor_system_config.hpp>

#include "messages/part.hpp"
#include "messages/wire_types.hpp"

namespace labelmesh::actors {
namespace {

using namespace messages;

constexpr std::string_view ack_name = "ack";

/// What add_message_type does, without the vectors and streams of T that it also registers.
template <class T>
void register_type(caf::actor_system_config& settings, std::string_view name) {
  settings.type_names_by_rtti.emplace(typeid(T), name);
  settings.value_factories_by_name.emplace(name, &caf::make_type_erased_value<T>);
  settings.value_factories_by_rtti.emplace(typeid(T), &caf::make_type_erased_value<T>);
}

}  // namespace

void register_wire_types(caf::actor_system_config& settings) {
  register_type<Ack>(settings, ack_name);
  [&]<class... T>(TypeList<T...>) { (register_type<Part<T>>(settings, T::wire.name), ...); }(WireTypes());
}

bool may_send(io::Role role, std::string_view type_name) {
  return type_name == ack_name || [&]<class... T>(TypeList<T...>) {
    return ((T::wire.name == type_name && T::wire.sender == role) || ...);
  }(WireTypes());
}

}  // namespace labelmesh::actors
