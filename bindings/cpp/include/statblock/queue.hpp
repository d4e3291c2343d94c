// Commands from any thread.

#pragma once

#include "command.hpp"

namespace statblock {

/// Where a queued command's result arrives. Dropping it is fine: the command still runs.
class Ticket : public detail::Object {
  public:
    using Object::Object;

    [[nodiscard]] Result<bool> is_done() const { return detail::get<bool>(statblock_ticket_is_done, handle()); }
    /// What `World::run` would have given. Before the command has run, it is `Status::Invalid`.
    [[nodiscard]] Result<Outcome> result() const { return detail::get<Outcome>(statblock_ticket_result, handle()); }
};

/// Collects commands from any thread, until `World::run_queue` runs them in the order in which they arrived.
class Queue : public detail::Object {
  public:
    using Object::Object;

    static Result<Queue> create() { return detail::make<Queue>(statblock_queue_new); }

    Result<Ticket> push(const Command &command) {
        std::vector<statblock_part> parts;
        const statblock_command raw = command.to_c(parts);
        return detail::make<Ticket>(statblock_queue_push, handle(), &raw);
    }
};

} // namespace statblock
