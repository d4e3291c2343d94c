// Changing a world.

#pragma once

#include "calculation.hpp"
#include "rules.hpp"

namespace statblock {

/// A copy of a world's state, for rolling back.
class Snapshot : public detail::Object {
  public:
    using Object::Object;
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

    /// Makes an entity without a kit.
    Result<Entity> spawn() { return pick<Entity>(Command::spawn(), &Outcome::entity); }
    /// Makes an entity with a kit.
    Result<Entity> spawn(KitId kit, const With &with = {}) {
        return pick<Entity>(Command::spawn(kit, with), &Outcome::entity);
    }
    /// Ends everything on the entity, and frees it.
    Result<> despawn(Entity entity) { return perform(Command::despawn(entity)); }
    /// Swaps its kit. Permanent changes stay.
    Result<HoldId> set_kit(Entity entity, KitId kit, const With &with = {}) {
        return pick<HoldId>(Command::set_kit(entity, kit, with), &Outcome::hold);
    }
    /// Applies an effect. Gives its instance, unless it is instant.
    Result<InstanceId> apply(Entity entity, EffectId effect, const With &with = {}) {
        return pick<InstanceId>(Command::apply(entity, effect, with), &Outcome::instance);
    }
    /// Ends an instance that is not held.
    Result<> remove(InstanceId instance) { return perform(Command::remove(instance)); }
    /// Removes the effects under a tag, and says how many.
    Result<std::uint64_t> cleanse(Entity entity, TagId tag) {
        return pick<std::uint64_t>(Command::cleanse(entity, tag), &Outcome::count);
    }
    /// Removes only the latest of them.
    Result<std::uint64_t> cleanse(Entity entity, TagId tag, std::uint32_t count) {
        return pick<std::uint64_t>(Command::cleanse(entity, tag, count), &Outcome::count);
    }
    /// Holds an effect until it is released.
    Result<HoldId> hold(Entity entity, EffectId effect, const With &with = {}) {
        return pick<HoldId>(Command::hold(entity, effect, with), &Outcome::hold);
    }
    /// Takes a hold that was built at run time.
    Result<HoldId> hold(Entity entity, CustomHold custom, const With &with = {}) {
        return pick<HoldId>(Command::hold(entity, std::move(custom), with), &Outcome::hold);
    }
    /// Releases any hold as a whole.
    Result<> release(HoldId hold) { return perform(Command::release(hold)); }
    /// Equips an item. Duplicates are separate holds.
    Result<HoldId> equip(Entity entity, ItemId item, const With &with = {}) {
        return pick<HoldId>(Command::equip(entity, item, with), &Outcome::hold);
    }
    /// Releases the newest hold of the item, and says whether there was one.
    Result<bool> unequip(Entity entity, ItemId item) {
        return pick<bool>(Command::unequip(entity, item), &Outcome::found);
    }
    /// Reports that it has entered an area.
    Result<HoldId> enter(Entity entity, AreaId area, const With &with = {}) {
        return pick<HoldId>(Command::enter(entity, area, with), &Outcome::hold);
    }
    /// Releases the newest hold of the area, and says whether there was one.
    Result<bool> leave(Entity entity, AreaId area) { return pick<bool>(Command::leave(entity, area), &Outcome::found); }
    /// Reports the surface underfoot. The same one again does nothing.
    Result<HoldId> stand(Entity entity, SurfaceId surface, const With &with = {}) {
        return pick<HoldId>(Command::stand(entity, surface, with), &Outcome::hold);
    }
    /// Reports that it stands on no surface, and says whether it stood on one.
    Result<bool> step_off(Entity entity) { return pick<bool>(Command::step_off(entity), &Outcome::found); }
    /// Adds one count of a loose tag.
    Result<> tag(Entity entity, TagId tag) { return perform(Command::tag(entity, tag)); }
    /// Takes one count of a loose tag, and says whether there was one.
    Result<bool> untag(Entity entity, TagId tag) { return pick<bool>(Command::untag(entity, tag), &Outcome::found); }
    /// Raises a gameplay event, with a magnitude and the other party as its source.
    Result<> emit(Entity entity, TagId event, const With &with = {}) {
        return perform(Command::emit(entity, event, with));
    }
    /// Adds to a pool. A spend must be paid in full.
    Result<> modify(Entity entity, VitalId vital, double delta) {
        return perform(Command::modify(entity, vital, delta));
    }
    /// Takes up to the amount from a pool, and gives what it took.
    Result<double> drain(Entity entity, VitalId vital, double amount) {
        return pick<double>(Command::drain(entity, vital, amount), &Outcome::amount);
    }
    /// Sets a pool, clamped.
    Result<> set(Entity entity, VitalId vital, double value) { return perform(Command::set(entity, vital, value)); }
    /// Sets a pool to its maximum.
    Result<> fill(Entity entity, VitalId vital) { return perform(Command::fill(entity, vital)); }
    /// Sends damage through the funnel. Without a type it skips mitigation.
    Result<HitResult> damage(Entity entity, double amount, DamageTypeId type = DamageTypeId::None,
                             const With &with = {}) {
        return pick<HitResult>(Command::damage(entity, amount, type, with), &Outcome::hit);
    }
    /// Sends healing through its formula.
    Result<HitResult> heal(Entity entity, double amount, const With &with = {}) {
        return pick<HitResult>(Command::heal(entity, amount, with), &Outcome::hit);
    }
    /// Empties its health and kills it.
    Result<> kill(Entity entity, Entity killer = Entity::None) { return perform(Command::kill(entity, killer)); }
    /// Brings it back at a fraction of its health.
    Result<> revive(Entity entity, double fraction) { return perform(Command::revive(entity, fraction)); }
    /// Uses an ability on the targets, or else on its user.
    Result<> activate(Entity entity, AbilityId ability, const With &with = {}) {
        return perform(Command::activate(entity, ability, with));
    }
    /// Activates, and gives the activation for a projectile to carry.
    Result<Activation> launch(Entity entity, AbilityId ability, const With &with = {}) {
        return pick<Activation>(Command::launch(entity, ability, with), &Outcome::activation);
    }
    /// Cancels a running ability, and says whether it was running.
    Result<bool> cancel(Entity entity, AbilityId ability) {
        return pick<bool>(Command::cancel(entity, ability), &Outcome::found);
    }
    /// Runs the `on_hit` actions of an activation on a target.
    Result<> report_hit(const Activation &activation, Entity target, const With &with = {}) {
        return perform(Command::report_hit(activation, target, with));
    }
    /// Moves one of its named clocks on by a tick.
    Result<> tick(Entity entity, ClockId clock) { return perform(Command::tick(entity, clock)); }
    /// Sets how fast its own time runs: 1 is normal, and 0 pauses it.
    Result<> set_time_scale(Entity entity, double scale) { return perform(Command::set_time_scale(entity, scale)); }
    /// Switches every cross-affect, for all entities.
    Result<> set_cross_affects(bool on) { return perform(Command::set_cross_affects(on)); }
    /// Opts it in to bulk effects, or out.
    Result<> set_bulk(Entity entity, bool on) { return perform(Command::set_bulk(entity, on)); }
    /// Applies a bulk effect to all that have opted in. Gives its run, if it is periodic.
    Result<BulkId> apply_bulk(const BulkEffect &effect) {
        return pick<BulkId>(Command::apply_bulk(effect), &Outcome::bulk_run);
    }
    /// Applies a bulk effect to a list.
    Result<BulkId> apply_bulk(const BulkEffect &effect, Span<Entity> targets) {
        return pick<BulkId>(Command::apply_bulk(effect, targets), &Outcome::bulk_run);
    }
    /// Stops a periodic bulk effect.
    Result<> stop_bulk(BulkId bulk_run) { return perform(Command::stop_bulk(bulk_run)); }

    /// Replaces the state with a save's, and discards the undrained events.
    Result<> load(Span<std::uint8_t> bytes) {
        return detail::result(statblock_world_load(handle(), bytes.data(), bytes.size()));
    }
    /// Spawns an exported entity, with new handles.
    Result<Entity> import_entity(Span<std::uint8_t> bytes) {
        return detail::get<Entity>(statblock_world_import, handle(), bytes.data(), bytes.size());
    }
    /// Swaps the rules. Events carry the new rules' ids, so drain first.
    Result<> reload(const Rules &rules) { return detail::result(statblock_world_reload(handle(), rules.handle())); }
    /// A line for each name in use that the last load, import or reload renamed or dropped.
    [[nodiscard]] Result<std::string> changes() const { return detail::text(statblock_world_changes, handle()); }

    [[nodiscard]] Result<Bytes> save_activation(const Activation &activation) const {
        return detail::fill(Bytes(), statblock_world_save_activation, handle(), activation.handle());
    }
    [[nodiscard]] Result<Activation> load_activation(Span<std::uint8_t> bytes) const {
        return detail::make<Activation>(statblock_world_load_activation, handle(), bytes.data(), bytes.size());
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
