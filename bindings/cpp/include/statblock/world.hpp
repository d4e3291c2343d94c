// Changing a world.

#pragma once

#include "calculation.hpp"
#include "queue.hpp"
#include "rules.hpp"

namespace statblock {

/// A copy of a world's state, for rolling back.
class Snapshot : public detail::Object {
  public:
    using Object::Object;

    /// What a save of the world would have been when this was taken. Another thread can call it while the game goes on.
    /// It is made twice unless `reuse` has room for it.
    [[nodiscard]] Result<Bytes> save(Bytes reuse = {}) const {
        return detail::fill(std::move(reuse), statblock_snapshot_save, handle());
    }
};

/// What a `World` and a `Client` share: they own a world, drain its events and supply its calculations.
class OwnedWorld : public WorldView {
  public:
    OwnedWorld() = default;
    /// Takes over a handle from the C interface.
    explicit OwnedWorld(statblock_world handle) : WorldView(handle), owner_(handle) {}
    OwnedWorld(const OwnedWorld &) = delete;
    OwnedWorld(OwnedWorld &&other) noexcept { *this = std::move(other); }
    OwnedWorld &operator=(const OwnedWorld &) = delete;
    OwnedWorld &operator=(OwnedWorld &&other) noexcept {
        WorldView::operator=(std::exchange<WorldView>(other, {}));
        owner_ = std::move(other.owner_);
        events_ = std::move(other.events_);
        return *this;
    }
    ~OwnedWorld() = default;

    /// The rules that it runs on now, such as those that a server has sent.
    [[nodiscard]] Result<Rules> rules() const { return detail::make<Rules>(statblock_world_rules, handle()); }

    /// Takes the events since the last drain, oldest first. They last until the next one, which reuses their memory.
    Result<Span<Event>> drain_events() {
        std::size_t count = 0;
        if (statblock_world_event_count(handle(), &count) != STATBLOCK_OK) {
            return Error::last();
        }
        events_.resize(count);
        if (statblock_world_drain_events(handle(), detail::as_native(events_.data()), count, &count) != STATBLOCK_OK) {
            return Error::last();
        }
        return Span<Event>(events_.data(), count);
    }

    /// An event of the last drain, by its position there, as a line for a log.
    [[nodiscard]] Result<std::string> event_text(std::size_t index) const {
        return detail::text(statblock_world_event_text, handle(), index);
    }

    /// Starts a local page that shows this world, and gives its address. From then on, each `drain_events` also
    /// answers the page. With a port of 0, the system picks one. It needs the CMake option `STATBLOCK_INSPECTOR`.
    Result<std::string> start_inspector(bool allow_commands = false, std::uint16_t port = 0) {
        if (statblock_world_start_inspector(handle(), allow_commands, port) != STATBLOCK_OK) {
            return Error::last();
        }
        return detail::text(statblock_world_inspector_address, handle());
    }

    /// Ends the inspector, if there is one. So does destroying the world.
    Result<> stop_inspector() { return detail::perform(statblock_world_stop_inspector, handle()); }

#include "generated/owned_world.inc"

    /// Takes the activations that the rules have made, oldest first. Give each to an `Activation` to own.
    Result<std::vector<RuleActivation>> drain_activations() {
        constexpr std::size_t batch = 16;
        std::vector<RuleActivation> all;
        for (std::size_t count = batch; count == batch;) {
            const std::size_t start = all.size();
            all.resize(start + batch);
            if (statblock_world_drain_activations(handle(), detail::as_native(&all[start]), batch, &count) !=
                STATBLOCK_OK) {
                return Error::last();
            }
            all.resize(start + count);
        }
        return all;
    }

    /// Records only these kinds of event from now on; at first all are recorded.
    Result<> set_recorded_events(Span<EventKind> kinds) {
        return detail::result(
            statblock_world_set_recorded_events(handle(), detail::as_native(kinds.data()), kinds.size()));
    }

    /// Sets how many events may wait undrained before later ones are dropped.
    Result<> set_event_limit(std::size_t limit) {
        return detail::result(statblock_world_set_event_limit(handle(), limit));
    }

    /// Supplies a calculation that the rules declare with `native = true`. The world keeps the callable, which takes a
    /// `const Calculation &` and returns a `double` or a `Result<double>`.
    template <class F> Result<> register_calculation(std::string_view name, F calculation) {
        const std::string terminated = detail::terminated(name);
        return detail::result(statblock_world_register(handle(), terminated.c_str(), detail::calculate<F>,
                                                       new F(std::move(calculation)), detail::destroy<F>));
    }

  private:
    detail::Object owner_;
    std::vector<Event> events_;
};

/// Every entity's stat block, on one clock. Each command happens whole, or is refused and changes nothing.
class World : public OwnedWorld {
  public:
    using OwnedWorld::OwnedWorld;

    /// An empty world whose rolls follow from the seed. It does not need the rules kept.
    static Result<World> create(const Rules &rules, std::uint64_t seed = 0) {
        return detail::make<World>(statblock_world_new, rules.handle(), seed);
    }

    /// Moves time on. Gives what is left of the span, which is 0 unless rules ran away.
    Result<Time> advance(Time span) { return detail::get<Time>(statblock_world_advance, handle(), span.count()); }
    Result<> reseed(std::uint64_t seed) { return detail::result(statblock_world_reseed(handle(), seed)); }

    /// Runs a command. After `Command::launch`, give the outcome's activation to an `Activation` to own.
    Result<Outcome> run(const Command &command) {
        std::vector<statblock_part> parts;
        const statblock_command raw = command.to_c(parts);
        return detail::get<Outcome>(statblock_world_run, handle(), &raw);
    }

    /// Runs commands as one transaction: all read the state from before it, and if one is refused, nothing changes.
    Result<std::vector<Outcome>> batch(Span<Command> commands) {
        const detail::NativeCommands converted(commands);
        std::vector<Outcome> outcomes(commands.size());
        if (statblock_world_batch(handle(), converted.raw.data(), commands.size(),
                                  detail::as_native(outcomes.data())) != STATBLOCK_OK) {
            return Error::last();
        }
        return outcomes;
    }

#include "generated/world.inc"

    /// Removes the effects under a tag, and says how many.
    Result<std::uint64_t> cleanse(Entity entity, TagId tag) {
        return pick<std::uint64_t>(Command::cleanse(entity, tag), &Outcome::count);
    }
    /// Removes only the latest of them.
    Result<std::uint64_t> cleanse(Entity entity, TagId tag, std::uint32_t count) {
        return pick<std::uint64_t>(Command::cleanse(entity, tag, count), &Outcome::count);
    }
    /// Raises a gameplay event, with a magnitude and the other party as its source.
    Result<> emit(Entity entity, TagId event, const With &with = {}) {
        return perform(Command::emit(entity, event, with));
    }
    /// Activates, and gives the activation for a projectile to carry.
    Result<Activation> launch(Entity entity, AbilityId ability, const With &with = {}) {
        return pick<Activation>(Command::launch(entity, ability, with), &Outcome::activation);
    }

    /// Runs the commands that wait in a queue, each as its own transaction, and says how many there were.
    Result<std::size_t> run_queue(const Queue &queue) {
        return detail::get<std::size_t>(statblock_world_run_queue, handle(), queue.handle());
    }

    /// Records every change from now on. `every_step` hashes the state after each, which costs as much as a save.
    Result<> start_recording(bool every_step = false) {
        return detail::perform(statblock_world_start_recording, handle(), every_step ? 1U : 0U);
    }
    /// Ends the recording, and gives a file for `replay` and for `statblock replay`; empty if none was running.
    Result<Bytes> stop_recording() { return detail::fill(Bytes(), statblock_world_stop_recording, handle()); }
    /// Plays a recording with this world's calculations, and takes on the rules and the state that it ends in.
    Result<> replay(Span<std::uint8_t> bytes) {
        return detail::perform(statblock_world_replay, handle(), bytes.data(), bytes.size());
    }

    /// Replaces the state with a save's, and discards the undrained events.
    Result<> load(Span<std::uint8_t> bytes) {
        return detail::result(statblock_world_load(handle(), bytes.data(), bytes.size()));
    }
    /// Spawns an exported entity, with new handles.
    Result<Entity> import_entity(Span<std::uint8_t> bytes) {
        return detail::get<Entity>(statblock_world_import, handle(), bytes.data(), bytes.size());
    }
    /// Spawns all entities of an exported group, or none, and gives the old and the new handle of each.
    Result<std::vector<Arrival>> import_group(Span<std::uint8_t> bytes) {
        if (statblock_world_import_group(handle(), bytes.data(), bytes.size()) != STATBLOCK_OK) {
            return Error::last();
        }
        return detail::fill(std::vector<Arrival>(), statblock_world_arrivals, handle());
    }
    /// Swaps the rules. Drain first, since only the old rules can put the waiting events into words.
    Result<> reload(const Rules &rules) { return detail::result(statblock_world_reload(handle(), rules.handle())); }
    /// A line for each name in use that the last load, import or reload renamed or dropped.
    [[nodiscard]] Result<std::string> changes() const { return detail::text(statblock_world_changes, handle()); }

    [[nodiscard]] Result<Bytes> save_activation(const Activation &activation) const {
        return detail::fill(Bytes(), statblock_world_save_activation, handle(), activation.handle());
    }
    [[nodiscard]] Result<Activation> load_activation(Span<std::uint8_t> bytes) const {
        return detail::make<Activation>(statblock_world_load_activation, handle(), bytes.data(), bytes.size());
    }

    /// What a custom hold on an entity is made of, to store as loot.
    [[nodiscard]] Result<Bytes> save_custom_hold(HoldId hold) const {
        return detail::fill(Bytes(), statblock_world_save_custom_hold, handle(), detail::raw(hold));
    }
    /// Gives an entity a saved custom hold.
    Result<HoldId> hold_saved(Entity entity, Span<std::uint8_t> bytes) {
        return detail::get<HoldId>(statblock_world_hold_saved, handle(), detail::raw(entity), bytes.data(),
                                   bytes.size());
    }

    /// Copies the state, for this process and these rules only.
    [[nodiscard]] Result<Snapshot> snapshot() const {
        return detail::make<Snapshot>(statblock_world_snapshot, handle());
    }
    /// Overwrites a snapshot, and reuses its memory.
    Result<> snapshot_into(Snapshot &snapshot) const {
        return detail::result(statblock_world_snapshot_into(handle(), snapshot.handle()));
    }
    /// Goes back to a snapshot, and discards the undrained events.
    Result<> restore(const Snapshot &snapshot) {
        return detail::result(statblock_world_restore(handle(), snapshot.handle()));
    }

  private:
    Result<> perform(const Command &command) {
        const Result<Outcome> outcome = run(command);
        return outcome ? Result<>() : outcome.error();
    }

    template <class T, class M> Result<T> pick(const Command &command, M Outcome::*member) {
        const Result<Outcome> outcome = run(command);
        return outcome ? Result<T>(static_cast<T>(*outcome.*member)) : outcome.error();
    }
};

} // namespace statblock
