using System;
using System.Globalization;

namespace Statblock.Tests
{
    /// <summary>Prints the transcript of crates/statblock-transcript. Its other part is generated.</summary>
    internal sealed partial class Transcript : IDisposable
    {
        private readonly Rules _rules;
        private World _world = null!;
        private Entity _hero, _boss;
        private InstanceId _instance;
        private HoldId _hold;
        private BulkId _bulkRun;
        private Activation _activation;
        private bool _isMuted;

        internal Transcript(string path) => _rules = Rules.Load(new Layers().AddPath(path));

        public void Dispose()
        {
            Line("");
            _rules.Dispose();
        }

        private void Mute() => _isMuted = true;

        private void Unmute() => _isMuted = false;

        private void Line(string title) => Console.Write(_isMuted ? "" : "\n" + title);

        private void PrintText(string words) => Console.Write(_isMuted ? "" : " " + words);

        private void PrintNumber(double? value) =>
            PrintText(value is double number && double.IsFinite(number)
                ? ((long)Math.Floor(number * 1e6 + 0.5)).ToString(CultureInfo.InvariantCulture) : "-");

        private void PrintTime(TimeSpan? time) => PrintNumber(time == TimeSpan.MaxValue ? null : time?.Ticks / 1e7);

        private void PrintHandle(ulong bits) => PrintText(bits == 0 ? "-" : bits.ToString(CultureInfo.InvariantCulture));

        private void PrintId(Id id) => PrintText(id.IsNone ? "-" : _rules.GetName(id));

        private bool Accepted(Status status)
        {
            if (status != Status.Ok)
            {
                PrintText(LastError.Message);
            }
            return status == Status.Ok;
        }

        private void Begin(string title)
        {
            Line(title);
            _world = new World(_rules);
            _world.StartRecording();
        }

        private void Finish()
        {
            var checksum = 0x811c9dc5;
            foreach (var part in _world.StopRecording())
            {
                checksum = unchecked((checksum ^ part) * 0x01000193);
            }
            Line("recording");
            PrintNumber(checksum);
            _activation.Dispose();
            _world.Dispose();
        }

        private CustomHold MakeCustomHold() =>
            new CustomHold("Yew \"bow\"")
                .AddModifier(_rules.Attribute("SomeAttribute"), Operation.Increase, 0.25)
                .AddEffect(_rules.Effect("Aura"), 1.5, stacks: 2)
                .AddTag(_rules.Tag("Mood.Calm"))
                .AddAbility(_rules.Ability("Spare"), stackalloc[] { new Param(_rules.Param("some_param"), 3) });

        private void AskAnchor()
        {
            var anchor = _world.GetAnchor(_hero, _rules.Vital("SomeVital"));
            PrintNumber(anchor.Value);
            PrintTime(anchor.Since);
            PrintNumber(anchor.Rate);
            PrintNumber(anchor.Max);
        }

        private void AskExplain()
        {
            var (steps, contributions) = _world.Explain(_hero, _rules.Attribute("SomeAttribute"));
            PrintNumber(steps.Base);
            PrintNumber(steps.Value);
            PrintNumber(contributions[0].Value);
        }

        private void AskCanActivate()
        {
            foreach (var ability in "Channel Spare".Split(' '))
            {
                PrintText(_world.CanActivate(_hero, _rules.Ability(ability), _boss).IsOk ? "-" : LastError.Message);
            }
        }

        private void AskScore() => PrintNumber(_world.GetScore(_hero, _rules.Ability("Spare"), stackalloc[] { _boss }));

        private void AskBestAbility() => PrintId(_world.GetBestAbility(_hero, _boss));

        private void AskDrainActivations()
        {
            foreach (var made in _world.DrainActivations(stackalloc RuleActivation[4]))
            {
                using var activation = made.Activation;
                PrintTime(made.Time);
                PrintId(activation.Ability);
                PrintHandle(made.Target.Bits);
            }
        }
    }
}
