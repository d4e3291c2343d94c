using System;
using System.Text;
using static Statblock.Tests.Program;

namespace Statblock.Tests
{
    /// <summary>Plays crates/statblock-determinism/src/bin/bindings_scene.rs through the C# binding.</summary>
    internal sealed class Scene : IDisposable
    {
        private readonly Rules _rules = LoadRules();
        private readonly World _world;
        private Entity _hero, _boss;

        internal Scene() => _world = new World(_rules, seed: 7);

        public void Dispose()
        {
            _world.Dispose();
            _rules.Dispose();
            Check(Library.ObjectCount == 0);
        }

        internal void Play()
        {
            _world.Register("Falloff", Falloff);
            _hero = Report(_world.Spawn(_rules.Kit("Warrior")));
            _boss = Report(_world.Spawn());
            Step(_world.SetKit(_boss, _rules.Kit("Boss")));
            PlayEffects();
            PlayHolds();
            PlayFight();
            PlayBulk();
            PlaySaves();
        }

        private double Falloff(in CalculationContext context)
        {
            var aim = context.HitData.Position.Y + context.HitData.Normal.Z * context.HitData.Part;
            var strength = context.Input * context.GetCaptured(_rules.Attribute("AttackPower")) + aim;
            var left = context.World.GetVital(context.Target, _rules.Vital("Health")).Value;
            return strength / (context.GetParam(_rules.Param("radius")) + context.Origin.X) + left / 100;
        }

        private void PlayEffects()
        {
            var slow = Command.Apply(_hero, _rules.Effect("Slow"), 0.5, TimeSpan.FromSeconds(2.5), _boss);
            var slowed = Step(_world.Run(slow.WithSourceKind(SourceKind.Ability))).Instance;
            Step(
                _world.Run(Command.Apply(_boss, _rules.Effect("Venom")).WithStacks(2).WithParams(Params("bite", 1.5))));
            var blast = Command.Apply(_boss, _rules.Effect("Blast"), source: _hero).WithOrigin(new(2, 0, 0));
            Step(_world.Run(blast.WithHitData(new HitData(new(0, 2, 0), new(0, 0, 4), 3))));
            Step(_world.Apply(_hero, _rules.Effect("Hex")));
            Report(_world.Advance(TimeSpan.FromSeconds(1.5)));
            Step(_world.Remove(slowed));
            Check(Step(_world.Cleanse(_boss, _rules.Tag("Status.Debuff"), 1)) == 1);
        }

        private void PlayHolds()
        {
            Step(_world.Release(Step(_world.Hold(_hero, _rules.Effect("Haste"), magnitude: 0))));
            var bow = new CustomHold("Yew bow")
                .AddModifier(_rules.Attribute("AttackPower"), Operation.Increase, 0.25)
                .AddEffect(_rules.Effect("Focused"), magnitude: 1.5, source: _boss)
                .AddTag(_rules.Tag("Surface.Ice"))
                .AddAbility(_rules.Ability("Arrow"), Params("rank", 3));
            Step(_world.Hold(_hero, bow));
            Step(_world.Equip(_hero, _rules.Item("IronPlate")));
            Check(Step(_world.Unequip(_hero, _rules.Item("IronPlate"))));
            Step(_world.Enter(_hero, _rules.Area("PoisonBog"), magnitude: 2));
            Step(_world.Stand(_hero, _rules.Surface("Mud")));
            Step(_world.Tag(_hero, _rules.Tag("Mood.Angry")));
            Step(_world.SetCrossAffects(false));
            Step(_world.Untag(_hero, _rules.Tag("Mood.Angry")));
            Step(_world.Emit(_hero, _rules.Tag("Event.Shout"), 9, _boss));
            Step(_world.Tick(_hero, _rules.Clock("turn")));
            Step(_world.SetTimeScale(_hero, 0.5));
            Report(_world.Advance(2.1));
            Step(_world.Leave(_hero, _rules.Area("PoisonBog")));
            Step(_world.StepOff(_hero));
        }

        private void PlayFight()
        {
            var stamina = _rules.Vital("Stamina");
            Step(_world.Modify(_hero, stamina, -12));
            Check(Step(_world.Drain(_hero, stamina, 500)) == 88);
            Step(_world.Set(_hero, stamina, 33));
            Step(_world.Fill(_hero, stamina));
            var blow = Command.Damage(_hero, 10, _rules.DamageType("Physical"), _boss);
            Step(_world.Run(blow.WithTags(new[] { _rules.Tag("Hit.Critical") }).WithParams(Params("bonus", 2))));
            Check(Step(_world.Heal(_hero, 5, _hero)).Dealt == 5);
            Step(_world.Activate(_hero, _rules.Ability("Dodge")));
            Step(_world.Cancel(_hero, _rules.Ability("Dodge")));
            var arrow = Command.Launch(_hero, _rules.Ability("Arrow"), _boss).WithTargets(new[] { _hero });
            using var shot = Step(_world.Run(arrow)).Activation;
            using var reloaded = _world.LoadActivation(_world.SaveActivation(shot));
            Step(_world.Run(Command.ReportHit(reloaded, _boss).WithOrigin(new(1, 0, 0))));
            Step(_world.Batch(
                new[] { Command.Equip(_boss, _rules.Item("IronPlate")), Command.Modify(_boss, stamina, -1) }));
            Step(_world.Kill(_boss, _hero));
            Step(_world.Revive(_boss, 0.25));
        }

        private void PlayBulk()
        {
            using var frost = _rules.CompileBulk(_rules.Effect("Frost"), magnitude: 4);
            using var chill = _rules.CompileBulk(_rules.Effect("Chill"));
            Step(_world.SetBulk(_boss, true));
            var run = Step(_world.ApplyBulk(frost));
            Step(_world.ApplyBulk(chill, new[] { _hero, _boss }));
            Report(_world.Advance(1.2));
            Step(_world.StopBulk(run));
        }

        private void PlaySaves()
        {
            using var snapshot = _world.TakeSnapshot();
            using var patched = LoadRules("attributes.Armour.base = 5");
            var saved = _world.SaveJson();
            Step(_world.Despawn(_boss));
            _world.Restore(snapshot);
            Report();
            Report(_world.Import(_world.Export(_hero), out _));
            Report(_world.Load(Encoding.UTF8.GetBytes(saved)));
            Report(_world.Reload(patched));
            _world.Reseed(11);
            Report();
            Step(_world.Apply(_boss, _rules.Effect("Venom")));
            Report(_world.Advance(9));
        }

        private Param[] Params(string name, double value) => new[] { new Param(_rules.Param(name), value) };

        private void Step(Result result) => Report(result).ThrowIfRefused();

        private T Step<T>(Result<T> result) => Report(result.Value);

        private T Report<T>(T result)
        {
            Report();
            return result;
        }

        private void Report()
        {
            for (int index = 0, count = _world.DrainEvents().Length; index < count; index++)
            {
                Console.WriteLine(_world.GetEventText(index));
            }
            Console.WriteLine($"{_world.GetStateHash():x16}");
        }
    }
}
