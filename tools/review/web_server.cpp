#include "tools/review/web_server.hpp"

#include <httplib.h>
#include <openssl/crypto.h>

#include "io/trust/site_key.hpp"
#include "tools/review/page.hpp"

namespace labelmesh::tools {
namespace {

constexpr auto loopback = "127.0.0.1";

/// Another page in the same browser can send requests here, also under a name of its own that it points at loopback.
/// The port is left open, as an ssh tunnel may have another.
bool comes_from_our_page(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  const bool is_opening = request.method == "GET" && request.get_header_value("Sec-Fetch-Dest") == "document";
  return (name == loopback || name == "localhost") &&
         (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host) &&
         (site.empty() || site == "same-origin" || is_opening);
}

bool has_token(const httplib::Request& request, const std::string& token) {
  const std::string given = request.get_param_value("token");
  return given.size() == token.size() && CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

void guard(httplib::Server& server, const std::string& token) {
  server.set_payload_max_length(8 << 10);
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Cache-Control", "no-store"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"}});
  // What is left unread of a refused request must not pass for the next one.
  server.set_keep_alive_max_count(1);
  server.set_pre_routing_handler([token](const httplib::Request& request, httplib::Response& response) {
    // On loopback, packing a reply would take longer than all the rest.
    const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
    if (has_token(request, token) && comes_from_our_page(request)) return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    response.set_content("Open the address that labelmesh review has printed.\n", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
}

/// Does `action`, and answers with what it says and with the page's parts as they then are.
void respond(ReviewDesk& desk, httplib::Response& response, const std::function<std::string()>& action) {
  io::Json reply;
  try {
    desk.refresh();
    try {
      reply["message"] = action();
    } catch (const InputError& error) {
      response.status = 409;
      reply["message"] = error.what();
      desk.refresh();
    }
    reply["progress"] = review::progress_part(desk);
    reply["question"] = review::question_part(desk);
  } catch (const std::exception& error) {
    response.status = 500;
    reply["message"] = error.what();
  }
  response.set_content(io::to_text(reply), "application/json");
}

}  // namespace

void serve_review(ReviewDesk& desk, int port, const std::function<void(const std::string&)>& listening) {
  const std::string token = fmt::format("{:016x}{:016x}", io::random_number(), io::random_number());
  httplib::Server server;
  guard(server, token);
  server.set_tcp_nodelay(true);
  // The library's default would let a second process share the port.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });

  const auto offer = [&](const char* path, const std::string& content, const std::string& type) {
    server.Get(path, [=](const auto&, httplib::Response& response) {
      response.set_content(content, type + "; charset=utf-8");
    });
  };
  offer("/", review::frame(desk.site().name, token), "text/html");
  offer("/review.js", review::script, "text/javascript");
  offer("/review.css", review::style, "text/css");

  std::mutex one_at_a_time;
  const auto handler = [&](auto action) {
    return [&, action](const httplib::Request& request, httplib::Response& response) {
      const std::scoped_lock lock(one_at_a_time);
      respond(desk, response,
              [&] { return action(request.get_param_value("ticket"), request.get_param_value("label")); });
    };
  };
  server.Get("/state", handler([](const auto&, const auto&) { return ""; }));
  server.Post("/label", handler([&](const auto& ticket, const auto& label) { return desk.label(ticket, label); }));
  server.Post("/skip", handler([&](const auto& ticket, const auto&) { return desk.skip(ticket); }));
  server.Post("/undo", handler([&](const auto& ticket, const auto&) { return desk.undo(ticket); }));
  server.Post("/update", handler([&](const auto&, const auto&) {
                if (desk.update_signal.is_heard()) desk.update_signal.raise();
                return "";
              }));

  const int bound = port == 0 ? server.bind_to_any_port(loopback) : server.bind_to_port(loopback, port) ? port : -1;
  if (bound < 0) throw InputError("cannot listen on {}:{}; choose another with --port", loopback, port);
  listening(fmt::format("http://{}:{}/?token={}", loopback, bound, token));
  server.listen_after_bind();
}

}  // namespace labelmesh::tools
