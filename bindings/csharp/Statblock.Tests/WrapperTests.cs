using System;
using System.Linq;
using System.Reflection;
using System.Threading;
using static Statblock.Tests.Program;

namespace Statblock.Tests
{
    /// <summary>What the wrapper adds to the C interface.</summary>
    internal sealed class WrapperTests : Fixture
    {
        public void AFrameAllocatesNothing()
        {
            var (slow, blast, venom) = (Rules.Effect("Slow"), Rules.Effect("Blast"), Rules.Effect("Venom"));
            var (speed, health, radius) = (Rules.Attribute("MoveSpeed"), Rules.Vital("Health"), Rules.Param("radius"));
            var (arrow, mud, tuned) = (Rules.Ability("Arrow"), Rules.Surface("Mud"), Rules.Function("move_speed"));
            var (bite, both) = (new[] { new Param(Rules.Param("bite"), 0) }, new[] { Hero, Goblin });
            var batch = new[] { Command.Fill(Hero, health), Command.Fill(Goblin, health) };
            using var chill = Rules.CompileBulk(Rules.Effect("Chill"));
            using var snapshot = World.TakeSnapshot();
            World.Hold(Hero, new CustomHold("Bow").AddAbility(arrow));
            var (calculations, events, letters, refusals) = (0, 0, 0, 0);
            World.Register("Falloff", (in CalculationContext context) =>
                context.GetParam(radius) * context.World.GetValue(context.Target, speed) + 0 * calculations++);

            void Frame()
            {
                World.Advance(1.0);
                World.Batch(batch).ThrowIfRefused();
                World.Stand(Hero, mud);
                World.Apply(Goblin, slow, magnitude: 0.5, duration: TimeSpan.FromSeconds(0.5), source: Hero);
                World.Run(Command.Apply(Hero, venom).WithParams(bite));
                World.Damage(Goblin, World.Call(Goblin, tuned, 2) * World.GetValue(Goblin, speed));
                using (var shot = World.Launch(Hero, arrow, Goblin).Value)
                {
                    World.ReportHit(shot, Goblin).ThrowIfRefused();
                }
                refusals += World.Activate(Hero, arrow).IsOk || World.CanActivate(Hero, arrow).IsOk ? 0 : 1;
                World.ApplyBulk(chill, both);
                Check(World.Preview(Command.Apply(Goblin, blast), stackalloc WorldEvent[8]).Result.IsOk);
                foreach (var status in World.GetStatuses(Goblin, stackalloc InstanceInfo[8]))
                {
                    letters += Rules.GetIcon(status.Effect).Length;
                }
                Check(World.GetVitals(both, health, stackalloc Reading[2])[1].Fraction < 1);
                Check(World.GetAbility(Hero, arrow).Cooldown == LastError.Wait);
                World.TakeSnapshot(snapshot);
                events += World.DrainEvents().Length;
            }

            CheckAllocatesNothing(warmUp: 20, rounds: 200, Frame);
            Check(calculations == 440 && events > 2000 && letters == 880 && refusals == 220);
        }

        public void RefusalsAreResultsAndMistakesAreExceptions()
        {
            var overdraft = new[] { Command.Kill(Goblin), Command.Modify(Hero, Rules.Vital("Stamina"), -500) };
            Check(World.Batch(overdraft).Status == Status.Unpaid && LastError.Index == 1
                && LastError.Subject == "Stamina");
            World.Despawn(Goblin);
            var stale = World.Damage(Goblin, 1);
            Check(!stale.TryGetValue(out _)
                && Throws<StatblockException>(() => _ = stale.Value).Status == Status.Stale);
            Check(Throws<StatblockException>(() => World.GetEntity(Goblin)).Status == Status.Stale
                && !World.Contains(Goblin));
            Check(Throws<StatblockException>(() => World.Damage(Hero, double.NaN)).Status == Status.Invalid);
            Check(Throws<StatblockException>(() => World.Run(default)).Status == Status.Invalid);
            Check(Throws<StatblockException>(() => World.Advance(TimeSpan.MinValue)).Status == Status.Invalid);
            Check(Throws<StatblockException>(() => World.Load(World.Save().AsSpan(0, 40))).Status == Status.Truncated);
            Check(Throws<StatblockException>(() => Rules.Effect("Slwo")).Message.Contains("`Slow`"));
            Check(Throws<StatblockException>(() =>
                LoadRules("attributes.Å = { bsae = 1 }")).Message.Contains("top.toml:1"));
            Check(!Rules.TryFind(IdKind.Effect, "Slwo", out _));
            Throws<ArgumentException>(() => Rules.Effect("Slow\0er"));
            Throws<ArgumentException>(() => Rules.Effect("\ud800"));
            Throws<ArgumentException>(() => World.Batch(overdraft, new Outcome[1]));
            Throws<ArgumentOutOfRangeException>(() => World.Advance(double.NaN));
        }

        public void WhatIsDisposedThrows()
        {
            var shot = World.Launch(Goblin, Rules.Ability("Strike"), Hero).Value;
            Check(shot.User == Goblin && shot.Ability == World.GetAbilities(Goblin)[0]);
            shot.Dispose();
            shot.Dispose();
            Throws<ObjectDisposedException>(() => World.ReportHit(shot, Hero));
            World.Dispose();
            Throws<ObjectDisposedException>(() => World.Spawn());
        }

        public void AForgottenWorldIsFreedThoughItsCalculationRefersToIt()
        {
            // On a thread of its own, so that no stack keeps it.
            var forget = new Thread(() =>
            {
                var world = new World(Rules);
                world.Register("Falloff", (in CalculationContext _) => world.GetHashCode());
            });
            forget.Start();
            forget.Join();
            var calls = 0;
            World.Register("Falloff", (in CalculationContext _) => ++calls);
            for (var round = 0; round < 3; round++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
            Check(Library.ObjectCount == 2 && World.Apply(Hero, Rules.Effect("Blast")).IsOk && calls == 1);
        }

        public void AnExceptionInACalculationFailsItsTransaction()
        {
            var (blast, before) = (Rules.Effect("Blast"), World.GetStateHash());
            World.Register("Falloff", (in CalculationContext _) => throw new InvalidOperationException("too far"));
            Check(World.Apply(Hero, blast).Status == Status.CalculationFailed && LastError.Message.Contains("too far"));
            World.Register("Falloff", (in CalculationContext _) => World.Damage(Goblin, 1).Value.Dealt);
            Check(!World.Apply(Hero, blast).IsOk && LastError.Message.Contains("cannot call into a world"));
            World.Register("Falloff", (in CalculationContext _) =>
            {
                World.Dispose();
                return 1;
            });
            Check(!World.Apply(Hero, blast).IsOk && World.GetStateHash() == before);
        }

        public void SmallBuffersAreOutgrown()
        {
            var armour = Rules.Attribute("Armour");
            for (var count = 0; count < 40; count++)
            {
                World.Equip(Hero, Rules.Item("IronPlate"));
            }
            var holds = World.GetHolds(Hero, stackalloc HoldInfo[2]);
            Check(holds.Length == 41 && Rules.GetName(holds[40].Definition) == "IronPlate");
            Check(World.GetHoldName(Hero, holds[0].Id) == "Cleric" && World.DrainEvents().Length >= 80);
            var (steps, contributions) = World.Explain(Hero, armour);
            Check(steps.Value == 800 && contributions.Length == 40 && World.ExplainText(Hero, armour).Length > 400);
            Check(World.Preview(Command.Despawn(Hero)).Events.Length >= 40 && World.GetBase(Hero, armour) == 0);
            Check(World.GetValues(World.GetEntities(), armour).ToArray().SequenceEqual(new[] { 800.0, 0 }));
            Check(World.Save(new byte[1 << 16]).SequenceEqual(World.Save())
                && World.ExportJson(Hero).Contains("IronPlate"));
        }

        public void AGroupTravelsAndASnapshotSaves()
        {
            World.Apply(Goblin, Rules.Effect("Slow"), source: Hero);
            World.SetLabel(Goblin, "Rex");
            using var snapshot = World.TakeSnapshot();
            var before = World.Save();
            var arrivals = World.ImportGroup(World.ExportGroup(new[] { Goblin, Hero }), out var changes);
            Check(arrivals.Length == 2 && arrivals[1].OldEntity == Goblin && arrivals[0].NewEntity != Hero);
            Check(World.GetStatuses(arrivals[1].NewEntity)[0].Source == arrivals[0].NewEntity && changes.Length == 0);
            Check(World.GetLabel(arrivals[1].NewEntity) == "Rex" && snapshot.Save().SequenceEqual(before));
            Throws<StatblockException>(() => World.ImportGroup(before, out _));
        }

        public void AHudReadsTypedValues()
        {
            var (slow, health) = (Rules.Effect("Slow"), Rules.GetRole(Role.Health));
            World.SetRecordedEvents(EventKind.StatusApplied);
            World.Apply(Goblin, slow, duration: TimeSpan.MaxValue, source: Hero);
            World.Advance(0.25);
            var applied = World.DrainEvents().ToArray().Single();
            Check(applied.Effect == slow && applied.Source == Hero && applied.Duration == TimeSpan.MaxValue);
            Check(World.Now == TimeSpan.FromSeconds(0.25) && World.GetEffect(Goblin, slow).Total == 0.6);
            Check(World.HasTag(Goblin, applied.Tag) && World.GetTags(Goblin).Length == 2
                && World.GetCues(Goblin).Length == 1);
            Check(World.GetInstances(Goblin)[0].Inactive == Inactive.Suspended
                && World.GetAnchor(Goblin, health).Exists);
            Check(World.GetVital(Goblin, Role.Health).Max == 40 && Rules.GetAll(IdKind.Vital)[0] == health);
            Check(World.GetScore(Goblin, World.GetBestAbility(Goblin, Hero), new[] { Hero }) > 0);
            Check(Rules.GetLabel(Rules.Ability("WarChant")) == "War Chant"
                && Rules.GetDescription(slow) == "Moves slower.");

            var outcomes = new Outcome[2];
            var both = World.Preview(new[] { Command.Damage(Hero, 3), Command.Damage(Goblin, 50) }, outcomes);
            Check(both.Result.Value.Hit.Dealt == 3 && outcomes[1].Hit.Overkill == 10 && !both.DependsOnChance);
        }

        public void AQueueIsRecordedAndReplayed()
        {
            using var queue = new CommandQueue();
            using var blow = queue.PushWithTicket(Command.Damage(Goblin, 7));
            using var dodge = queue.PushWithTicket(Command.Activate(Goblin, Rules.Ability("Dodge")));
            CheckAllocatesNothing(10, 10, () => queue.Push(Command.Heal(Hero, 1)));
            World.StartRecording(everyStep: true);
            Check(Throws<StatblockException>(() => blow.GetResult()).Status == Status.Invalid);
            Check(!blow.IsDone && World.RunQueue(queue) == 22 && blow.IsDone);
            Check(blow.GetResult().Value.Hit.Dealt == 7 && dodge.GetResult().Status == Status.NotGranted);
            using var other = new World(Rules);
            other.Replay(World.StopRecording());
            Check(other.GetStateHash() == World.GetStateHash() && World.StopRecording().Length == 0);
        }

        public void LootAndCastsAreHandedOn()
        {
            var (speed, dodge) = (Rules.Attribute("MoveSpeed"), Rules.Ability("Dodge"));
            var boots = World.Hold(Hero, new CustomHold("Boots").AddModifier(speed, Operation.Add, 2)).Value;
            Check(World.HoldSaved(Goblin, World.SaveCustomHold(boots)).IsOk && World.GetValue(Goblin, speed) == 3);
            var warrior = World.Spawn(Rules.Kit("Warrior"));
            Check(World.GetCastActivation(warrior, dodge) == null && World.Activate(warrior, dodge).IsOk);
            using var activation = World.GetCastActivation(warrior, dodge)!.Value;
            Check(activation.User == warrior);
        }

        public void ACalculationSeesItsHit()
        {
            using var rules = LoadRules(
                "effects.Zap.on_apply = [{ damage = 1, calculation = 'Falloff', tags = ['Hit.Critical'], " +
                "params = { bonus = 4 } }]");
            World.Reload(rules);
            var seen = (false, false, 0.0);
            World.Register("Falloff", (in CalculationContext hit) =>
            {
                var (isHit, isMood) = (hit.HitHasTag(rules.Tag("Hit")), hit.HitHasTag(rules.Tag("Mood")));
                seen = (isHit, isMood, hit.GetHitParam(rules.Param("bonus")));
                return hit.Input;
            });
            Check(World.Apply(Goblin, rules.Effect("Zap")).IsOk && seen == (true, false, 4));
        }

        public void ACalculationSeesTheHitThatItsTriggerAnswers()
        {
            using var rules = LoadRules(
                "effects.Zap.on_apply = [{ damage = 1, tags = ['Hit.Critical'], params = { bonus = 4 } }]\n" +
                "effects.Salve.duration = 5\n" +
                "effects.Salve.triggers = [{ on = 'damaged', do = [{ heal = 1, calculation = 'Falloff' }] }]");
            World.Reload(rules);
            var seen = (false, true, 0.0);
            World.Register("Falloff", (in CalculationContext heal) =>
            {
                var tag = rules.Tag("Hit");
                seen = (heal.EventHasTag(tag), heal.HitHasTag(tag), heal.GetEventParam(rules.Param("bonus")));
                return heal.Input;
            });
            Check(World.Apply(Goblin, rules.Effect("Salve")).IsOk);
            Check(World.Apply(Goblin, rules.Effect("Zap")).IsOk && seen == (true, false, 4));
        }

        public void ASpreadsheetLoadsFromMemory()
        {
            using var rules =
                Rules.Load(new Layers().AddPack("adventure").AddFile("kits.csv", "kit,MaxHealth\nTröll,300\n"));
            Check(World.Reload(rules).Length == 0);
            using var current = World.GetRules();
            Check(current.Fingerprint == rules.Fingerprint && current.Fingerprint != Rules.Fingerprint);
            Check(World.GetVital(World.Spawn(rules.Kit("Tröll")), Role.Health).Value == 300);
            Check(Library.Version.ToString() == typeof(Rules).Assembly.GetName().Version!.ToString(3));
        }

        /// <summary>IL2CPP cannot be run here, so this holds the assembly to what it requires.</summary>
        public void EveryCallbackIsAMarkedStaticMethod()
        {
            const BindingFlags Statics = BindingFlags.Static | BindingFlags.NonPublic;
            var fields = World.GetType().Assembly.GetTypes().SelectMany(type => type.GetFields(Statics));
            var callbacks = fields.Where(field =>
                field.FieldType.IsDefined(typeof(System.Runtime.InteropServices.UnmanagedFunctionPointerAttribute)));
            var methods = callbacks.Select(field => ((Delegate)field.GetValue(null)!).Method).ToArray();
            Check(methods.Length == 2 && methods.All(method => method.IsStatic));
            Check(methods.All(method =>
                method.CustomAttributes.Any(mark => mark.AttributeType.Name == "MonoPInvokeCallbackAttribute")));
        }
    }
}
