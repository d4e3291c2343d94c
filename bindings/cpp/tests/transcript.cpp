// Prints the transcript of crates/statblock-transcript. It takes the path of that crate's rules.

#include "support.hpp"

#include <cmath>

using namespace statblock;

namespace {

class Transcript {
  public:
    explicit Transcript(const char *path) : rules(*Rules::load(Layers().path(path))) {}

#include <calls.hpp>

  private:
    void mute() { is_muted = true; }
    void unmute() { is_muted = false; }

    void print(const char *lead, const std::string &words) const {
        if (!is_muted) {
            std::printf("%s%s", lead, words.c_str());
        }
    }
    void line(const char *title) const { print("\n", title); }
    void print_text(const std::string &words) const { print(" ", words); }

    template <class T> void print_number(T value) const {
        const auto number = static_cast<double>(value);
        print_text(std::isfinite(number) ? std::to_string(std::llround(std::floor(number * 1e6 + 0.5))) : "-");
    }
    void print_time(Time time) const {
        print_number(time == forever ? NAN : std::chrono::duration<double>(time).count());
    }
    template <class H> void print_handle(H handle) const {
        print_text(handle == H::None ? "-" : std::to_string(static_cast<std::uint64_t>(handle)));
    }
    template <class I> void print_id(I id) const { print_text(id == I::None ? "-" : *rules.name(id)); }

    [[nodiscard]] bool accepted(const Result<> &result) const {
        if (!result) {
            print_text(result.error().message);
        }
        return result.ok();
    }

    void begin(const char *title) {
        line(title);
        world = *World::create(rules);
        world.start_recording().value();
    }

    void finish() {
        std::uint32_t checksum = 0x811c9dc5;
        for (const std::uint8_t byte : *world.stop_recording()) {
            checksum = (checksum ^ byte) * 0x01000193;
        }
        line("recording");
        print_number(checksum);
    }

    [[nodiscard]] CustomHold custom_hold() const {
        return CustomHold("Yew \"bow\"")
            .modifier(*rules.attribute("SomeAttribute"), Operation::Increase, 0.25)
            .effect(*rules.effect("Aura"), With().magnitude(1.5).stacks(2))
            .tag(*rules.tag("Mood.Calm"))
            .ability(*rules.ability("Spare"), With().param(*rules.param("some_param"), 3));
    }

    void ask_anchor() const {
        const Anchor anchor = *world.anchor(hero, *rules.vital("SomeVital"));
        print_number(anchor.value);
        print_time(anchor.since);
        print_number(anchor.rate);
        print_number(anchor.max);
    }

    void ask_explain() const {
        const Breakdown why = *world.explain(hero, *rules.attribute("SomeAttribute"));
        print_number(why.base);
        print_number(why.value);
        print_number(why.contributions.at(0).value);
    }

    void ask_can_activate() const {
        for (const char *ability : {"Channel", "Spare"}) {
            const Status status = world.can_activate(hero, *rules.ability(ability), {boss});
            print_text(status == Status::Ok ? "-" : Error::last().message);
        }
    }

    void ask_score() const { print_number(*world.score(hero, *rules.ability("Spare"), {boss})); }
    void ask_best_ability() const { print_id(*world.best_ability(hero, boss)); }

    void ask_drain_activations() {
        for (const RuleActivation &made : *world.drain_activations()) {
            print_time(made.time);
            print_id(*Activation(made.activation).ability());
            print_handle(made.target);
        }
    }

    Rules rules;
    World world;
    Entity hero{}, boss{};
    InstanceId instance{};
    HoldId hold{};
    BulkId bulk_run{};
    Activation activation;
    bool is_muted = false;
};

} // namespace

int main(int count, char **arguments) {
    CHECK(count == 2);
    Transcript(arguments[1]).play();
    std::puts("");
    CHECK(statblock_object_count() == 0);
}
