// Replication and prediction. Neither side opens a socket: you carry the packets.

#pragma once

#include "world.hpp"

#include <array>

namespace statblock {

/// A field that is 0 keeps its default.
struct ServerOptions {
    /// How long a client may send nothing before it is dropped; 10 s.
    Time timeout{};
    /// How many bytes may wait for a client before it is dropped; 8 MiB.
    std::uint64_t backlog = 0;
    /// How many requests a client may make in a second, and at once; 60.
    std::uint32_t requests_per_second = 0;
};

/// A field that is 0 keeps its default.
struct ClientOptions {
    /// How long the server may send nothing before the client gives up; 10 s.
    Time timeout{};
    /// How much earlier than needed a request aims to reach the server; 20 ms.
    Time margin{};
};

/// A client's request that has activated an ability.
struct Activated {
    Request request;
    std::vector<Entity> targets;
    /// For a projectile to carry.
    Activation activation;
};

namespace detail {

using Packet = std::array<std::uint8_t, STATBLOCK_MAX_PACKET>;

template <class F>
statblock_bool allow(void *callable, statblock_world world, const statblock_request *request,
                     const statblock_entity *targets, std::size_t count) noexcept {
    const Result<bool> answer = caught<bool>([&] {
        std::vector<Entity> typed(count);
        for (std::size_t index = 0; index < count; index++) {
            typed[index] = Entity{targets[index]};
        }
        return (*static_cast<F *>(callable))(WorldView(world), copy_of<Request>(request), Span<Entity>(typed));
    });
    return answer.value_or(false) ? 1 : 0;
}

template <class E> std::optional<E> unless_none(const Result<E> &event) {
    return event && raw(event->kind) != 0 ? std::optional(*event) : std::nullopt;
}

} // namespace detail

/// The connections of a host to its clients. It stands beside the host's `World`.
class Server : public detail::Object {
  public:
    using Object::Object;

    static Result<Server> create(const ServerOptions &options = {}) {
        const statblock_server_options raw{sizeof raw, options.requests_per_second, options.timeout.count(),
                                           options.backlog};
        return detail::make<Server>(statblock_server_new, &raw);
    }

    /// Makes room for a client that your transport has accepted. It sees nothing until it is given views.
    Result<ClientId> connect() { return detail::get<ClientId>(statblock_server_connect, handle()); }
    Result<> disconnect(ClientId client, std::string_view reason) {
        return detail::result(
            statblock_server_disconnect(handle(), detail::raw(client), detail::terminated(reason).c_str()));
    }
    /// Sets what a client gets of an entity.
    Result<> set_view(ClientId client, Entity entity, View view) {
        return detail::result(
            statblock_server_set_view(handle(), detail::raw(client), detail::raw(entity), detail::raw(view)));
    }
    /// Sets a client's view of every entity that has not been given one; at first it is hidden.
    Result<> set_default_view(ClientId client, View view) {
        return detail::result(statblock_server_set_default_view(handle(), detail::raw(client), detail::raw(view)));
    }
    /// Makes a client's view of every entity that has not been given one public, or else hidden.
    Result<> show_all(ClientId client, bool on) {
        return detail::result(statblock_server_show_all(handle(), detail::raw(client), on ? 1 : 0));
    }
    /// A packet that is refused has done no harm.
    Result<> handle_packet(ClientId client, Span<std::uint8_t> packet) {
        return detail::result(
            statblock_server_handle_packet(handle(), detail::raw(client), packet.data(), packet.size()));
    }

    /// In place of `World::advance`. On the way it runs each request at the moment at which its client predicted it.
    Result<Time> advance(World &world, Time span) {
        return detail::get<Time>(statblock_server_advance, handle(), world.handle(), span.count(), nullptr, nullptr);
    }
    /// The same, with a check of range, sight and teams: `bool(WorldView, const Request &, Span<Entity> targets)`.
    template <class F> Result<Time> advance(World &world, Time span, F allow) {
        return detail::get<Time>(statblock_server_advance, handle(), world.handle(), span.count(), detail::allow<F>,
                                 &allow);
    }

    /// For a check to return, with the view that it was given: gives false, and tells the client the message.
    [[nodiscard]] static bool refuse(WorldView world, std::string_view message) {
        statblock_server_refuse(world.handle(), detail::terminated(message).c_str());
        return false;
    }

    /// As `advance`, but only the connections' time moves on: for a world that is paused, or that you advance yourself.
    Result<> update(World &world, Time elapsed) {
        return detail::result(statblock_server_update(handle(), world.handle(), elapsed.count(), nullptr, nullptr));
    }
    template <class F> Result<> update(World &world, Time elapsed, F allow) {
        return detail::result(
            statblock_server_update(handle(), world.handle(), elapsed.count(), detail::allow<F>, &allow));
    }

    /// Hands each waiting packet to `send(ClientId, Span<std::uint8_t>)`. Call it after each advance.
    template <class F> Result<> send_packets(F send) {
        detail::Packet packet;
        statblock_client_id client = 0;
        std::size_t length = 0;
        while (statblock_server_poll_packet(handle(), &client, packet.data(), packet.size(), &length) == STATBLOCK_OK) {
            if (length == 0) {
                return {};
            }
            send(ClientId{client}, Span<std::uint8_t>(packet.data(), length));
        }
        return Error::last();
    }

    /// The next event, oldest first.
    std::optional<ServerEvent> poll_event() {
        return detail::unless_none(detail::get<ServerEvent>(statblock_server_poll_event, handle()));
    }
    /// If the event last polled is that a client left: why, in words.
    [[nodiscard]] Result<std::string> event_reason() const {
        return detail::text(statblock_server_event_reason, handle());
    }
    /// If the event last polled is an activation: all about it.
    [[nodiscard]] Result<Activated> event_activated() const {
        Request request;
        auto targets =
            detail::fill(std::vector<Entity>(), statblock_server_event_request, handle(), detail::as_native(&request));
        auto activation = detail::make<Activation>(statblock_server_event_activation, handle());
        if (!targets || !activation) {
            return Error::last();
        }
        return Activated{request, *std::move(targets), *std::move(activation)};
    }
};

/// A connection to a server, and a world that only the server changes. Entities have the server's handles.
class Client : public OwnedWorld {
  public:
    using OwnedWorld::OwnedWorld;

    /// The server must have the same rules.
    static Result<Client> create(const Rules &rules, const ClientOptions &options = {}) {
        const statblock_client_options raw{sizeof raw, 0, options.timeout.count(), options.margin.count()};
        return detail::make<Client>(statblock_client_new, rules.handle(), &raw);
    }

    /// A packet that is refused has done no harm.
    Result<> handle_packet(Span<std::uint8_t> packet) {
        return detail::result(statblock_client_handle_packet(handle(), packet.data(), packet.size()));
    }
    /// Takes in what the server has sent, and moves the world on. Call it each frame.
    Result<> advance(Time span) { return detail::result(statblock_client_advance(handle(), span.count())); }

    /// Uses an ability of an owned entity at once. The server confirms or refuses the request later.
    Result<RequestId> activate(Entity user, AbilityId ability, const With &with = {}) {
        return ask(statblock_client_predict, Command::activate(user, ability, with));
    }
    /// The same, but nothing shows until the server has answered.
    Result<RequestId> request(Entity user, AbilityId ability, const With &with = {}) {
        return ask(statblock_client_request, Command::activate(user, ability, with));
    }
    Result<RequestId> cancel(Entity user, AbilityId ability) {
        return ask(statblock_client_predict, Command::cancel(user, ability));
    }
    /// Reports what an owned entity stands on, which may be none. The server is not told: its host reports that too.
    Result<> predict_surface(Entity entity, SurfaceId surface) {
        const auto asked = ask(statblock_client_predict, surface == SurfaceId::None ? Command::step_off(entity)
                                                                                    : Command::stand(entity, surface));
        return asked ? Result<>() : asked.error();
    }

    /// Hands each waiting packet to `send(Span<std::uint8_t>)`. Call it at the end of each frame.
    template <class F> Result<> send_packets(F send) {
        detail::Packet packet;
        std::size_t length = 0;
        while (statblock_client_poll_packet(handle(), packet.data(), packet.size(), &length) == STATBLOCK_OK) {
            if (length == 0) {
                return {};
            }
            send(Span<std::uint8_t>(packet.data(), length));
        }
        return Error::last();
    }

    /// The next event of the connection, oldest first.
    std::optional<ClientEvent> poll_event() {
        return detail::unless_none(detail::get<ClientEvent>(statblock_client_poll_event, handle()));
    }
    /// If the event last polled is a refusal: the message that the server's check gave. Otherwise it is empty.
    [[nodiscard]] Result<std::string> event_message() const {
        return detail::text(statblock_client_event_message, handle());
    }
    [[nodiscard]] Result<ClientInfo> connection() const {
        return detail::get<ClientInfo>(statblock_client_connection, handle());
    }
    [[nodiscard]] Result<bool> owns(Entity entity) const {
        return detail::get<bool>(statblock_client_owns, handle(), detail::raw(entity));
    }
    /// Why the connection ended, in words, once that event has been polled.
    [[nodiscard]] Result<std::string> reason() const { return detail::text(statblock_client_reason, handle()); }
    /// Leaves. Send packets once more, so that the server is told.
    Result<> disconnect() { return detail::result(statblock_client_disconnect(handle())); }

  private:
    template <class F> Result<RequestId> ask(F function, const Command &command) {
        std::vector<statblock_part> parts;
        const statblock_command raw = command.to_c(parts);
        return detail::get<RequestId>(function, handle(), &raw);
    }
};

} // namespace statblock
